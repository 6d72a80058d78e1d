/* Whole charts: what they say, where they say it, and the files that they make. */
#include <cairo.h>
#include <criterion/criterion.h>
#include <math.h>

#include "base/numbers.h"
#include "base/times.h"
#include "plots/cards.h"
#include "plots/gantt_cells.h"
#include "plots/tallies.h"
#include "plots/timeline.h"
#include "plots/week.h"
#include "tests/plots/labels.h"
#include "tests/support/files.h"

#define LONG_NAME "a.user.with.a.name.much.too.long.for.any.margin@cluster.department.example.org"

/* Every label in the order drawn, each between bars. */
static const char *words_of(const struct picture *picture)
{
    const char *words = "|";

    cr_assert_not_null(picture);
    ARRAY_EACH (label, picture->labels)
        words = kept(xasprintf("%s%s|", words, label->text));
    return words;
}

static void expect_words(const struct picture *picture, const char *part)
{
    const char *words = words_of(picture);

    cr_expect(strstr(words, part), "no %s in %s", part, words);
}

/* Four GPUs for an hour: 1, 4, 3 and 0 in use by the quarter. */
static struct picture *small_utilization(enum picture_format format)
{
    struct timeline_panel panel = {.levels = (double[]){1, 4, 3, 0}};
    struct timeline_row row = {.amount = "GPUs", .is_count = true, .panels = &panel};
    struct timeline_chart chart = {.caption = {.title = "Use"},
                                   .period = {.until_s = 3600},
                                   .step_s = 900,
                                   .steps = 4,
                                   .runs = {(const char *[]){"one"}, 1, 1},
                                   .rows = {&row, 1, 1},
                                   .level_name = "in use"};
    struct error err;

    return timeline_draw(&chart, format, &err);
}

/* In each run, user u has u + 1 jobs, of which job j waits j * step_s. */
static struct picture *ramp_of_waits(const char *const *names, size_t name_count, uint32_t users,
                                     size_t run_count, int64_t step_s)
{
    struct waits_run runs[9] = {0};
    struct waits_chart chart = {.caption = {"Waits", LONG_NAME LONG_NAME, LONG_NAME LONG_NAME},
                                .classes = xcalloc(users, sizeof *chart.classes),
                                .jobs_of_class = xcalloc(users, sizeof *chart.jobs_of_class),
                                .class_count = users,
                                .rows_title = "By user",
                                .runs = runs,
                                .run_count = run_count};
    struct error err;

    for (uint32_t user = 0; user < users; user++) {
        chart.classes[user] = names[user % name_count];
        chart.jobs_of_class[user] = user + 1;
        for (size_t run = 0; run < run_count; run++)
            for (uint32_t job = 0; job <= user; job++)
                ARRAY_PUSH(runs[run].samples, (struct wait_sample){job * step_s, user});
    }
    for (size_t run = 0; run < run_count; run++)
        runs[run].name = names[run % name_count];

    struct picture *picture = waits_draw(&chart, PICTURE_SVG, &err);

    for (size_t run = 0; run < run_count; run++)
        ARRAY_FREE(runs[run].samples);
    free(chart.jobs_of_class);
    free(chart.classes);
    return picture;
}

Test(charts, the_layout_check_sees_overlaps_and_cuts)
{
    struct picture *picture = small_utilization(PICTURE_SVG);
    struct placed_label *last = &ARRAY_LAST(picture->labels);

    cr_expect_null(misplaced_label(picture));
    last->box = picture->labels.items[0].box;
    cr_expect_eq(misplaced_label(picture), last->text);
    last->box = (struct box){PICTURE_WIDTH - 1, 0, PICTURE_WIDTH + 1, 1};
    cr_expect_eq(misplaced_label(picture), last->text);
    picture_destroy(picture);
}

static const struct box *box_of(const struct picture *picture, const char *text)
{
    const struct box *box = NULL;

    ARRAY_EACH (label, picture->labels)
        if (strcmp(label->text, text) == 0)
            box = &label->box;
    cr_assert_not_null(box, "no label %s", text);
    return box;
}

Test(charts, the_filled_area_reaches_the_amount_that_the_axis_names)
{
    static const struct {
        const char *before; /* A tick of time; the probe stands a little to its left. */
        double gpus;
    } quarters[] = {{"10 min", 1}, {"25 min", 4}, {"40 min", 3}, {"55 min", 0}};
    struct picture *picture = small_utilization(PICTURE_PNG);
    struct error err;

    expect_words(picture, "|in use, averaged over steps of 15m|");
    cr_assert(picture_save(picture, scratch_path("use.png"), &err), "%s", err.message);

    cairo_surface_t *image = cairo_image_surface_create_from_png(scratch_path("use.png"));
    const uint32_t *pixels = (const uint32_t *)cairo_image_surface_get_data(image);
    size_t width = (size_t)cairo_image_surface_get_width(image);
    double zero_y = (box_of(picture, "0")->top + box_of(picture, "0")->bottom) / 2;
    double gpu_height = box_of(picture, "0")->top - box_of(picture, "1")->top;

    cr_assert_eq(width, 2000);
    for (size_t i = 0; i < COUNT_OF(quarters); i++)
        for (int gpu = 0; gpu < 4; gpu++) {
            size_t x = (size_t)(box_of(picture, quarters[i].before)->left * PIXELS_PER_POINT);
            size_t y = (size_t)((zero_y - (gpu + 0.5) * gpu_height) * PIXELS_PER_POINT);
            bool is_filled = (pixels[y * width + x] & 0xffffff) != 0xffffff;

            cr_expect_eq(is_filled, gpu < quarters[i].gpus, "quarter %zu, GPU %d", i, gpu);
        }
    cairo_surface_destroy(image);
    expect_tidy_and_destroy(picture);
}

Test(charts, the_table_and_rows_give_the_figures_of_the_waits)
{
    /* ann waits 0 s; bob 0 and 20 s; cat 0, 20 and 40 s. */
    struct picture *picture = ramp_of_waits((const char *[]){"ann", "bob", "cat"}, 3, 3, 1, 20);

    expect_words(picture, "|ann|6|0|50.0%|10s|13s|35s|40s|");
    expect_words(picture, "|cat|3|20s|bob|2|10s|ann|1|0s|");
    expect_tidy_and_destroy(picture);
}

Test(charts, a_user_who_never_ran_keeps_a_row)
{
    struct waits_run run = {.name = "starved", .never_started = 3};
    struct waits_chart chart = {
        {.title = "Waits"}, (const char *[]){"ann"}, (double[]){3}, 1, &run, 1, "By user", false};
    struct error err;
    struct picture *picture = waits_draw(&chart, PICTURE_SVG, &err);

    expect_words(picture, "|starved|0|3|–|–|–|–|–|");
    expect_words(picture, "|No job started|");
    expect_words(picture, "|ann|0|–|");
    expect_tidy_and_destroy(picture);
}

Test(charts, hundreds_of_users_are_grouped_in_a_small_file)
{
    struct picture *picture = ramp_of_waits((const char *[]){"user"}, 1, 400, 1, 7);

    /* Those with 1 to 385 jobs have 385 * 386 / 2 in all. */
    expect_words(picture, "|385 others|74,305|");
    cr_expect_lt(picture->bytes.count, 500000);
    expect_tidy_and_destroy(picture);
}

Test(charts, odd_names_and_extreme_waits_keep_their_places)
{
    const char *const names[] = {LONG_NAME, "山田太郎",   "محمد",     "Żółć",
                                 "<b>&",    "two\nlines", "\xff\xfe", ""};

    expect_tidy_and_destroy(ramp_of_waits(names, COUNT_OF(names), 8, 9, 0));
    expect_tidy_and_destroy(ramp_of_waits(names, COUNT_OF(names), 20, 1, TIME_MAX / 20));
    expect_tidy_and_destroy(ramp_of_waits(names, COUNT_OF(names), 0, 1, 0));
}

Test(charts, a_character_that_no_font_has_is_reported)
{
    struct picture *plain = ramp_of_waits((const char *[]){"Żółć"}, 1, 1, 1, 0);
    struct picture *unassigned = ramp_of_waits((const char *[]){"\xf1\x90\x80\x80"}, 1, 1, 1, 0);

    cr_expect_not(plain->lacks_glyphs);
    cr_expect(unassigned->lacks_glyphs);
    picture_destroy(plain);
    picture_destroy(unassigned);
}

static const struct group ODD_GROUPS[] = {
    {LONG_NAME, {1, 0, 0}}, {"山田太郎", {0, 1, 0}}, {"محمد", {0, 0, 1}}};

Test(charts, time_labels_keep_their_places_over_any_span)
{
    double levels[] = {3, 2e7, 0, 1, 2, 3};
    struct timeline_panel panels[5];
    struct timeline_row rows[] = {{LONG_NAME, "GPUs", true, .panels = panels},
                                  {NULL, "Memory (GiB)", false, .panels = panels}};
    struct timeline_chart chart = {
        .caption = {.title = "Use"},
        .period = {.from_s = 1767225000},
        .runs = {(const char *[]){LONG_NAME, LONG_NAME, LONG_NAME, LONG_NAME, LONG_NAME}, 0, 5},
        .rows = {rows, 2, 2},
        .groups = ODD_GROUPS,
        .level_name = "in use",
        .line_name = "available"};
    struct error err;

    for (size_t run = 0; run < COUNT_OF(panels); run++)
        panels[run] = (struct timeline_panel){levels, levels, .note = (char *)LONG_NAME};
    for (int64_t length_s = 0; length_s < TIME_MAX; length_s = length_s * 4 + 1) {
        chart.period.until_s = chart.period.from_s + (double)length_s;
        chart.period.has_dates = !chart.period.has_dates;
        chart.step_s = (double)length_s / 2;
        chart.steps = length_s ? 2 : 0;
        chart.runs.count = chart.runs.count % COUNT_OF(panels) + 1;
        chart.group_count = (chart.group_count + 1) % 4;
        expect_tidy_and_destroy(timeline_draw(&chart, PICTURE_SVG, &err));
    }
}

static void name_nothing(const void *context, size_t run, uint32_t item, struct sheet *sheet)
{
    (void)context, (void)run, (void)item;
    sheet_text(sheet, NULL);
}

/* Every lane is full of bars one second long, in no pattern. */
static struct picture *busy_gantt(uint32_t bands, uint32_t seconds)
{
    struct gantt_run run = {.name = LONG_NAME};
    struct gantt_chart chart = {{.title = "Gantt"},
                                {.until_s = seconds},
                                .runs = {&run, 1, 1},
                                .groups = ODD_GROUPS,
                                .group_count = COUNT_OF(ODD_GROUPS),
                                .mark_names = {"thin", "framed", "crossed"},
                                .hatch_names = {"rising", "both", "falling"},
                                .item_columns = "item",
                                .name_item = name_nothing};
    struct error err;

    for (uint32_t lane = 0; lane < bands; lane++)
        ARRAY_PUSH(chart.bands, (struct gantt_band){ODD_GROUPS[lane % 3].name, LONG_NAME, 1});
    for (uint32_t i = 0; i < bands * seconds; i++)
        ARRAY_PUSH(run.bars, (struct gantt_bar){i / bands, i / bands + 1, i % bands, i,
                                                (uint8_t)(mix64(i) % 3),
                                                mix64(i) >> 8 & (BAR_THIN | BAR_CROSSED)});
    if (seconds)
        ARRAY_PUSH(run.shades, (struct gantt_shade){0, 1, 0, 1, HATCH_CROSSED});

    struct picture *picture = gantt_draw(&chart, PICTURE_SVG, &err);

    ARRAY_FREE(run.bars);
    ARRAY_FREE(run.shades);
    ARRAY_FREE(chart.bands);
    return picture;
}

Test(charts, a_gantt_chart_stays_tidy_and_small_however_full)
{
    static const uint32_t sizes[][2] = {
        {1, 0}, {1, 1}, {100, GANTT_SHAPES_MAX / 100 - 1}, {1100, 30}};

    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct picture *picture = busy_gantt(sizes[i][0], sizes[i][1]);

        cr_assert_not_null(picture);
        cr_expect_lt(picture->bytes.count, 2000000);
        cr_expect_eq(strstr(words_of(picture), "One row in 2 is drawn") != NULL, i == 3);
        expect_tidy_and_destroy(picture);
    }
}

Test(charts, a_reduced_gantt_chart_shows_the_middle_of_each_cell)
{
    /* The middles are at 5, 15, 25 and 35 s. Lane 1 shares the row of lane 0. */
    struct gantt_bar bars[] = {{0, 6, 0, 0, 1, 0},
                               {6, 15, 0, 1, 2, 0},
                               {15, 20, 0, 2, 1, BAR_CROSSED},
                               {0, 40, 1, 3, 0, 0},
                               {30, 40, 2, 4, 0, BAR_THIN}};
    struct gantt_run reduced =
        gantt_reduce(&(struct gantt_run){.bars = {bars, 5, 5}}, (struct period){.until_s = 40},
                     (struct cell_grid){4, 3, 2});
    const struct gantt_bar *found = reduced.bars.items;

    cr_assert_eq(reduced.bars.count, 2);
    cr_expect(found[0].lane == 0 && found[0].from_s == 0 && found[0].until_s == 20);
    cr_expect(found[0].group == 1 && found[0].marks == 0);
    cr_expect(found[1].lane == 2 && found[1].from_s == 30 && found[1].until_s == 40);
    cr_expect(found[1].group == 0 && found[1].marks == BAR_THIN);
    ARRAY_FREE(reduced.bars);
}

Test(charts, cards_tallies_and_weeks_keep_odd_names_apart)
{
    struct card_cell cells[64] = {{1, true, true, HATCH_FALLING}};
    struct card card = {LONG_NAME, LONG_NAME, {cells, 64, 64}, .meters = {{1e6, {2e6}}, {8, {1}}}};
    struct cards_run machines = {LONG_NAME, (char *)LONG_NAME LONG_NAME,
                                 (struct card[]){card, card}};
    struct cards_chart cards = {
        {.title = "Nodes"}, {&machines, 1, 1}, 2, ODD_GROUPS, 3, {"CPUs", "GiB"}, "thin",
        {"a", "b", "c"}};
    struct tally_row rows[] = {{LONG_NAME, LONG_NAME, (double[]){1e12, 0}},
                               {"山田太郎", "محمد", (double[]){1e-4, 3}}};
    struct tally_chart tallies = {{.title = "Lost"},
                                  "GPU-hours",
                                  {(const char *[]){LONG_NAME, "b"}, 2, 2},
                                  (char *[]){(char *)LONG_NAME LONG_NAME, (char *)"none"},
                                  {{"By cause", NULL, {rows, 2, 2}}}};
    struct waits_run runs[] = {{LONG_NAME, {(struct wait_sample[]){{TIME_MAX, 167}}, 1, 1}, 0},
                               {.name = "empty"}};
    struct week_chart week = {{.title = "Week"}, true, "When", runs, 2};
    struct error err;

    expect_tidy_and_destroy(cards_draw(&cards, PICTURE_SVG, &err));
    expect_tidy_and_destroy(tallies_draw(&tallies, PICTURE_SVG, &err));
    expect_tidy_and_destroy(week_draw(&week, PICTURE_SVG, &err));
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;

    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part))
        count++;
    return count;
}

Test(charts, an_inline_picture_keeps_its_ids_to_itself)
{
    struct picture *picture = ramp_of_waits((const char *[]){"<script>"}, 1, 1, 1, 0);
    const char *svg = kept(picture_inline_svg(picture, "fig3"));

    cr_expect(strncmp(svg, "<svg", 4) == 0);
    cr_expect_gt(occurrences(svg, " id=\""), 10);
    cr_expect_eq(occurrences(svg, " id=\"fig3-"), occurrences(svg, " id=\""));
    cr_expect_eq(occurrences(svg, "#fig3-"), occurrences(svg, "#"));
    cr_expect_null(strstr(svg, "script"));
    picture_destroy(picture);
}

Test(charts, the_same_chart_gives_the_same_bytes)
{
    static const char *const openings[] = {"\x89PNG", "<?xml", "%PDF"};

    for (enum picture_format format = PICTURE_PNG; format <= PICTURE_PDF; format++) {
        struct picture *first = small_utilization(format);
        struct picture *second = small_utilization(format);

        cr_expect_arr_eq(first->bytes.items, openings[format], strlen(openings[format]));
        cr_assert_eq(first->bytes.count, second->bytes.count);
        cr_expect_arr_eq(first->bytes.items, second->bytes.items, first->bytes.count);
        cr_expect_null(memmem(first->bytes.items, first->bytes.count, "CreationDate", 12));
        picture_destroy(first);
        picture_destroy(second);
    }
}
