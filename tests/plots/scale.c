#include "plots/scale.h"

#include <criterion/criterion.h>

Test(scale, an_upright_one_runs_against_the_canvas)
{
    struct scale scale = {SCALE_LINEAR, 0, 80, 300, 100};

    cr_expect_eq(scale_position(&scale, 20), 250);
    cr_expect_eq(scale_value(&scale, 150), 60);
}

Test(scale, equal_ratios_take_equal_room)
{
    struct scale scale = {SCALE_LOG_WITH_ZERO, 1, 1000, 0, 364};

    cr_expect_float_eq(scale_position(&scale, 10), 164, 1e-9);
    cr_expect_float_eq(scale_value(&scale, 264), 100, 1e-9);
}

Test(scale, zero_stands_apart_from_the_least_value)
{
    struct scale scale = {SCALE_LOG_WITH_ZERO, 1, 100, 0, 264};

    cr_expect_eq(scale_position(&scale, 0), 24);
    cr_expect_eq(scale_position(&scale, 1), 64);
    cr_expect_float_eq(scale_position(&scale, 10), 164, 1e-9);
    cr_expect_eq(scale_value(&scale, 63.5), 0);
    cr_expect_eq(scale_value(&scale, 64), 1);
}
