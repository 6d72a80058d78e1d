#include "sim/inert.h"

#include "policies/formula.h"

#include "base/suggest.h"
#include "sim/binding.h"

static void check_user(const struct site *site, const struct workload *workload, uint32_t user,
                       const char *where, struct notes *notes)
{
    struct suggestion suggestion = {.typed = intern_text(&site->users, user)};

    if (intern_find_text(&workload->users, suggestion.typed) != ID_NONE ||
        (site->conditions.pains.service_account && strcmp(suggestion.typed, SERVICE_USER) == 0))
        return;
    for (uint32_t id = 0; id < intern_count(&workload->users); id++)
        suggestion_offer(&suggestion, intern_text(&workload->users, id));
    if (suggestion.nearest)
        notes_add_as(notes, NOTE_TRAP, "%s names user %s, who has no job here; did you mean %s?",
                     where, suggestion.typed, suggestion.nearest);
    else
        notes_add_as(notes, NOTE_TRAP, "%s names user %s, who has no job here", where,
                     suggestion.typed);
}

static void check_job(const struct workload *workload, uint32_t number, const char *where,
                      struct notes *notes)
{
    int64_t nearest = -1;

    ARRAY_EACH (job, workload->jobs) {
        if (job->number == number)
            return;
        if (job->number != ID_NONE &&
            (nearest < 0 || llabs((int64_t)job->number - number) < llabs(nearest - number)))
            nearest = job->number;
    }
    if (nearest < 0)
        notes_add_as(notes, NOTE_TRAP, "%s names job %u, but no job here has a number", where,
                     number);
    else
        notes_add_as(notes, NOTE_TRAP, "%s names job %u, which is not here; the nearest is %u",
                     where, number, (uint32_t)nearest);
}

static void note_strangers(const struct site *site, const struct workload *workload,
                           struct notes *notes)
{
    ARRAY_EACH (limit, site->limits) {
        char *where = xasprintf("an exemption from limits.%s", limit->name);

        /* An account's limit that is read from Slurm exempts the members who have their own. */
        ARRAY_EACH (user, limit->exempt_users) {
            if (limit->association == ID_NONE ||
                site_find_association(site, *user, ID_NONE) == ID_NONE)
                check_user(site, workload, *user, where, notes);
        }
        ARRAY_EACH (number, limit->exempt_jobs)
            check_job(workload, *number, where, notes);
        free(where);
    }
    ARRAY_EACH (boost, site->boosts) {
        if (boost->user != ID_NONE)
            check_user(site, workload, boost->user, "a boost", notes);
        if (boost->job_number != ID_NONE)
            check_job(workload, boost->job_number, "a boost", notes);
    }
}

static void note_preempts(const struct site *site, struct notes *notes)
{
    if (site->settings.preempt.by == PREEMPT_BY_QOS)
        return;
    ARRAY_EACH (qos, site->qos) {
        if (qos->preempts.count == 0)
            continue;
        notes_add_as(notes, NOTE_TRAP,
                     "QOS %s has a preempts list, but such lists count only with preempt.by=qos",
                     qos->name);
        return;
    }
}

static bool has_weights(const struct settings *settings)
{
    const struct tres_weights *tres = &settings->priority.tres;
    bool any = settings->priority.age_weight != 0 || settings->priority.fairshare_weight != 0 ||
               settings->priority.size_weight != 0 || settings->priority.partition_weight != 0 ||
               settings->priority.qos_weight != 0 || settings->priority.association_weight != 0 ||
               tres->cpu != 0 || tres->mem_gib != 0 || tres->node != 0 || tres->gpu != 0;

    for (uint32_t type = 0; type < GPU_TYPES_MAX; type++)
        any |= (tres->typed & bit(type)) && tres->by_type[type] != 0;
    return any;
}

static bool tells_users_apart(const struct site *site)
{
    const struct settings *settings = &site->settings;
    bool any = settings->priority.order != ORDER_FIFO || settings->equalizer.enabled ||
               settings->backfill.max_user_jobs != COUNT_ALL;

    ARRAY_EACH (limit, site->limits)
        any |= limit->max != COUNT_ALL &&
               (limit->per == PER_USER || limit->per == PER_ACCOUNT || limit->user != ID_NONE ||
                limit->association != ID_NONE || limit->exempt_users.count > 0 ||
                limit->mode == LIMIT_CONTENDED);
    ARRAY_EACH (boost, site->boosts)
        any |= boost->user != ID_NONE;
    return any;
}

void inert_note(const struct site *site, const struct workload *workload, struct notes *notes)
{
    if (!notes)
        return;
    note_strangers(site, workload, notes);
    note_preempts(site, notes);
    if (site->settings.priority.order == ORDER_MULTIFACTOR && !has_weights(&site->settings))
        notes_add_as(notes, NOTE_TRAP,
                     "priority.order is multifactor, but every weight is 0, so jobs go by arrival; "
                     "set one, such as priority.fairshare_weight");
    if (site->settings.priority.order == ORDER_FORMULA && !site->settings.formula.step_count)
        notes_add_as(notes, NOTE_TRAP,
                     "priority.order is formula, but there is none, so jobs go by arrival; set "
                     "priority.formula");
    if (site->conditions.pains.service_account && !tells_users_apart(site))
        notes_add_as(notes, NOTE_TRAP,
                     "pains.service_account has nothing to act on: jobs go by arrival, and no "
                     "limit is per user; try --policy fairshare or limits.user_gpus");
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

void inert_note_assignment(const struct site *site, const char *assignment, struct notes *notes)
{
    const char *start = assignment + strspn(assignment, " \t");
    char *key = xstrndup(start, strcspn(start, "= \t"));
    bool is_fairshare = starts_with(key, "fairshare.");
    bool is_weight = starts_with(key, "priority.tres.") ||
                     (starts_with(key, "priority.") && strstr(key, "_weight"));

    if (is_fairshare && site->settings.priority.order == ORDER_FORMULA) {
        if (!formula_needs_usage(&site->settings.formula))
            notes_add_as(
                notes, NOTE_TRAP,
                "changing %s does nothing, since the formula uses neither fairshare nor usage",
                key);
    } else if ((is_fairshare || is_weight) && site->settings.priority.order != ORDER_MULTIFACTOR) {
        notes_add_as(
            notes, NOTE_TRAP,
            "changing %s does nothing unless priority.order is multifactor; set that too, or "
            "use --policy fairshare",
            key);
    } else if (is_fairshare && site->settings.priority.fairshare_weight == 0) {
        notes_add_as(notes, NOTE_TRAP,
                     "changing %s does nothing while priority.fairshare_weight is 0", key);
    }
    free(key);
}
