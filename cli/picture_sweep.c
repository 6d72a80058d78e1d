/* A sweep as a heat map, and as a trade-off front. */
#include "cli/experiment_pictures.h"
#include "plots/front.h"
#include "plots/heat.h"
#include "replay/validate_words.h"

static bool varies(const struct sweep_dimension *dimension)
{
    return intern_count(&dimension->values) > 1;
}

static bool find_dimension(const struct sweep_results *sweep, const char *key, size_t *index,
                           struct error *err)
{
    char *keys = NULL;

    for (*index = 0; *index < sweep->dimensions.count; ++*index) {
        if (strcmp(sweep->dimensions.items[*index].key, key) == 0)
            return true;
    }
    ARRAY_EACH (dimension, sweep->dimensions)
        say_more(&keys, "%s%s", keys ? ", " : "", dimension->key);
    error_set(err, "--axes: the sweep does not vary '%.80s'", key);
    error_hint(err, "name one or two of %s", keys);
    free(keys);
    return false;
}

bool sweep_axes_choose(const struct sweep_results *sweep, const char *keys, struct sweep_axes *axes,
                       struct error *err)
{
    *axes = (struct sweep_axes){SIZE_MAX, SIZE_MAX};
    if (!keys) {
        for (size_t i = sweep->dimensions.count; i-- > 0;) {
            if (varies(&sweep->dimensions.items[i]))
                *axes = (struct sweep_axes){i, axes->across};
        }
        if (axes->across == SIZE_MAX)
            axes->across = 0;
        return true;
    }

    char *across = xstrdup(keys);
    char *down = across;

    strsep(&down, ",");

    bool ok = find_dimension(sweep, across, &axes->across, err) &&
              (!down || find_dimension(sweep, down, &axes->down, err));

    free(across);
    return ok && (axes->across != axes->down || FAIL(err, "--axes names one setting twice"));
}

/* A number or a duration; NAN for anything else. */
static double amount_of(const char *value)
{
    char *end;
    double number = strtod(value, &end);
    int64_t seconds;
    struct error unused;

    if (end != value && !*end)
        return number;
    return duration_parse(value, &seconds, &unused) ? (double)seconds : NAN;
}

struct ranked_value {
    double amount;
    uint32_t id;
};

static int by_amount(const void *left, const void *right)
{
    const struct ranked_value *a = left;
    const struct ranked_value *b = right;

    return a->amount != b->amount ? COMPARE(a->amount, b->amount) : COMPARE(a->id, b->id);
}

/* Labels the side, and returns each value's place along it, which the caller frees. Amounts rise,
 * and other values keep their order. Where there are too many, neighbours share a place.
 */
static size_t *lay_out_side(const struct sweep_dimension *dimension, size_t most,
                            struct heat_side *side, struct intern *strings)
{
    size_t count = intern_count(&dimension->values);
    size_t places = count < most ? count : most;
    size_t *place_of = xcalloc(count, sizeof *place_of);
    struct ranked_value *ranked = xcalloc(count, sizeof *ranked);
    bool are_amounts = true;

    for (uint32_t id = 0; id < count; id++) {
        ranked[id] = (struct ranked_value){amount_of(intern_text(&dimension->values, id)), id};
        are_amounts &= !isnan(ranked[id].amount);
    }
    if (are_amounts)
        qsort(ranked, count, sizeof *ranked, by_amount);
    side->title = dimension->key;
    for (size_t place = 0; place < places; place++) {
        size_t first = place * count / places;
        size_t last = (place + 1) * count / places - 1;
        char *label = xstrdup(intern_text(&dimension->values, ranked[first].id));

        if (last > first)
            say_more(&label, " to %s", intern_text(&dimension->values, ranked[last].id));
        ARRAY_PUSH(side->labels, intern_keep(strings, label));
        free(label);
        for (size_t i = first; i <= last; i++)
            place_of[ranked[i].id] = place;
    }
    free(ranked);
    return place_of;
}

/* Samples would leave most of a fine grid empty, so theirs has about two points to a cell. */
static size_t places_wanted(const struct sweep_results *sweep, struct sweep_axes axes, size_t most)
{
    const struct sweep_dimension *dimensions = sweep->dimensions.items;
    size_t points = sweep->points.count;

    if (axes.down == SIZE_MAX || (size_t)intern_count(&dimensions[axes.across].values) *
                                         intern_count(&dimensions[axes.down].values) <=
                                     points)
        return most;
    return (size_t)fmin((double)most, fmax(2, sqrt((double)points / 2)));
}

static void fill_cells(struct heat_chart *chart, const struct sweep_results *sweep,
                       struct sweep_axes axes, enum metric metric, struct intern *strings)
{
    const struct sweep_dimension *across = &sweep->dimensions.items[axes.across];
    const struct sweep_dimension *down =
        axes.down == SIZE_MAX ? NULL : &sweep->dimensions.items[axes.down];
    size_t *column_of = lay_out_side(across, places_wanted(sweep, axes, HEAT_COLUMNS_MAX),
                                     &chart->columns, strings);
    size_t *row_of =
        down ? lay_out_side(down, places_wanted(sweep, axes, HEAT_ROWS_MAX), &chart->rows, strings)
             : NULL;

    if (!down) {
        chart->rows.title = "";
        ARRAY_PUSH(chart->rows.labels, "");
    }
    for (size_t i = 0; i < sweep->points.count; i++) {
        const struct sweep_point *point = &sweep->points.items[i];
        struct heat_cell *cell = &chart->cells[down ? row_of[down->value_of.items[i]] : 0]
                                              [column_of[across->value_of.items[i]]];

        if (isnan(point->metrics[metric]))
            continue;
        cell->value += (point->metrics[metric] - cell->value) / (double)++cell->points;
        cell->is_flagged |= point->drops_jobs;
    }
    free(column_of);
    free(row_of);
}

/* Writes the cells' texts, and returns the remark that they call for. The caller frees it. */
static char *finish_cells(struct heat_chart *chart, enum metric metric)
{
    struct extent values = EXTENT_EMPTY;
    bool has_flags = false;
    bool has_gaps = false;
    size_t most = 0;

    for (size_t row = 0; row < chart->rows.labels.count; row++) {
        for (size_t column = 0; column < chart->columns.labels.count; column++) {
            struct heat_cell *cell = &chart->cells[row][column];

            if (cell->points == 0)
                cell->value = NAN;
            snprintf(cell->text, sizeof cell->text, "%.31s",
                     metric_say(METRICS[metric].unit, cell->value).text);
            extent_add(&values, cell->value);
            has_flags |= cell->is_flagged;
            has_gaps |= cell->points == 0;
            most = cell->points > most ? cell->points : most;
        }
    }

    char *remark =
        xstrdup(values.low < values.high
                    ? "Darker is worse, and a frame marks the best, which is partly luck."
                    : "No cell differs from another.");

    if (most > 1)
        say_more(&remark, " A cell is the mean of the points in it, up to %s.",
                 say_number((double)most).text);
    if (has_gaps)
        say_more(&remark, " An empty cell has no point with this figure.");
    if (has_flags)
        say_more(&remark, " * Here more jobs are killed or never start than at the sweep's first "
                          "point, so it does not count as the best.");
    return remark;
}

struct picture *picture_of_heatmap(const struct sweep_results *sweep, struct sweep_axes axes,
                                   enum metric metric, enum picture_format format,
                                   struct error *err)
{
    struct metric_text figure = metric_title(metric);
    char *title = xasprintf("%s over the sweep", figure.text);
    struct intern strings = {0};
    struct heat_chart chart = {.caption = {title, sweep->source},
                               .figure = figure.text,
                               .key = METRICS[metric].key,
                               .measure = measure_of_unit(METRICS[metric].unit),
                               .more_is_better = METRICS[metric].more_is_better};
    const char *opening = " Averaged over: ";

    fill_cells(&chart, sweep, axes, metric, &strings);

    char *remark = finish_cells(&chart, metric);

    for (size_t i = 0; i < sweep->dimensions.count; i++) {
        if (i != axes.across && i != axes.down && varies(&sweep->dimensions.items[i])) {
            say_more(&remark, "%s%s", opening, sweep->dimensions.items[i].key);
            opening = ", ";
        }
    }
    if (*opening == ',')
        say_more(&remark, ".");
    chart.caption.remark = remark;

    struct picture *picture = heat_draw(&chart, format, err);

    ARRAY_FREE(chart.columns.labels);
    ARRAY_FREE(chart.rows.labels);
    intern_clear(&strings);
    free(remark);
    free(title);
    return picture;
}

static void say_metric(const void *info, double value, char *out, size_t size)
{
    snprintf(out, size, "%s", metric_say(((const struct metric_info *)info)->unit, value).text);
}

struct picture *picture_of_front(const struct sweep_results *sweep, enum metric across,
                                 enum metric up, enum picture_format format, struct error *err)
{
    const enum metric metrics[] = {across, up};
    const struct metric_text titles[] = {metric_title(across), metric_title(up)};
    char *title = xasprintf("%s against %s", titles[1].text, METRICS[across].label);
    char *remark = xasprintf("Better is to the %s and %s. The baseline is the sweep's first point. "
                             "The best of many is partly luck: check it with evenq compare.",
                             METRICS[across].more_is_better ? "right" : "left",
                             METRICS[up].more_is_better ? "up" : "down");
    struct front_chart chart = {.flag = "kills or never starts more jobs"};
    /* A front that has the dropped jobs on an axis does not hide them. */
    bool shows_drops = false;
    size_t undefined = 0;

    for (size_t i = 0; i < 2; i++) {
        const struct metric_info *info = &METRICS[metrics[i]];

        chart.axes[i] =
            (struct front_axis){titles[i].text,       info->key,  measure_of_unit(info->unit),
                                info->more_is_better, say_metric, info};
        shows_drops |= metrics[i] == METRIC_KILLED || metrics[i] == METRIC_UNSTARTED;
    }
    ARRAY_EACH (point, sweep->points) {
        ARRAY_PUSH(chart.choices,
                   (struct front_choice){point->name,
                                         {point->metrics[across], point->metrics[up]},
                                         point->drops_jobs && !shows_drops});
        undefined += isnan(point->metrics[across]) || isnan(point->metrics[up]);
    }
    if (undefined)
        say_more(&remark, " Not drawn, for want of a figure: %s.",
                 say_count((double)undefined, "point").text);
    chart.caption = (struct caption){title, sweep->source, remark};

    struct picture *picture = front_draw(&chart, format, err);

    ARRAY_FREE(chart.choices);
    free(remark);
    free(title);
    return picture;
}
