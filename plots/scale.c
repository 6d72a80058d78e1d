#include "plots/scale.h"

#include <math.h>

static double from_start(const struct scale *scale, double length)
{
    return scale->start + (scale->end < scale->start ? -length / 2 : length);
}

static double position_of_low(const struct scale *scale)
{
    if (scale->kind == SCALE_LOG_WITH_ZERO)
        return from_start(scale, SCALE_ZERO_SLOT + SCALE_ZERO_GAP);
    return scale->start;
}

double scale_position(const struct scale *scale, double value)
{
    if (scale->kind == SCALE_LOG_WITH_ZERO && value <= 0)
        return from_start(scale, SCALE_ZERO_SLOT / 2);

    double first = position_of_low(scale);
    double share = scale->kind == SCALE_LINEAR
                       ? (value - scale->low) / (scale->high - scale->low)
                       : log(fmax(value / scale->low, 1)) / log(scale->high / scale->low);

    return first + share * (scale->end - first);
}

double scale_value(const struct scale *scale, double position)
{
    double first = position_of_low(scale);
    double share = (position - first) / (scale->end - first);

    if (scale->kind == SCALE_LINEAR)
        return scale->low + share * (scale->high - scale->low);
    if (share < 0)
        return 0;
    return scale->low * pow(scale->high / scale->low, share);
}
