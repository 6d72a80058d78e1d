#include "cli/export_print.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/table.h"
#include "policies/config/settings_table.h"

static const char *const variant_names[] = {"own", "wanted", "exported"};

PRINTF_LIKE(1) static void print_line(const char *format, ...)
{
    va_list values;

    va_start(values, format);

    char *text = xvasprintf(format, values);
    char *printable = text_printable(text);

    va_end(values);
    puts(printable);
    free(printable);
    free(text);
}

static void print_lines(const struct export *export)
{
    bool has_partitions = false;

    ARRAY_EACH (line, export->lines) {
        if (line == export->lines.items || strcmp(line[-1].file, line->file) != 0)
            printf("\nIn %s:\n", line->file);
        if (line->was)
            print_line("  %s  # was %s", line->text, line->was);
        else
            print_line("  %s", line->text);
        has_partitions |= line->partition && line->value;
    }
    if (has_partitions)
        puts("  # \"...\" stands for the rest of that partition's line.");
}

static void print_texts(const char *heading, const char *mark, const text_list *texts)
{
    if (texts->count)
        printf("\n%s:\n", heading);
    ARRAY_EACH (text, *texts)
        print_line("  %s%s", mark, *text);
}

static void print_gaps(const struct export *export)
{
    const char *title = export_scheduler_title(export->to);

    if (export->gaps.count)
        printf("\nWhat %s cannot express:\n", title);
    else
        printf("\n%s can express all of this policy.\n", title);
    ARRAY_EACH (gap, export->gaps) {
        print_line("  %s: wanted %s, gets %s", gap->key, gap->wanted, gap->gets);
        print_line("      %s", gap->why);
    }
}

static void add_duration(struct table *table, const char *sign, double seconds)
{
    char text[TIME_TEXT_SIZE];

    if (isnan(seconds))
        table_add(table, "-");
    else
        table_add(table, "%s%s", sign, duration_format_short(fabs(seconds), text));
}

static void add_number(struct table *table, double value)
{
    char text[NUMBER_TEXT_SIZE];

    table_add(table, "%s", isnan(value) ? "-" : text_grouped(value, 1, text));
}

static void print_verdict(const struct export_gain *gain)
{
    const struct variant_figures *exported = &gain->of[VARIANT_EXPORTED];

    if (isnan(gain->surviving_share))
        puts("The wanted policy has no clear gain in mean wait, so there is none to keep.");
    else if (gain->surviving_share <= 0)
        puts("None of the gain in mean wait survives the export.");
    else
        printf("%.0f%% of the gain in mean wait survives the export.\n",
               100 * gain->surviving_share);
    if (gain->surviving_share > 0 && exported->verdict == VERDICT_UNCLEAR)
        puts("What survives is no clear gain.");
    if (exported->verdict == VERDICT_WORSE)
        puts("The exported policy has a clearly longer mean wait than the site's own.");
    if (exported->unstarted - gain->of[VARIANT_OWN].unstarted >= 1)
        puts("It starts fewer jobs than the site's own, and the mean is over those that start.");
}

static void print_gain(const struct export_gain *gain)
{
    struct table table = {.alignment = "lrrrrr", .indent = 2};

    printf("\nSimulated, in %zu paired replicas:\n", gain->replicas);
    table_add_all(&table, "policy", "mean wait", "gain", "noise", "jobs not started",
                  "GPU-hours lost", NULL);
    for (enum export_variant variant = 0; variant < VARIANT_COUNT; variant++) {
        const struct variant_figures *figures = &gain->of[variant];

        table_add(&table, "%s", variant_names[variant]);
        add_duration(&table, "", figures->wait_s);
        add_duration(&table, figures->gain_s < 0 ? "-" : "",
                     variant == VARIANT_OWN ? NAN : figures->gain_s);
        add_duration(&table, "", variant == VARIANT_OWN ? NAN : figures->gain_noise_s);
        add_number(&table, figures->unstarted);
        add_number(&table, figures->lost_gpu_hours);
    }
    table_flush(&table);
    table_clear(&table);
    putchar('\n');
    print_verdict(gain);
}

void export_print_table(const struct export *export, const struct export_gain *gain)
{
    const char *title = export_scheduler_title(export->to);

    if (export->lines.count || export->commands.count)
        printf("Changes to %s's configuration. Nothing has been applied.\n", title);
    else
        printf("Nothing changes in %s's configuration.\n", title);
    print_lines(export);
    print_texts("Commands", "", &export->commands);
    print_texts("Notes", "- ", &export->notes);
    print_gaps(export);
    if (gain)
        print_gain(gain);
}

/* Prints `before`, which ends in a member's name, and the text or null. */
static void put_text(const char *before, const char *text)
{
    char *json = text ? text_json(text) : xstrdup("null");

    printf("%s%s", before, json);
    free(json);
}

static void put_number(const char *before, double value)
{
    char text[NUMBER_TEXT_SIZE];

    printf("%s%s", before, isfinite(value) ? text_exact(value, text) : "null");
}

static void put_texts(const char *name, const text_list *texts)
{
    printf(",\n  \"%s\": [", name);
    ARRAY_EACH (text, *texts)
        put_text(text == texts->items ? "\n    " : ",\n    ", *text);
    putchar(']');
}

static void put_gain(const struct export_gain *gain)
{
    printf(",\n  \"simulation\": {\"replicas\": %zu", gain->replicas);
    put_number(", \"surviving_share\": ", gain->surviving_share);
    for (enum export_variant variant = 0; variant < VARIANT_COUNT; variant++) {
        const struct variant_figures *figures = &gain->of[variant];

        printf(",\n    \"%s\": ", variant_names[variant]);
        put_number("{\"wait_mean_s\": ", figures->wait_s);
        put_number(", \"gain_s\": ", figures->gain_s);
        put_number(", \"gain_noise_s\": ", figures->gain_noise_s);
        put_number(", \"jobs_not_started\": ", figures->unstarted);
        put_number(", \"lost_gpu_hours\": ", figures->lost_gpu_hours);
        putchar('}');
    }
    putchar('}');
}

void export_print_json(const struct export *export, const struct export_gain *gain)
{
    put_text("{\n  \"to\": ", scheduler_names[export->to]);
    printf(",\n  \"lines\": [");
    ARRAY_EACH (line, export->lines) {
        printf("%s\n    ", line == export->lines.items ? "" : ",");
        put_text("{\"file\": ", line->file);
        put_text(", \"partition\": ", line->partition);
        put_text(", \"key\": ", line->key);
        put_text(", \"value\": ", line->value);
        put_text(", \"was\": ", line->was);
        put_text(", \"text\": ", line->text);
        putchar('}');
    }
    putchar(']');
    put_texts("commands", &export->commands);
    put_texts("notes", &export->notes);
    printf(",\n  \"cannot_express\": [");
    ARRAY_EACH (gap, export->gaps) {
        printf("%s\n    ", gap == export->gaps.items ? "" : ",");
        put_text("{\"key\": ", gap->key);
        put_text(", \"wanted\": ", gap->wanted);
        put_text(", \"gets\": ", gap->gets);
        put_text(", \"why\": ", gap->why);
        putchar('}');
    }
    putchar(']');
    if (gain)
        put_gain(gain);
    puts("\n}");
}
