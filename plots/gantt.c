#include "plots/gantt.h"

#include <math.h>
#include <stdio.h>

#include "base/numbers.h"
#include "base/text.h"
#include "plots/axis.h"
#include "plots/gantt_cells.h"
#include "plots/label.h"
#include "plots/legend.h"

#define PIXEL (1.0 / PIXELS_PER_POINT)
#define PANEL_HEIGHT 720.0 /* Aimed at, with one run. */
#define ROW_HEIGHT_MAX 18.0
#define ROWS_MAX 1024    /* Over all runs. More lanes share rows. */
#define CELLS_MAX 400000 /* Over all runs. It bounds the size of the file. */
#define CROSSES_MAX 1500
#define NAME_WIDTH_MAX 130.0
#define NAME_PITCH 15.0
#define STRIP_HEIGHT 18.0
#define STRIP_COLUMNS 200

#define FRAME_PEN ((struct pen){{0, 0, 0}, 1.2, DASH_NONE})

struct plan {
    const struct gantt_chart *chart;
    size_t lanes, lanes_per_row;
    double row_height;
    struct gantt_run *reduced; /* By run; NULL if the bars are drawn as they are. */
    size_t crosses;
    size_t (*ends)[STRIP_COLUMNS]; /* By run: where those fall. */
    size_t most_ends;
    unsigned marks, hatches; /* Those in use, as bits. */
    char *remark;
};

struct panel {
    const struct plan *plan;
    size_t run;
    struct box box;
    struct axis time;
};

static size_t row_count(const struct plan *plan)
{
    INVARIANT(plan->lanes_per_row > 0);
    return (plan->lanes + plan->lanes_per_row - 1) / plan->lanes_per_row;
}

static void reduce_runs(struct plan *plan)
{
    const struct gantt_chart *chart = plan->chart;
    size_t rows = row_count(plan) * chart->runs.count;

    INVARIANT(rows > 0);

    size_t columns = CELLS_MAX / rows;
    struct cell_grid grid = {columns < 800 ? columns : 800, plan->lanes, plan->lanes_per_row};

    plan->reduced = xcalloc(chart->runs.count, sizeof *plan->reduced);
    for (size_t run = 0; run < chart->runs.count; run++)
        plan->reduced[run] = gantt_reduce(&chart->runs.items[run], chart->period, grid);
}

static char *remark_of(const struct plan *plan)
{
    const char *given = plan->chart->caption.remark;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    INVARIANT(out);
    if (given)
        fprintf(out, "%s ", given);
    if (plan->reduced)
        fputs("The bars are too many to draw singly, so each thin column shows the instant at its "
              "middle. ",
              out);
    if (plan->lanes_per_row > 1)
        fprintf(out, "One row in %zu is drawn. ", plan->lanes_per_row);
    if (plan->crosses > 0)
        fprintf(out, "The strip above the rows counts the bars that were %s, up to %s in a column.",
                plan->chart->mark_names[lowest_bit(BAR_CROSSED)],
                text_grouped((double)plan->most_ends, 0, (char[NUMBER_TEXT_SIZE]){0}));
    INVARIANT(fclose(out) == 0);
    return text;
}

static void count_end(struct plan *plan, size_t run, int64_t instant)
{
    struct period period = plan->chart->period;
    double share = ((double)instant - period.from_s) / (period.until_s - period.from_s);
    size_t count = ++plan->ends[run][(size_t)fmin(share * STRIP_COLUMNS, STRIP_COLUMNS - 1)];

    plan->crosses++;
    plan->most_ends = count > plan->most_ends ? count : plan->most_ends;
}

static struct plan plan_make(const struct gantt_chart *chart)
{
    struct plan plan = {.chart = chart, .ends = xcalloc(chart->runs.count, sizeof *plan.ends)};
    size_t runs = chart->runs.count;
    size_t rows_max = ROWS_MAX / runs + 1;
    size_t shapes = 0;
    double fewest_lanes = INFINITY;

    ARRAY_EACH (band, chart->bands) {
        plan.lanes += band->lanes;
        fewest_lanes = fmin(fewest_lanes, band->lanes);
    }
    ARRAY_EACH (run, chart->runs) {
        shapes += run->bars.count + run->shades.count;
        ARRAY_EACH (bar, run->bars) {
            plan.marks |= bar->marks;
            if (bar->marks & BAR_CROSSED)
                count_end(&plan, (size_t)(run - chart->runs.items), bar->until_s);
        }
        ARRAY_EACH (shade, run->shades)
            plan.hatches |= 1U << shade->hatch;
    }
    plan.lanes_per_row = shapes > GANTT_SHAPES_MAX ? (plan.lanes + rows_max - 1) / rows_max : 1;
    plan.row_height = PANEL_HEIGHT / sqrt((double)runs) / (double)row_count(&plan);
    if (row_count(&plan) <= rows_max)
        plan.row_height = fmax(2 * PIXEL, fmin(round(plan.row_height), ROW_HEIGHT_MAX));

    /* A little taller is worth it if every band then has room for its name. */
    double named_height = ceil(NAME_PITCH / fewest_lanes);

    if (named_height * (double)plan.lanes <= 1.5 * PANEL_HEIGHT)
        plan.row_height = fmax(plan.row_height, named_height);
    if (shapes > GANTT_SHAPES_MAX)
        reduce_runs(&plan);
    plan.remark = remark_of(&plan);
    return plan;
}

static double lane_top(const struct panel *panel, size_t lane)
{
    return panel->box.top +
           (double)lane / (double)panel->plan->lanes_per_row * panel->plan->row_height;
}

static double time_position(const struct panel *panel, int64_t instant)
{
    double x = scale_position(&panel->time.scale, (double)instant);

    return panel->plan->reduced ? round(x * PIXELS_PER_POINT) * PIXEL : round(x * 16) / 16;
}

static struct box bar_box(const struct panel *panel, const struct gantt_bar *bar)
{
    double height = panel->plan->row_height;
    double top = lane_top(panel, bar->lane);
    double inset = height >= 4 ? PIXEL : 0;
    struct box box = {time_position(panel, bar->from_s), top, time_position(panel, bar->until_s),
                      top + height};

    if (bar->marks & BAR_THIN)
        inset = height < 1.5 ? 0 : round(height * 0.3 * PIXELS_PER_POINT) * PIXEL;
    box.top += bar->marks & BAR_THIN && inset == 0 ? height / 2 : inset;
    box.bottom -= inset;
    /* A hair between two bars of one colour, and no bar too narrow to see. */
    if (!panel->plan->reduced)
        box.right = box.right - box.left > 2 ? box.right - PIXEL : fmax(box.right, box.left + 0.25);
    return box;
}

static void draw_shades(struct canvas *canvas, const struct panel *panel)
{
    for (enum hatch hatch = 0; hatch < HATCH_COUNT; hatch++) {
        box_list boxes = {0};

        ARRAY_EACH (shade, panel->plan->chart->runs.items[panel->run].shades) {
            double left = time_position(panel, shade->from_s);

            if (shade->hatch == hatch)
                ARRAY_PUSH(boxes,
                           (struct box){left, lane_top(panel, shade->lane),
                                        fmax(time_position(panel, shade->until_s), left + PIXEL),
                                        lane_top(panel, shade->lane + shade->lane_count)});
        }
        draw_hatched(canvas, &boxes, hatch);
        ARRAY_FREE(boxes);
    }
}

static void draw_lanes(struct canvas *canvas, const void *part)
{
    const struct panel *panel = part;
    const struct gantt_chart *chart = panel->plan->chart;
    const struct gantt_run *run =
        (panel->plan->reduced ? panel->plan->reduced : chart->runs.items) + panel->run;
    box_list *boxes = xcalloc(chart->group_count, sizeof *boxes);
    box_list framed = {0};

    draw_shades(canvas, panel);
    ARRAY_EACH (bar, run->bars) {
        struct box box = bar_box(panel, bar);

        /* One shape of very many parts is slow to fill. */
        if (panel->plan->reduced)
            draw_box(canvas, box, chart->groups[bar->group].colour);
        else
            ARRAY_PUSH(boxes[bar->group], box);
        if (bar->marks & BAR_FRAMED)
            ARRAY_PUSH(framed, box);
    }
    for (size_t group = 0; group < chart->group_count; group++) {
        draw_boxes(canvas, &boxes[group], chart->groups[group].colour);
        ARRAY_FREE(boxes[group]);
    }
    draw_frames(canvas, &framed, FRAME_PEN);
    ARRAY_FREE(framed);
    free(boxes);
}

static void draw_crosses_at_ends(struct canvas *canvas, const struct panel *panel)
{
    const struct plan *plan = panel->plan;
    point_list crosses = {0};

    if (plan->crosses > CROSSES_MAX)
        return;
    ARRAY_EACH (bar, plan->chart->runs.items[panel->run].bars)
        if (bar->marks & BAR_CROSSED)
            ARRAY_PUSH(
                crosses,
                (struct point){time_position(panel, bar->until_s),
                               (lane_top(panel, bar->lane) + lane_top(panel, bar->lane + 1)) / 2});
    draw_crosses(canvas, &crosses, fmax(1.5, fmin(plan->row_height / 2 - 2, 3)));
    ARRAY_FREE(crosses);
}

/* Above the panel, how many crossed bars end at each time. All runs share its scale. */
static void draw_strip(struct canvas *canvas, const struct panel *panel)
{
    const struct plan *plan = panel->plan;
    const size_t *ends = plan->ends[panel->run];
    double pitch = (panel->box.right - panel->box.left) / STRIP_COLUMNS;
    double base = panel->box.top - 3;
    box_list columns = {0};

    for (size_t i = 0; i < STRIP_COLUMNS; i++) {
        double left = panel->box.left + (double)i * pitch;
        double height = fmax(1, STRIP_HEIGHT * (double)ends[i] / (double)plan->most_ends);

        if (ends[i])
            ARRAY_PUSH(columns, (struct box){left, base - height, left + pitch - PIXEL, base});
    }
    draw_boxes(canvas, &columns, COLOUR_INK);
    label_draw(canvas,
               (struct label){plan->chart->mark_names[lowest_bit(BAR_CROSSED)], LABEL_NOTE,
                              ALIGN_RIGHT, .max_width = panel->box.left - 8},
               panel->box.left - 6, base - STRIP_HEIGHT + 4);
    ARRAY_FREE(columns);
}

static struct label band_label(const char *text, enum label_role role)
{
    return (struct label){text, role, .max_width = NAME_WIDTH_MAX};
}

/* Those that are labelled: as many as have room. The caller frees the items. */
static id_list labelled_bands(const struct plan *plan)
{
    id_list bands = {0};
    double lane_height = plan->row_height / (double)plan->lanes_per_row;
    double top = 0, last = -INFINITY;

    for (uint32_t i = 0; i < plan->chart->bands.count; i++) {
        double height = plan->chart->bands.items[i].lanes * lane_height;

        if (top + height / 2 >= last + NAME_PITCH) {
            ARRAY_PUSH(bands, i);
            last = top + height / 2;
        }
        top += height;
    }
    return bands;
}

/* Where the bands' details begin, and where the panel does. */
static struct box margins(const struct canvas *canvas, const struct plan *plan,
                          const id_list *bands)
{
    double names = 0, details = 0;

    ARRAY_EACH (index, *bands) {
        const struct gantt_band *band = &plan->chart->bands.items[*index];

        names = fmax(names, label_width(canvas, band_label(band->name, LABEL_BODY)));
        details = fmax(details, label_width(canvas, band_label(band->detail, LABEL_NOTE)));
    }
    return (struct box){.left = FIGURE_LEFT + names + 8,
                        .right = ceil(FIGURE_LEFT + names + details + 16)};
}

static void draw_bands(struct canvas *canvas, const struct panel *panel, const id_list *labelled,
                       double details_x)
{
    const struct gantt_chart *chart = panel->plan->chart;
    bool are_all_labelled = labelled->count == chart->bands.count;
    box_list rules = {0};
    size_t lane = 0, next = 0;

    for (uint32_t i = 0; i < chart->bands.count; lane += chart->bands.items[i++].lanes) {
        const struct gantt_band *band = &chart->bands.items[i];
        double top = lane_top(panel, lane);
        double middle = (top + lane_top(panel, lane + band->lanes)) / 2;

        if (next == labelled->count || labelled->items[next] != i)
            continue;
        next++;
        label_draw(canvas, band_label(band->name, LABEL_BODY), FIGURE_LEFT, middle);
        label_draw(canvas, band_label(band->detail, LABEL_NOTE), details_x, middle);
        if (are_all_labelled)
            ARRAY_PUSH(rules, (struct box){FIGURE_LEFT, top - 0.25, FIGURE_RIGHT, top + 0.25});
        else
            ARRAY_PUSH(rules, (struct box){panel->box.left - 4, middle - 0.5, panel->box.left,
                                           middle + 0.5});
    }
    draw_boxes(canvas, &rules, colour_tint(COLOUR_MUTED, 0.7));
    ARRAY_FREE(rules);
}

/* Returns its bottom. */
static double draw_run(struct canvas *canvas, const struct plan *plan, size_t index, double top)
{
    const struct gantt_run *run = &plan->chart->runs.items[index];
    id_list labelled = labelled_bands(plan);
    struct box margin = margins(canvas, plan, &labelled);
    double height = (double)row_count(plan) * plan->row_height;
    double above = plan->crosses ? 28 + STRIP_HEIGHT : 28;
    struct panel panel = {plan, index,
                          .box = {margin.right, top + above, FIGURE_RIGHT, top + above + height}};

    panel.box.bottom = fmax(panel.box.bottom, panel.box.top + 24);
    panel.time = axis_time(canvas, panel.box, plan->chart->period);
    label_draw(canvas,
               (struct label){run->name, LABEL_HEADING, .max_width = FIGURE_RIGHT - FIGURE_LEFT},
               FIGURE_LEFT, top + 10);
    axis_draw_level(canvas, &panel.time, panel.box);
    if (plan->reduced)
        canvas_flatten(canvas, panel.box, draw_lanes, &panel);
    else if (canvas->picture)
        draw_lanes(canvas, &panel);
    draw_bands(canvas, &panel, &labelled, margin.left);
    if (plan->crosses > 0) {
        draw_strip(canvas, &panel);
        draw_crosses_at_ends(canvas, &panel);
    }
    if (run->bars.count == 0)
        figure_say_empty(canvas, panel.box, "Nothing ran");
    ARRAY_FREE(labelled);
    return axis_label_time(canvas, &panel.time, panel.box, plan->chart->period);
}

static double draw_legend(struct canvas *canvas, const struct plan *plan, double top)
{
    static const enum swatch swatches[] = {SWATCH_THIN_AREA, SWATCH_FRAME, SWATCH_CROSS};
    const struct gantt_chart *chart = plan->chart;
    struct legend_entry entries[BAR_MARK_COUNT + HATCH_COUNT];
    size_t count = 0;

    for (unsigned i = 0; i < BAR_MARK_COUNT; i++)
        if (plan->marks >> i & 1 && (1U << i != BAR_CROSSED || plan->crosses <= CROSSES_MAX))
            entries[count++] = (struct legend_entry){
                chart->mark_names[i], swatches[i], {i ? COLOUR_INK : COLOUR_MUTED, 1.2, DASH_NONE}};
    for (unsigned i = 0; i < HATCH_COUNT; i++)
        if (plan->hatches >> i & 1)
            entries[count++] =
                (struct legend_entry){chart->hatch_names[i], .swatch = SWATCH_HATCH + i};
    top = legend_draw_groups(canvas, chart->groups, chart->group_count, SWATCH_AREA, top);
    return count ? legend_draw(canvas, entries, count, FIGURE_LEFT, FIGURE_RIGHT, top) : top;
}

static double paint(struct canvas *canvas, const void *subject)
{
    const struct plan *plan = subject;
    struct caption caption = plan->chart->caption;
    double y = draw_legend(canvas, plan, figure_begin(canvas, &caption) - 4);

    for (size_t run = 0; run < plan->chart->runs.count; run++)
        y = draw_run(canvas, plan, run, ceil(y) + 12);
    caption.remark = plan->remark[0] ? plan->remark : NULL;
    return figure_end(canvas, &caption, y);
}

/* A lane as its band and its place there. */
struct place {
    const char *band;
    uint32_t index;
};

static void tabulate_stretch(struct sheet *sheet, const char *run, struct place place,
                             int64_t from_s, int64_t until_s, const char *what)
{
    sheet_text(sheet, run);
    sheet_text(sheet, place.band);
    sheet_number(sheet, place.index);
    sheet_number(sheet, (double)from_s);
    sheet_number(sheet, (double)until_s);
    sheet_text(sheet, what);
}

static void tabulate_run(const struct plan *plan, size_t index, const struct place *places,
                         struct sheet *sheet)
{
    const struct gantt_chart *chart = plan->chart;
    const struct gantt_run *run = (plan->reduced ? plan->reduced : chart->runs.items) + index;

    ARRAY_EACH (bar, run->bars) {
        tabulate_stretch(sheet, run->name, places[bar->lane], bar->from_s, bar->until_s,
                         chart->groups[bar->group].name);
        chart->name_item(chart->context, index, bar->item, sheet);
        sheet_end_row(sheet);
    }
    ARRAY_EACH (shade, chart->runs.items[index].shades)
        for (uint32_t lane = shade->lane; lane < shade->lane + shade->lane_count; lane++) {
            tabulate_stretch(sheet, run->name, places[lane], shade->from_s, shade->until_s,
                             chart->hatch_names[shade->hatch]);
            chart->name_item(chart->context, index, ID_NONE, sheet);
            sheet_end_row(sheet);
        }
}

static void tabulate(const struct plan *plan, struct sheet *sheet)
{
    ARRAY(struct place) places = {0};
    char *heading = xasprintf("run,node,gpu,from,until,shown_as,%s", plan->chart->item_columns);

    ARRAY_EACH (band, plan->chart->bands)
        for (uint32_t lane = 0; lane < band->lanes; lane++)
            ARRAY_PUSH(places, (struct place){band->name, lane});
    INVARIANT(places.count > 0);
    sheet_heading(sheet, heading);
    for (size_t run = 0; run < plan->chart->runs.count; run++)
        tabulate_run(plan, run, places.items, sheet);
    ARRAY_FREE(places);
    free(heading);
}

struct picture *gantt_draw(const struct gantt_chart *chart, enum picture_format format,
                           struct error *err)
{
    struct plan plan = plan_make(chart);
    struct picture *picture = canvas_render(paint, &plan, format, err);

    if (picture)
        tabulate(&plan, &picture->numbers);
    for (size_t run = 0; plan.reduced && run < chart->runs.count; run++)
        ARRAY_FREE(plan.reduced[run].bars);
    free(plan.reduced);
    free(plan.ends);
    free(plan.remark);
    return picture;
}
