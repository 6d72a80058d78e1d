#include "plots/timeline.h"

#include <math.h>

#include "base/times.h"
#include "plots/axis.h"
#include "plots/label.h"
#include "plots/legend.h"
#include "plots/reduce.h"

#define COLUMN_GAP (2 * AXIS_OVERHANG + 4)
#define AREA_STRENGTH 0.35
#define ROOM_ABOVE_PANEL 28.0
#define HEADROOM 1.06 /* The top of an axis, over the most that it has to show. */

#define LINE_PEN ((struct pen){COLOUR_INK, 1, DASH_NONE})

/* What all panels share, so that runs can be compared by eye. */
struct grid {
    const struct timeline_chart *chart;
    size_t columns;
    double left, panel_width, panel_height;
    double *tops; /* Of each row's axis. */
};

static size_t column_count(size_t run_count)
{
    if (run_count == 4)
        return 2;
    return run_count < 3 ? run_count : 3;
}

size_t timeline_steps(size_t run_count)
{
    return 900 / (run_count > 3 ? run_count : column_count(run_count));
}

struct timeline_panel *timeline_add_row(struct timeline_chart *chart, struct timeline_row row)
{
    row.panels = xcalloc(chart->runs.count, sizeof *row.panels);
    ARRAY_PUSH(chart->rows, row);
    return row.panels;
}

void timeline_clear(struct timeline_chart *chart)
{
    ARRAY_EACH (row, chart->rows) {
        for (size_t run = 0; run < chart->runs.count; run++) {
            free(row->panels[run].levels);
            free(row->panels[run].line);
            free(row->panels[run].note);
        }
        free(row->panels);
    }
    ARRAY_FREE(chart->rows);
    ARRAY_FREE(chart->runs);
}

static size_t layer_count(const struct timeline_chart *chart, const struct timeline_panel *panel)
{
    if (!panel->levels)
        return 0;
    return chart->group_count ? chart->group_count : 1;
}

/* How high a layer reaches, on top of those below it. */
static double reach(const struct timeline_chart *chart, const struct timeline_panel *panel,
                    size_t layer, size_t step)
{
    double sum = 0;

    for (size_t below = chart->are_samples ? layer : 0; below <= layer; below++)
        sum += panel->levels[below * chart->steps + step];
    return sum;
}

static double axis_top(const struct timeline_chart *chart, const struct timeline_row *row)
{
    double most = row->least_top;

    for (const struct timeline_panel *panel = row->panels; panel < row->panels + chart->runs.count;
         panel++)
        for (size_t step = 0; step < chart->steps; step++) {
            most = fmax(most, panel->line ? panel->line[step] : 0);
            for (size_t layer = 0; layer < layer_count(chart, panel); layer++)
                most = fmax(most, reach(chart, panel, layer, step));
        }
    return HEADROOM * (most > 1e-6 ? most : 1);
}

static struct axis amount_axis(const struct grid *grid, size_t row, struct box panel)
{
    bool is_count = grid->chart->rows.items[row].is_count && grid->tops[row] >= 1;

    return axis_upright(panel, 0, grid->tops[row], is_count ? ticks_counts : ticks_numbers);
}

static struct grid grid_plan(const struct canvas *canvas, const struct timeline_chart *chart)
{
    size_t rows = chart->rows.count;
    struct grid grid = {.chart = chart,
                        .columns = column_count(chart->runs.count),
                        .panel_height = round(56 + 240 / (double)rows),
                        .tops = xcalloc(rows, sizeof *grid.tops)};

    for (size_t row = 0; row < rows; row++) {
        grid.tops[row] = axis_top(chart, &chart->rows.items[row]);
        struct axis axis = amount_axis(&grid, row, (struct box){.bottom = grid.panel_height});

        grid.left = fmax(grid.left, FIGURE_LEFT + axis_upright_width(canvas, &axis));
    }
    grid.panel_width =
        floor((FIGURE_RIGHT - grid.left + COLUMN_GAP) / (double)grid.columns - COLUMN_GAP);
    return grid;
}

/* The caller frees the items. */
static point_list outline(const struct timeline_chart *chart, const double *levels,
                          const struct scale *x, const struct scale *y)
{
    point_list path = {0};
    struct scale whole_steps = *x;

    if (chart->are_samples) {
        for (size_t step = 0; step < chart->steps; step++)
            path_extend(&path, scale_position(x, x->low + (double)step * chart->step_s),
                        scale_position(y, levels[step]));
        if (path.count > 0)
            path_extend(&path, x->end, ARRAY_LAST(path).y);
        return path;
    }
    whole_steps.end = scale_position(x, x->low + (double)chart->steps * chart->step_s);
    path = reduce_to_stairs(levels, chart->steps, &whole_steps, y);
    if (path.count > 0)
        ARRAY_LAST(path).x = x->end;
    return path;
}

/* From the highest layer down, each over the last, so that no seam shows between two. */
static void draw_levels(struct canvas *canvas, const struct timeline_chart *chart,
                        const struct timeline_panel *panel, struct colour colour,
                        const struct scale *x, const struct scale *y)
{
    double *levels = xcalloc(chart->steps, sizeof *levels);

    for (size_t layer = layer_count(chart, panel); layer-- > 0;) {
        for (size_t step = 0; step < chart->steps; step++)
            levels[step] = reach(chart, panel, layer, step);

        point_list path = outline(chart, levels, x, y);

        if (chart->group_count)
            colour = chart->groups[layer].colour;
        if (chart->are_samples) {
            draw_path(canvas, &path, (struct pen){colour, 1.5, DASH_NONE});
        } else if (chart->group_count) {
            draw_area(canvas, &path, y->start, colour, 1);
        } else {
            draw_area(canvas, &path, y->start, colour, AREA_STRENGTH);
            draw_path(canvas, &path, (struct pen){colour, 0.8, DASH_NONE});
        }
        ARRAY_FREE(path);
    }
    free(levels);
}

/* The title on the left and the note on the right, which gets at most two thirds of the room. */
static void label_panel(struct canvas *canvas, const char *title, const char *note, struct box box)
{
    double width = box.right - box.left;
    double taken = box.right + 10;

    if (note)
        taken = label_draw(canvas,
                           (struct label){note, LABEL_NOTE, ALIGN_RIGHT,
                                          .max_width = title ? width * 2 / 3 : width},
                           box.right, box.top - 8)
                    .left;
    if (title)
        label_draw(canvas, (struct label){title, .max_width = taken - 10 - box.left}, box.left,
                   box.top - 8);
}

static void draw_panel(struct canvas *canvas, const struct grid *grid, size_t run, size_t index,
                       struct box box, const struct axis *time)
{
    const struct timeline_chart *chart = grid->chart;
    const struct timeline_row *row = &chart->rows.items[index];
    const struct timeline_panel *panel = &row->panels[run];
    struct axis amount = amount_axis(grid, index, box);

    axis_draw_level(canvas, time, box);
    axis_draw_upright(canvas, &amount, box);
    if (canvas->picture)
        draw_levels(canvas, chart, panel, row->colour ? *row->colour : colour_of_series(run),
                    &time->scale, &amount.scale);
    if (canvas->picture && panel->line) {
        point_list path = outline(chart, panel->line, &time->scale, &amount.scale);

        draw_path(canvas, &path, LINE_PEN);
        ARRAY_FREE(path);
    }
    if (panel->absence)
        figure_say_empty(canvas, box, panel->absence);
    label_panel(canvas, row->title, panel->absence ? NULL : panel->note, box);
    if (run % grid->columns == 0)
        axis_label_upright(canvas, &amount, box, row->amount, FIGURE_LEFT);
}

/* One run's column, from `top` down. Returns its bottom. */
static double draw_run(struct canvas *canvas, const struct grid *grid, size_t run, double top)
{
    const struct timeline_chart *chart = grid->chart;
    double left = grid->left + (double)(run % grid->columns) * (grid->panel_width + COLUMN_GAP);
    struct box box = {.left = left, .right = left + grid->panel_width, .bottom = top + 14};
    struct axis time = axis_time(canvas, box, chart->period);
    struct label heading = {chart->runs.items[run], LABEL_HEADING, .max_width = grid->panel_width};

    label_draw(canvas, heading, left, top + 10);
    for (size_t row = 0; row < chart->rows.count; row++) {
        box.top = box.bottom + ROOM_ABOVE_PANEL;
        box.bottom = box.top + grid->panel_height;
        draw_panel(canvas, grid, run, row, box, &time);
    }
    return axis_label_time(canvas, &time, box, chart->period);
}

static double draw_legend(struct canvas *canvas, const struct timeline_chart *chart, double top)
{
    char step[TIME_TEXT_SIZE];
    char *levels = chart->step_s <= 1
                       ? xstrdup(chart->level_name)
                       : xasprintf("%s, %s %s", chart->level_name,
                                   chart->are_samples ? "read every" : "averaged over steps of",
                                   duration_format(llround(chart->step_s), step));
    bool has_one_colour =
        chart->runs.count == 1 && !chart->group_count && !chart->rows.items[0].colour;
    struct colour colour = has_one_colour ? colour_of_series(0) : COLOUR_MUTED;
    const struct legend_entry entries[] = {
        {levels,
         chart->are_samples ? SWATCH_LINE : SWATCH_AREA,
         {colour_tint(colour, chart->are_samples ? 1 : AREA_STRENGTH), 1.5, DASH_NONE}},
        {chart->line_name, SWATCH_LINE, LINE_PEN},
    };

    if (chart->group_count) {
        top = label_draw_below(canvas, (struct label){.text = levels}, FIGURE_LEFT, top + 2) + 2;
        top = legend_draw_groups(canvas, chart->groups, chart->group_count,
                                 chart->are_samples ? SWATCH_LINE : SWATCH_AREA, top);
    }

    size_t first = chart->group_count ? 1 : 0;
    size_t end = chart->line_name ? 2 : 1;

    if (first < end)
        top = legend_draw(canvas, entries + first, end - first, FIGURE_LEFT, FIGURE_RIGHT, top);
    free(levels);
    return top;
}

static double paint(struct canvas *canvas, const void *subject)
{
    const struct timeline_chart *chart = subject;
    struct grid grid = grid_plan(canvas, chart);
    double bottom = draw_legend(canvas, chart, figure_begin(canvas, &chart->caption) - 4);
    double top = bottom;

    for (size_t run = 0; run < chart->runs.count; run++) {
        if (run % grid.columns == 0)
            top = ceil(bottom) + 12;
        bottom = draw_run(canvas, &grid, run, top);
    }
    free(grid.tops);
    return figure_end(canvas, &chart->caption, bottom);
}

static void tabulate_series(struct sheet *sheet, const struct timeline_chart *chart, size_t run,
                            const struct timeline_row *row, const char *name, const double *values)
{
    for (size_t step = 0; step < chart->steps; step++) {
        double from_s = chart->period.from_s + (double)step * chart->step_s;

        sheet_text(sheet, chart->runs.items[run]);
        sheet_text(sheet, row->title ? row->title : row->amount);
        sheet_text(sheet, name);
        sheet_number(sheet, from_s);
        sheet_number(sheet, chart->are_samples
                                ? from_s
                                : fmin(from_s + chart->step_s, chart->period.until_s));
        sheet_number(sheet, values[step]);
        sheet_end_row(sheet);
    }
}

static void tabulate(const struct timeline_chart *chart, struct sheet *sheet)
{
    sheet_heading(sheet, "run,panel,series,from,until,value");
    for (size_t run = 0; run < chart->runs.count; run++)
        ARRAY_EACH (row, chart->rows) {
            const struct timeline_panel *panel = &row->panels[run];
            const char *level_name = panel->level_name ? panel->level_name : chart->level_name;

            for (size_t layer = 0; layer < layer_count(chart, panel); layer++)
                tabulate_series(sheet, chart, run, row,
                                chart->group_count ? chart->groups[layer].name : level_name,
                                panel->levels + layer * chart->steps);
            if (panel->line)
                tabulate_series(sheet, chart, run, row, chart->line_name, panel->line);
        }
}

struct picture *timeline_draw(const struct timeline_chart *chart, enum picture_format format,
                              struct error *err)
{
    struct picture *picture = canvas_render(paint, chart, format, err);

    if (picture)
        tabulate(chart, &picture->numbers);
    return picture;
}
