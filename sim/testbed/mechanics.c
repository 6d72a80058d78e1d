#include "sim/testbed/mechanics.h"

#include "policies/config/export.h"

static bool has_gap(const struct export *export, const struct export_gap *gap)
{
    ARRAY_EACH (other, export->gaps) {
        if (strcmp(other->key, gap->key) == 0 && strcmp(other->wanted, gap->wanted) == 0)
            return true;
    }
    return false;
}

static bool gains(const struct comparison *comparison, size_t variant)
{
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (comparison_at(comparison, variant, metric)->verdict == VERDICT_BETTER)
            return true;
    }
    return false;
}

/* Lists what the variant needs beyond the baseline. Returns its export, or NULL if that is nothing.
 */
static struct export *find_lacks(struct comparison *comparison, size_t index,
                                 const struct site *own, const struct export *baseline)
{
    struct export *export = export_create(own, comparison->variants[index].site, own->scheduler);
    struct unsupported *lack = &comparison->lacks[index];

    ARRAY_EACH (gap, export->gaps) {
        if (!has_gap(baseline, gap))
            intern_add_text(&lack->keys, gap->key);
    }
    if (intern_count(&lack->keys) == 0) {
        export_destroy(export);
        return NULL;
    }
    lack->scheduler = export_scheduler_title(own->scheduler);
    return export;
}

/* `exports` is by variant, with NULL for those that are not run again. */
static void judge_exports(struct comparison *comparison, struct export *const *exports)
{
    ARRAY(struct variant) exported = {0};

    for (size_t index = 0; index < comparison->variant_count; index++) {
        if (!exports[index])
            continue;
        ARRAY_PUSH(exported, comparison->variants[index]);
        /* Without a gap the scheduler runs the policy as it is, and its scores hold. */
        if (exports[index]->gaps.count)
            ARRAY_LAST(exported).site = exports[index]->site;
    }
    if (exported.count > 1) {
        struct comparison *again = comparison_follow_up(comparison, exported.items, exported.count);

        for (size_t index = 1, place = 1; index < comparison->variant_count; index++) {
            if (exports[index])
                comparison->lacks[index].wait = *comparison_at(again, place++, METRIC_WAIT_MEAN);
        }
        comparison_destroy(again);
    }
    ARRAY_FREE(exported);
}

void mechanics_check(struct comparison *comparison, const struct site *own)
{
    if (own->scheduler == SCHEDULER_NATIVE)
        return;

    struct export **exports = xcalloc(comparison->variant_count, sizeof(struct export *));

    exports[0] = export_create(own, comparison->variants[0].site, own->scheduler);
    for (size_t index = 1; index < comparison->variant_count; index++) {
        if (gains(comparison, index))
            exports[index] = find_lacks(comparison, index, own, exports[0]);
    }
    judge_exports(comparison, exports);
    for (size_t index = 0; index < comparison->variant_count; index++)
        export_destroy(exports[index]);
    free((void *)exports);
}
