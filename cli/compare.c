/* evenq compare: policies, settings or inventories side by side. */
#include "cli/compare.h"

#include "cli/compare_table.h"
#include "cli/json_print.h"
#include "cli/table.h"
#include "sim/replicas.h"
#include "sim/testbed/finding.h"
#include "sim/testbed/mechanics.h"

#define VARIANTS_MAX 64

enum status compared_load(const struct options *options, struct compared *compared,
                          struct notes *notes, struct error *err)
{
    static const struct study_rules rules = {REPLICAS_DEFAULT, VARIANTS_MAX,
                                             .needs_baseline = true};
    struct study *study = &compared->study;

    *compared = (struct compared){0};

    enum status status = study_load(options, &rules, study, notes, err);

    for (size_t i = 0; status == STATUS_DONE && i < study_point_count(study); i++) {
        struct point point = study_point(study, i);

        ARRAY_EXTEND(compared->variants, i + 1);
        if (!variant_init(&compared->variants.items[i], study, &point, TIME_NEVER, err))
            status = STATUS_FAILED;
        point_clear(&point);
    }
    return status == STATUS_DONE && !study_load_own(options, study, &compared->own, err)
               ? STATUS_FAILED
               : status;
}

enum status compared_load_several(const struct options *options, struct compared *compared,
                                  struct notes *notes, struct error *err)
{
    enum status status = compared_load(options, compared, notes, err);

    if (status != STATUS_DONE || compared->variants.count > 1)
        return status;
    error_set(err, "there is nothing to compare with");
    error_hint(err, "add --policy fairshare, or --vary KEY=A,B");
    return STATUS_USAGE;
}

void compared_run(struct compared *compared, const struct onlooker *onlooker, struct notes *notes)
{
    const struct study *study = &compared->study;
    struct scoring scoring = scoring_of_study(study);

    scoring.users = intern_count(&study->workload->users);
    compared->comparison = comparison_run(study, &scoring, compared->variants.items,
                                          compared->variants.count, onlooker, notes);
}

void compared_find_lacks(struct compared *compared)
{
    if (compared->own)
        mechanics_check(compared->comparison, compared->own);
}

void compared_clear(struct compared *compared)
{
    comparison_destroy(compared->comparison);
    ARRAY_EACH (variant, compared->variants)
        variant_clear(variant);
    free(compared->variants.items);
    site_destroy(compared->own);
    study_clear(&compared->study);
}

/* Takes over `text`. */
static void print_words(char *text)
{
    print_paragraph("", text);
    free(text);
}

static void print_comparison(const struct comparison *comparison)
{
    if (comparison->variant_count > 2) {
        compare_table_print_overview(comparison);
        putchar('\n');
    }
    for (size_t variant = 1; variant < comparison->variant_count; variant++) {
        print_words(finding_of(comparison, variant));
        putchar('\n');
        compare_table_print(comparison, variant);
        putchar('\n');
    }
    print_words(finding_method(comparison));
}

static enum status run_compare(const struct options *options, struct notes *notes,
                               struct error *err)
{
    struct compared compared;
    enum status status = compared_load_several(options, &compared, notes, err);

    if (status == STATUS_DONE) {
        compared_run(&compared, NULL, notes);
        compared_find_lacks(&compared);
        print_notes(notes);
        if (options->json)
            print_json(comparison_to_json(compared.comparison));
        else
            print_comparison(compared.comparison);
    }
    compared_clear(&compared);
    return status;
}

const struct command command_compare = {
    .name = "compare",
    .operands = "[TRACE...]",
    .summary = "set policies, settings or inventories side by side, and say who gains and loses",
    .details =
        "There is a variant for each --site, --policy and value of --vary. The first is the\n"
        "baseline; a lone --policy is set against the site's own. --set changes them "
        "all.\n" STUDY_KEYS_HELP,
    .example = "evenq compare sacct.txt --site site/ --policy site --policy fairshare",
    .shared = STUDY_SHARED_FLAGS,
    .flags = (const struct flag[]){COMPARE_FLAGS, {0}},
    .run = run_compare,
};
