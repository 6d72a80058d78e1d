/* The part of an export that is the same for every scheduler. */
#include "policies/config/export.h"

#include "policies/config/export_draft.h"
#include "policies/config/import.h"
#include "policies/config/load.h"
#include "policies/config/site_copy.h"

const char *export_scheduler_title(enum scheduler_kind to)
{
    return to == SCHEDULER_OAR ? "OAR" : "Slurm";
}

/* Whether the setting bears on a schedule, given those that come before it in the table. */
static bool matters(const struct settings *settings, const char *key)
{
    enum order_kind order = settings->priority.order;

    if (is_any_of(key, ANY("priority.order", "backfill.depth", "equalizer.enabled")))
        return true;
    if (strcmp(key, "priority.formula") == 0)
        return order == ORDER_FORMULA;
    if (starts_with_any(key, ANY("priority.", "fairshare.", "billing.")))
        return order == ORDER_MULTIFACTOR;
    if (starts_with_any(key, ANY("karma.")))
        return order == ORDER_KARMA;
    if (starts_with_any(key, ANY("backfill.")))
        return settings->backfill.depth > 0;
    return !starts_with_any(key, ANY("equalizer.")) || settings->equalizer.enabled;
}

static bool is_same(const struct site *a, const struct site *b, const struct setting *setting)
{
    char texts[2][VALUE_TEXT_SIZE];

    return strcmp(setting_text(a, setting, texts[0]), setting_text(b, setting, texts[1])) == 0;
}

/* For a setting that the scheduler has no word for. */
static const char *fit_unspelt(struct draft *draft, const struct setting *setting)
{
    const char *title = export_scheduler_title(draft->export->to);
    char text[VALUE_TEXT_SIZE];

    if (!is_same(draft->site, draft->bare, setting))
        return draft_revert(draft, setting,
                            draft_text(draft, "%s has no such setting (%s)", title, setting->help));
    draft_note(draft, "%s is %s today, which no setting of %s's does: turn off whatever does it",
               setting->key, setting_text(draft->own, setting, text), title);
    return NULL;
}

static void fit_setting(struct draft *draft, const struct dialect *dialect,
                        const struct setting *setting)
{
    char texts[2][VALUE_TEXT_SIZE];
    const char *wanted = draft_text(draft, "%s", setting_text(draft->site, setting, texts[0]));
    bool is_spelt = draft->export->to == SCHEDULER_OAR ? setting->oar : setting->slurm;
    const char *why = is_spelt ? dialect->fit_setting(draft, setting) : fit_unspelt(draft, setting);

    if (why)
        draft_gap(draft, setting->key, wanted, setting_text(draft->site, setting, texts[1]), why);
}

static void keep_own_billing(struct draft *draft)
{
    ARRAY_EACH (partition, draft->site->partitions) {
        const struct partition *own = draft_own_partition(draft, partition);

        partition->has_billing = own && own->has_billing;
        if (own)
            partition->billing = own->billing;
    }
}

static void fit_settings(struct draft *draft, const struct dialect *dialect)
{
    const char *idle = NULL;

    for (const struct setting *each = settings_table; each->key; each++) {
        if (!setting_is_policy(each))
            continue;

        bool differs = !setting_is_by_type(each) && !is_same(draft->site, draft->own, each);

        if (!matters(&draft->site->settings, each->key)) {
            setting_copy(draft->site, draft->own, each);
            if (differs)
                idle = idle ? draft_text(draft, "%s, %s", idle, each->key) : each->key;
        } else if (differs) {
            fit_setting(draft, dialect, each);
        }
    }
    if (!matters(&draft->site->settings, "billing."))
        keep_own_billing(draft);
    if (idle)
        draft_note(draft, "left as they are, since they would do nothing: %s", idle);
}

static bool has_boost(const struct site *own, const struct site *site, const struct boost *boost)
{
    uint32_t user = boost->user == ID_NONE
                        ? ID_NONE
                        : intern_find_text(&own->users, intern_text(&site->users, boost->user));

    ARRAY_EACH (each, own->boosts) {
        if (each->user == user && each->job_number == boost->job_number &&
            each->points == boost->points && each->during.from == boost->during.from &&
            each->during.until == boost->during.until)
            return true;
    }
    return false;
}

static void fit_boosts(struct draft *draft)
{
    struct site *site = draft->site;
    size_t wanted = site->boosts.count;

    for (size_t i = wanted; i-- > 0;) {
        if (!has_boost(draft->own, site, &site->boosts.items[i]))
            ARRAY_REMOVE(site->boosts, i);
    }
    if (site->boosts.count < wanted)
        draft_gap(draft, "boosts", draft_text(draft, "%zu", wanted),
                  draft_text(draft, "%zu", site->boosts.count),
                  draft_text(draft, "%s's configuration holds no priority points for a time",
                             export_scheduler_title(draft->export->to)));
}

struct export *export_create(const struct site *own, const struct site *wanted,
                             enum scheduler_kind to)
{
    INVARIANT(to == SCHEDULER_SLURM || to == SCHEDULER_OAR);

    const struct dialect *dialect = to == SCHEDULER_OAR ? &dialect_oar : &dialect_slurm;
    struct site *bare = site_create_for("", to);
    struct export *export = xcalloc(1, sizeof *export);
    struct draft draft = {.export = export,
                          .own = own->scheduler == to ? own : bare,
                          .is_fresh = own->scheduler != to,
                          .bare = bare,
                          .site = site_copy(wanted)};
    struct spelling before = {0};
    struct spelling after = {0};

    export->to = to;
    export->site = draft.site;
    if (draft.is_fresh)
        draft_note(&draft,
                   "the site does not run %s, so these are the changes to a fresh one that "
                   "has the same nodes",
                   export_scheduler_title(to));
    fit_settings(&draft, dialect);
    dialect->fit_rest(&draft);
    draft_fit_limits(&draft, dialect);
    fit_boosts(&draft);
    dialect->spell(&draft, draft.own, &before);
    dialect->spell(&draft, draft.site, &after);
    dialect->write(&draft, &before, &after);
    spelling_clear(&before);
    spelling_clear(&after);
    site_destroy(bare);
    return export;
}

void export_destroy(struct export *export)
{
    if (!export)
        return;
    free(export->lines.items);
    free(export->commands.items);
    free(export->notes.items);
    free(export->gaps.items);
    site_destroy(export->site);
    intern_clear(&export->strings);
    free(export);
}
