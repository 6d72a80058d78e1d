/* Estimates with their intervals: panels of rows, each row a dot on a bar with figures beside it.
 */
#pragma once

#include "base/intern.h"
#include "plots/band.h"

#define ESTIMATE_CELLS_MAX 5

enum standing {
    STANDING_SIMULATED, /* Beside a recorded value. */
    STANDING_BASELINE,
    STANDING_BETTER,
    STANDING_WORSE,
    STANDING_UNCLEAR,
    STANDING_UNJUDGED,
    STANDING_COUNT,
};

/* NAN where undefined. */
struct estimate {
    const char *name;
    enum standing standing;
    double mean, low, high;
    double recorded; /* Of STANDING_SIMULATED. */
    const char *cells[ESTIMATE_CELLS_MAX];
};

struct estimate_panel {
    const char *title;
    const char *key;        /* Names it in the numbers. */
    const char *axis_title; /* Or NULL. */
    enum measure measure;
    double reference; /* A dashed line stands there; or NAN. */
    ARRAY(struct estimate) rows;
};

struct estimates_chart {
    struct caption caption;
    const char *legend[STANDING_COUNT];       /* What each standing means; NULL to leave it out. */
    const char *interval;                     /* What a bar is, for the legend; or NULL. */
    const char *headings[ESTIMATE_CELLS_MAX]; /* Of the cells. NULL where there is none. */
    bool pairs_panels;                        /* Two abreast, where the names leave room. */
    struct band band;                         /* Comes first, if it has steps. */
    ARRAY(struct estimate_panel) panels;      /* Those without rows are left out. */
    const char *absence;                      /* Stands in their place if all are. */
    struct intern strings;                    /* For texts that have no other owner. */
};

/* Returns NULL on failure. */
struct picture *estimates_draw(const struct estimates_chart *chart, enum picture_format format,
                               struct error *err);

/* A text that lives as long as the chart. */
PRINTF_LIKE(2) const char *estimates_text(struct estimates_chart *chart, const char *format, ...);

void estimates_clear(struct estimates_chart *chart);
