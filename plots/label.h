/* Text on the canvas, in any script. It is never read as markup, and need not be valid UTF-8. */
#pragma once

#include "plots/canvas.h"

enum label_role {
    LABEL_BODY,
    LABEL_NOTE, /* Smaller and paler: ticks and remarks. */
    LABEL_HEADING,
    LABEL_TITLE,
};

enum align {
    ALIGN_LEFT,
    ALIGN_CENTRE,
    ALIGN_RIGHT,
};

struct label {
    const char *text;
    enum label_role role;
    enum align align;
    double max_width; /* A longer text loses its middle to an ellipsis. 0 is no limit. */
    bool wraps;       /* It takes more lines instead. */
    bool upright;     /* Turned to read from bottom to top. */
};

double label_width(const struct canvas *canvas, struct label label);

/* Draws the label aligned to `x`, with its middle at `y`, and returns the room that it took. */
struct box label_draw(struct canvas *canvas, struct label label, double x, double y);

/* Draws the label with its top at `y`, and returns its bottom. */
double label_draw_below(struct canvas *canvas, struct label label, double x, double y);
