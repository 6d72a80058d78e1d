/* Scales: from values to positions on the canvas, and back. */
#pragma once

enum scale_kind {
    SCALE_LINEAR,
    /* Logarithmic, with a slot of its own for zero, which no logarithm can place. */
    SCALE_LOG_WITH_ZERO,
};

/* Of SCALE_LOG_WITH_ZERO: the slot's width, and the gap between it and `low`. An upright scale,
 * which runs backwards, has half of each.
 */
#define SCALE_ZERO_SLOT 48.0
#define SCALE_ZERO_GAP 16.0

/* Maps low..high onto start..end. `low` is below `high`, and positive on a logarithmic scale. */
struct scale {
    enum scale_kind kind;
    double low, high;
    double start, end;
};

double scale_position(const struct scale *scale, double value);

/* The inverse of scale_position. The zero slot and its gap give 0. */
double scale_value(const struct scale *scale, double position);
