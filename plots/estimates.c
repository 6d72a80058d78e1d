#include "plots/estimates.h"

#include <math.h>

#include "plots/axis.h"
#include "plots/label.h"
#include "plots/legend.h"

#define ROW_HEIGHT 21.0
#define NAME_WIDTH_MAX 340.0
#define PAIRED_NAME_WIDTH_MAX 170.0
#define GUTTER 36.0
#define CELL_GAP 14.0
#define DOT_RADIUS 4.0

/* The columns, which all panels share. */
struct layout {
    double name_width;
    double cell_widths[ESTIMATE_CELLS_MAX];
    double cells_width;
    size_t panels; /* That have rows. */
    size_t abreast;
};

static const char *const standing_names[STANDING_COUNT] = {
    [STANDING_BASELINE] = "baseline",
    [STANDING_BETTER] = "better",
    [STANDING_WORSE] = "worse",
    [STANDING_UNCLEAR] = "unclear",
};

static struct colour colour_of_standing(enum standing standing)
{
    switch (standing) {
    case STANDING_SIMULATED:
        return COLOUR_SIMULATED;
    case STANDING_BASELINE:
        return COLOUR_INK;
    case STANDING_BETTER:
        return colour_of_series(2);
    case STANDING_WORSE:
        return colour_of_series(4);
    default:
        return colour_tint(COLOUR_MUTED, 0.8);
    }
}

static struct label cell_label(const char *text, enum label_role role)
{
    return (struct label){text ? text : "", role, .align = ALIGN_RIGHT};
}

static struct layout lay_out(const struct canvas *canvas, const struct estimates_chart *chart)
{
    struct layout layout = {0};

    ARRAY_EACH (panel, chart->panels) {
        layout.panels += panel->rows.count > 0;
        ARRAY_EACH (row, panel->rows) {
            layout.name_width =
                fmax(layout.name_width, label_width(canvas, cell_label(row->name, LABEL_BODY)));
            for (size_t i = 0; i < ESTIMATE_CELLS_MAX && chart->headings[i]; i++)
                layout.cell_widths[i] =
                    fmax(layout.cell_widths[i],
                         label_width(canvas, cell_label(row->cells[i], LABEL_BODY)));
        }
    }
    for (size_t i = 0; i < ESTIMATE_CELLS_MAX && chart->headings[i]; i++) {
        double heading = label_width(canvas, cell_label(chart->headings[i], LABEL_NOTE));

        layout.cell_widths[i] = ceil(fmax(layout.cell_widths[i], heading)) + CELL_GAP;
        layout.cells_width += layout.cell_widths[i];
    }
    layout.name_width = fmin(ceil(layout.name_width) + 1, NAME_WIDTH_MAX);
    layout.abreast =
        chart->pairs_panels && layout.panels > 1 && layout.name_width <= PAIRED_NAME_WIDTH_MAX ? 2
                                                                                               : 1;
    return layout;
}

/* Waits and counts are seen from zero. */
static struct extent extent_of(const struct estimate_panel *panel)
{
    bool has_zero = panel->measure == MEASURE_SECONDS || panel->measure == MEASURE_COUNT;
    struct extent dots = has_zero ? (struct extent){0, 0} : EXTENT_EMPTY;

    extent_add(&dots, panel->reference);
    ARRAY_EACH (row, panel->rows) {
        extent_add(&dots, row->mean);
        if (row->standing == STANDING_SIMULATED)
            extent_add(&dots, row->recorded);
    }

    struct extent all = dots;

    ARRAY_EACH (row, panel->rows) {
        extent_add(&all, row->low);
        extent_add(&all, row->high);
    }
    return extent_padded(has_zero ? extent_within_reach(all, dots) : all, panel->measure);
}

static void draw_arrowhead(struct canvas *canvas, struct point tip, double back, struct pen pen)
{
    draw_line(canvas, tip, (struct point){tip.x + back, tip.y - 4}, pen);
    draw_line(canvas, tip, (struct point){tip.x + back, tip.y + 4}, pen);
}

static void draw_estimate(struct canvas *canvas, const struct estimate *row, const struct scale *x,
                          double y)
{
    struct colour colour = colour_of_standing(row->standing);
    struct pen pen = {colour, 1.8, DASH_NONE};
    bool is_simulated = row->standing == STANDING_SIMULATED;

    if (row->low < row->high) {
        struct point from = {scale_position(x, fmax(row->low, x->low)), y};
        struct point to = {scale_position(x, fmin(row->high, x->high)), y};

        if (is_simulated)
            draw_box(canvas, (struct box){from.x, y - 5, to.x, y + 5}, colour_tint(colour, 0.35));
        else
            draw_line(canvas, from, to, pen);
        if (row->low < x->low)
            draw_arrowhead(canvas, from, 5, pen);
        if (row->high > x->high)
            draw_arrowhead(canvas, to, -5, pen);
    }
    if (!isnan(row->mean)) {
        struct point centre = {scale_position(x, row->mean), y};

        if (row->standing == STANDING_UNCLEAR)
            draw_ring(canvas, centre, DOT_RADIUS, colour);
        else
            draw_dot(canvas, centre, DOT_RADIUS, colour);
    }
    if (is_simulated && !isnan(row->recorded)) {
        double at = scale_position(x, row->recorded);

        draw_box(canvas, (struct box){at - 1.25, y - 8, at + 1.25, y + 8}, COLOUR_RECORDED);
    }
}

static void draw_cells(struct canvas *canvas, const struct layout *layout, const char *const *cells,
                       enum label_role role, struct point left)
{
    for (size_t i = 0; i < ESTIMATE_CELLS_MAX && layout->cell_widths[i] > 0; i++) {
        left.x += layout->cell_widths[i];
        label_draw(canvas, cell_label(cells[i], role), left.x, left.y);
    }
}

/* Between the sides of `room`, from its top down. Returns the bottom. */
static double draw_panel(struct canvas *canvas, const struct estimates_chart *chart,
                         const struct layout *layout, const struct estimate_panel *panel,
                         struct box room)
{
    struct box box = {room.left + layout->name_width + 14, room.top + 22,
                      room.right - layout->cells_width,
                      room.top + 22 + (double)panel->rows.count * ROW_HEIGHT};
    struct extent extent = extent_of(panel);
    struct axis x = axis_level(canvas, box, SCALE_LINEAR, extent.low, extent.high,
                               measure_ticks(panel->measure));
    struct label title = {panel->title, LABEL_HEADING, .max_width = box.right - room.left};

    label_draw(canvas, title, room.left, room.top + 8);
    draw_cells(canvas, layout, chart->headings, LABEL_NOTE,
               (struct point){box.right, room.top + 9});
    for (size_t row = 0; row < panel->rows.count; row += 2) {
        double y = box.top + (double)row * ROW_HEIGHT;

        draw_box(canvas, (struct box){room.left, y, room.right + 4, y + ROW_HEIGHT}, COLOUR_STRIPE);
    }
    axis_draw_level(canvas, &x, box);
    if (!isnan(panel->reference)) {
        double at = scale_position(&x.scale, panel->reference);

        draw_line(canvas, (struct point){at, box.top}, (struct point){at, box.bottom},
                  (struct pen){COLOUR_INK, 1, DASH_SHORT});
    }
    ARRAY_EACH (row, panel->rows) {
        double y = box.top + ((double)(row - panel->rows.items) + 0.5) * ROW_HEIGHT;
        struct label name = {row->name, .align = ALIGN_RIGHT, .max_width = layout->name_width};

        label_draw(canvas, name, box.left - 10, y);
        draw_estimate(canvas, row, &x.scale, y);
        draw_cells(canvas, layout, row->cells, LABEL_BODY, (struct point){box.right, y});
    }
    if (panel->axis_title)
        return axis_label_level(canvas, &x, box, panel->axis_title);
    return axis_label_level(canvas, &x, box, "") - ROW_HEIGHT + 4;
}

static double draw_legend(struct canvas *canvas, const struct estimates_chart *chart, double top)
{
    struct legend_entry entries[STANDING_COUNT + 2];
    bool has_record = chart->legend[STANDING_SIMULATED];
    size_t count = 0;

    if (has_record)
        entries[count++] =
            (struct legend_entry){"recorded", SWATCH_LINE, {COLOUR_RECORDED, 2.5, DASH_NONE}};
    for (enum standing standing = 0; standing < STANDING_COUNT; standing++) {
        if (chart->legend[standing])
            entries[count++] =
                (struct legend_entry){chart->legend[standing],
                                      standing == STANDING_UNCLEAR ? SWATCH_RING : SWATCH_DOT,
                                      {.colour = colour_of_standing(standing)}};
    }
    if (chart->interval)
        entries[count++] = (struct legend_entry){
            chart->interval,
            has_record ? SWATCH_AREA : SWATCH_LINE,
            {has_record ? colour_tint(COLOUR_SIMULATED, 0.35) : COLOUR_MUTED, 1.8, DASH_NONE}};
    return legend_draw(canvas, entries, count, FIGURE_LEFT, FIGURE_RIGHT, top);
}

static double paint(struct canvas *canvas, const void *subject)
{
    const struct estimates_chart *chart = subject;
    struct layout layout = lay_out(canvas, chart);
    double pitch = (FIGURE_RIGHT - FIGURE_LEFT + GUTTER) / (double)layout.abreast;
    double bottom = figure_begin(canvas, &chart->caption);
    double top = 0;
    size_t drawn = 0;

    if (layout.panels == 0) {
        figure_say_empty(canvas, (struct box){FIGURE_LEFT, bottom, FIGURE_RIGHT, bottom + 80},
                         chart->absence);
        return figure_end(canvas, &(struct caption){0}, bottom + 80);
    }
    bottom = draw_legend(canvas, chart, bottom);
    if (chart->band.steps.count)
        bottom = band_draw(canvas, &chart->band, ceil(bottom) + 14);
    ARRAY_EACH (panel, chart->panels) {
        if (panel->rows.count == 0)
            continue;

        size_t column = drawn++ % layout.abreast;
        double left = FIGURE_LEFT + (double)column * pitch;

        if (column == 0)
            top = ceil(bottom) + 16;
        bottom = fmax(bottom, draw_panel(canvas, chart, &layout, panel,
                                         (struct box){left, top, left + pitch - GUTTER, top}));
    }
    return figure_end(canvas, &chart->caption, bottom);
}

static void tabulate_row(struct sheet *sheet, const char *key, const struct estimate *row,
                         double reference)
{
    sheet_text(sheet, key);
    sheet_text(sheet, row->name);
    sheet_number(sheet, row->mean);
    sheet_number(sheet, row->low);
    sheet_number(sheet, row->high);
    sheet_number(sheet, row->standing == STANDING_SIMULATED ? row->recorded : reference);
    sheet_text(sheet, standing_names[row->standing]);
    sheet_end_row(sheet);
}

static void tabulate(const struct estimates_chart *chart, struct sheet *sheet)
{
    sheet_heading(sheet, "panel,row,mean,low,high,reference,verdict");
    ARRAY_EACH (step, chart->band.steps) {
        struct estimate row = {step->name, STANDING_SIMULATED, step->mean,
                               step->low,  step->high,         .recorded = step->recorded};

        tabulate_row(sheet, chart->band.key, &row, NAN);
    }
    ARRAY_EACH (panel, chart->panels)
        ARRAY_EACH (row, panel->rows)
            tabulate_row(sheet, panel->key, row, panel->reference);
}

struct picture *estimates_draw(const struct estimates_chart *chart, enum picture_format format,
                               struct error *err)
{
    struct picture *picture = canvas_render(paint, chart, format, err);

    if (picture)
        tabulate(chart, &picture->numbers);
    return picture;
}

const char *estimates_text(struct estimates_chart *chart, const char *format, ...)
{
    va_list values;

    va_start(values, format);
    char *text = xvasprintf(format, values);
    va_end(values);

    const char *kept = intern_keep(&chart->strings, text);

    free(text);
    return kept;
}

void estimates_clear(struct estimates_chart *chart)
{
    ARRAY_EACH (panel, chart->panels)
        ARRAY_FREE(panel->rows);
    ARRAY_FREE(chart->panels);
    ARRAY_FREE(chart->band.steps);
    intern_clear(&chart->strings);
}
