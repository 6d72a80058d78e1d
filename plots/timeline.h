/* Amounts over time: a row of panels for each thing measured, and a column for each run. */
#pragma once

#include "plots/figure.h"

/* Its arrays and its note belong to the chart. */
struct timeline_panel {
    /* Step s of group g is at [g * steps + s]; a chart without groups has one. NULL for none. */
    double *levels;
    double *line;           /* By step, drawn over the levels, as a capacity is; or NULL. */
    char *note;             /* Above the panel; or NULL. */
    const char *absence;    /* Why it is empty; or NULL. */
    const char *level_name; /* In the numbers, in place of the chart's; or NULL. */
};

struct timeline_row {
    const char *title;             /* Above its panels; or NULL. */
    const char *amount;            /* On the axis, with the unit: "Memory (GiB)". */
    bool is_count;                 /* It comes in whole numbers, and so do its ticks. */
    double least_top;              /* The axis reaches at least this far. */
    const struct colour *colour;   /* Without groups. NULL for each run's own. */
    struct timeline_panel *panels; /* By run. */
};

struct timeline_chart {
    struct caption caption;
    struct period period;
    double step_s; /* The last step ends with the period, and so may be shorter. */
    size_t steps;
    text_list runs; /* At least one, as of rows. */
    ARRAY(struct timeline_row) rows;
    const struct group *groups; /* Stacked from the first up. */
    size_t group_count;
    bool are_samples;       /* Levels hold at each step's start, and are lines, not a stack. */
    const char *level_name; /* "in use" */
    const char *line_name;  /* "available"; NULL if no panel has a line. */
};

/* As many steps as a chart of this many runs can show apart. */
size_t timeline_steps(size_t run_count);

/* Adds the row, with a zeroed panel for each of the chart's runs, and returns those. */
struct timeline_panel *timeline_add_row(struct timeline_chart *chart, struct timeline_row row);

/* Returns NULL on failure. */
struct picture *timeline_draw(const struct timeline_chart *chart, enum picture_format format,
                              struct error *err);

void timeline_clear(struct timeline_chart *chart);
