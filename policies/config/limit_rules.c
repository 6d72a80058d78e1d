#include "policies/config/limit_rules.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/sizes.h"
#include "base/suggest.h"
#include "base/textfile.h"
#include "policies/config/site_names.h"

enum field {
    FIELD_MEASURE,
    FIELD_PER,
    FIELD_MAX,
    FIELD_MODE,
    FIELD_GPU_TYPE,
    FIELD_UNTYPED_EVADES,
    FIELD_JOBS,
    FIELD_ACCOUNT,
    FIELD_USER,
    FIELD_QOS,
    FIELD_PARTITION,
    FIELD_EXEMPT_USERS,
    FIELD_EXEMPT_JOBS,
    FIELD_EXEMPT_TIMES,
    FIELD_COUNT,
};

const char *const limit_field_names[] = {
    "measure",        "per",          "max",         "mode",         "gpu_type",
    "untyped_evades", "jobs",         "account",     "user",         "qos",
    "partition",      "exempt_users", "exempt_jobs", "exempt_times", NULL};

const char *const limit_per_names[] = {"job", "user", "account", "qos", "all", NULL};
const char *const limit_measure_names[] = {"jobs", "gpus",     "cpus",     "mem", "nodes",
                                           "time", "gpu_time", "cpu_time", NULL};
static const char *const mode_names[] = {"hold",      "advise", "reject", "demote",
                                         "contended", "kill",   NULL};
static const char *const jobs_names[] = {"regular", "besteffort", "interactive", "all", NULL};

struct limit limit_draft(enum limit_per per, enum limit_measure measure)
{
    /* Waiting would not help a job that is too big by itself. */
    return (struct limit){.per = per,
                          .measure = measure,
                          .max = COUNT_ALL,
                          .mode = per == PER_JOB ? LIMIT_REJECT : LIMIT_HOLD,
                          .gpu_type = ID_NONE,
                          .user = ID_NONE,
                          .association = ID_NONE,
                          .qos = ID_NONE,
                          .partition = ID_NONE};
}

/* Fills `rule` with what the name implies, but for a GPU type. False if it implies nothing. */
static bool draft_from_name(const char *name, struct limit *rule)
{
    size_t length = strcspn(name, ".@");

    for (int per = 0; limit_per_names[per]; per++) {
        for (int measure = 0; limit_measure_names[measure]; measure++) {
            char kind[32];

            if ((size_t)sprintf(kind, "%s_%s", limit_per_names[per],
                                limit_measure_names[measure]) == length &&
                strncmp(kind, name, length) == 0) {
                *rule = limit_draft((enum limit_per)per, (enum limit_measure)measure);
                return true;
            }
        }
    }
    *rule = limit_draft(PER_USER, MEASURE_JOBS);
    return false;
}

/* Reads the TYPE of a name that has one. */
static bool type_from_name(const struct site *site, const char *name, struct limit *rule,
                           struct error *err)
{
    const char *dot = strchr(name, '.');

    if (!dot)
        return true;

    char *type = xstrndup(dot + 1, strcspn(dot + 1, "@"));
    bool takes_type = rule->measure == MEASURE_GPUS || rule->measure == MEASURE_GPU_TIME_S;
    bool ok = takes_type && site_lookup(site, NAMED_GPU_TYPE, type, &rule->gpu_type, err);
    struct suggestion field = {.typed = type};

    for (size_t i = 0; limit_field_names[i]; i++)
        suggestion_offer(&field, limit_field_names[i]);
    if (!ok && (!takes_type || field.nearest)) {
        error_set(err, "a limit has no field \"%s\"", type);
        value_hint_words(type, limit_field_names, err);
    }
    free(type);
    return ok;
}

static bool fail_unknown(const struct site *site, const char *name, struct error *err)
{
    struct intern names = {0};
    struct suggestion suggestion = {.typed = name};

    ARRAY_EACH (limit, site->limits)
        suggestion_offer(&suggestion, limit->name);
    suggestion_offer(&suggestion, "check_period");
    for (size_t per = 0; limit_per_names[per]; per++) {
        for (size_t measure = 0; limit_measure_names[measure]; measure++) {
            char kind[32];

            sprintf(kind, "%s_%s", limit_per_names[per], limit_measure_names[measure]);
            suggestion_offer(&suggestion, intern_keep(&names, kind));
        }
    }
    error_set(err, "the site has no such limit, and the name does not say what it counts");
    suggestion_hint(&suggestion,
                    "name it like user_gpus, job_time or account_cpus, or give its measure first",
                    err);
    intern_clear(&names);
    return false;
}

static bool is_time(enum limit_measure measure)
{
    return measure >= MEASURE_TIME_S;
}

static bool parse_max(struct limit *limit, const char *text, struct error *err)
{
    if (is_time(limit->measure))
        return duration_parse(text, &limit->max, err);
    if (limit->measure == MEASURE_MEM_MIB)
        return size_parse_mib(text, &limit->max, err);
    return integer_parse(text, 0, SETTING_NUMBER_MAX, &limit->max, err);
}

static bool parse_range(char *text, struct time_range *range, struct error *err)
{
    char *dots = strstr(text, "..");

    if (!dots) {
        error_set(err, "\"%s\" is not a range of time", text);
        error_hint(err, "write FROM..UNTIL, such as 2025-05-01..2025-05-16");
        return false;
    }
    *dots = '\0';
    return value_parse_instant(textfile_trim(text), &range->from, err) &&
           value_parse_instant(textfile_trim(dots + 2), &range->until, err) &&
           (range->from < range->until || FAIL(err, "the range does not end after it begins"));
}

static bool add_exemption(struct site *site, struct limit *limit, enum field field, char *text,
                          struct error *err)
{
    struct time_range range;
    int64_t number;

    if (field == FIELD_EXEMPT_USERS) {
        ARRAY_PUSH(limit->exempt_users, intern_add_text(&site->users, text));
    } else if (field == FIELD_EXEMPT_JOBS) {
        if (!integer_parse(text, 0, ID_NONE - 1, &number, err))
            return false;
        ARRAY_PUSH(limit->exempt_jobs, (uint32_t)number);
    } else {
        if (!parse_range(text, &range, err))
            return false;
        ARRAY_PUSH(limit->exempt_times, range);
    }
    return true;
}

static bool parse_exemptions(struct site *site, struct limit *limit, enum field field,
                             const char *text, struct error *err)
{
    char *copy = xstrdup(text);
    bool ok = true;

    if (field == FIELD_EXEMPT_USERS)
        limit->exempt_users.count = 0;
    else if (field == FIELD_EXEMPT_JOBS)
        limit->exempt_jobs.count = 0;
    else
        limit->exempt_times.count = 0;
    for (char *rest = copy; ok && rest;) {
        char *item = textfile_trim(strsep(&rest, ","));

        ok = !*item || add_exemption(site, limit, field, item, err);
    }
    free(copy);
    return ok;
}

/* An empty value opens the filter. */
static bool parse_filter(const struct site *site, enum named_kind kind, const char *text,
                         uint32_t *filter, struct error *err)
{
    *filter = ID_NONE;
    return !*text || site_lookup(site, kind, text, filter, err);
}

/* "ACCOUNT", or "ACCOUNT/USER" for one user's association. */
static bool parse_association(struct site *site, const char *text, uint32_t *association,
                              struct error *err)
{
    char *account = xstrdup(text);
    char *slash = site_find_account(site, text) == ID_NONE ? strrchr(account, '/') : NULL;

    if (slash)
        *slash = '\0';

    bool ok = parse_filter(site, NAMED_ACCOUNT, account, association, err);

    if (ok && slash) {
        uint32_t user = intern_find_text(&site->users, slash + 1);

        *association = site_find_association(site, user, *association);
        ok = *association != ID_NONE || FAIL(err, "%s has no user %s", account, slash + 1);
    }
    free(account);
    return ok;
}

static bool parse_field(struct site *site, struct limit *limit, enum field field, const char *text,
                        struct error *err)
{
    switch (field) {
    case FIELD_MEASURE:
        return value_parse_choice(text, limit_measure_names, (int *)&limit->measure, err);
    case FIELD_PER:
        return value_parse_choice(text, limit_per_names, (int *)&limit->per, err);
    case FIELD_MAX:
        return parse_max(limit, text, err);
    case FIELD_MODE:
        return value_parse_choice(text, mode_names, (int *)&limit->mode, err);
    case FIELD_GPU_TYPE:
        return parse_filter(site, NAMED_GPU_TYPE, text, &limit->gpu_type, err);
    case FIELD_UNTYPED_EVADES:
        return value_parse_bool(text, &limit->untyped_evades, err);
    case FIELD_JOBS:
        return value_parse_choice(text, jobs_names, (int *)&limit->jobs, err);
    case FIELD_ACCOUNT:
        return parse_association(site, text, &limit->association, err);
    case FIELD_USER:
        limit->user = *text ? intern_add_text(&site->users, text) : ID_NONE;
        return true;
    case FIELD_QOS:
        return parse_filter(site, NAMED_QOS, text, &limit->qos, err);
    case FIELD_PARTITION:
        return parse_filter(site, NAMED_PARTITION, text, &limit->partition, err);
    default:
        return parse_exemptions(site, limit, field, text, err);
    }
}

uint32_t limit_add(struct site *site, const struct limit *rule, const char *name)
{
    ARRAY_PUSH(site->limits, *rule);
    ARRAY_LAST(site->limits).name = intern_keep(&site->strings, name);
    return (uint32_t)site->limits.count - 1;
}

static bool assign_field(struct site *site, const char *name, enum field field, const char *value,
                         struct error *err)
{
    uint32_t index = site_find_limit(site, name);

    if (index == ID_NONE) {
        struct limit rule;
        bool is_implied = draft_from_name(name, &rule);

        if (!type_from_name(site, name, &rule, err))
            return false;
        if (!is_implied && (field != FIELD_MEASURE || !*name))
            return fail_unknown(site, name, err);
        if (field > FIELD_MAX) {
            error_set(err, "the site has no limit %s yet", name);
            error_hint(err, "give its bound first: limits.%s=VALUE", name);
            return false;
        }
        index = limit_add(site, &rule, name);
    }
    if (field == FIELD_MAX && value_is_unlimited(value)) {
        site_remove_limit(site, index);
        return true;
    }
    return parse_field(site, &site->limits.items[index], field, value, err);
}

bool limit_assign(struct site *site, const char *key, const char *value, struct error *err)
{
    char *name = xstrdup(key);
    char *dot = strrchr(name, '.');
    enum field field = FIELD_MAX;

    for (int i = 0; dot && i < FIELD_COUNT; i++) {
        if (strcmp(dot + 1, limit_field_names[i]) == 0) {
            field = (enum field)i;
            *dot = '\0';
        }
    }

    bool ok = assign_field(site, name, field, value, err);

    if (!ok)
        error_locate(err, "limits.%s", key);
    free(name);
    return ok;
}

static void write_max(FILE *out, const struct limit *limit)
{
    char text[VALUE_TEXT_SIZE];

    if (is_time(limit->measure))
        fputs(duration_format(limit->max, text), out);
    else if (limit->measure == MEASURE_MEM_MIB)
        fputs(value_format_size(limit->max, text), out);
    else
        fprintf(out, "%" PRId64, limit->max);
}

static void write_association(FILE *out, const struct site *site, uint32_t index)
{
    const struct association *association = &site->associations.items[index];

    if (association->user != ID_NONE)
        fprintf(out, "%s/", site->associations.items[association->parent].name);
    fputs(association->name, out);
}

static void write_exemptions(FILE *out, const struct site *site, const struct limit *limit,
                             enum field field)
{
    char from[VALUE_TEXT_SIZE];
    char until[VALUE_TEXT_SIZE];

    if (field == FIELD_EXEMPT_USERS) {
        ARRAY_EACH (user, limit->exempt_users)
            fprintf(out, "%s%s", ftell(out) ? "," : "", intern_text(&site->users, *user));
    } else if (field == FIELD_EXEMPT_JOBS) {
        ARRAY_EACH (job, limit->exempt_jobs)
            fprintf(out, "%s%u", ftell(out) ? "," : "", *job);
    } else {
        ARRAY_EACH (range, limit->exempt_times)
            fprintf(out, "%s%s..%s", ftell(out) ? "," : "", value_format_instant(range->from, from),
                    value_format_instant(range->until, until));
    }
}

/* The value of a field that is one word or name; "" for an open filter. */
static const char *field_word(const struct site *site, const struct limit *limit, enum field field)
{
    switch (field) {
    case FIELD_MEASURE:
        return limit_measure_names[limit->measure];
    case FIELD_PER:
        return limit_per_names[limit->per];
    case FIELD_MODE:
        return mode_names[limit->mode];
    case FIELD_GPU_TYPE:
        return limit->gpu_type == ID_NONE ? "" : site->gpu_types.items[limit->gpu_type].name;
    case FIELD_UNTYPED_EVADES:
        return limit->untyped_evades ? "true" : "false";
    case FIELD_JOBS:
        return jobs_names[limit->jobs];
    case FIELD_USER:
        return limit->user == ID_NONE ? "" : intern_text(&site->users, limit->user);
    case FIELD_QOS:
        return limit->qos == ID_NONE ? "" : site->qos.items[limit->qos].name;
    case FIELD_PARTITION:
        return limit->partition == ID_NONE ? "" : site->partitions.items[limit->partition].name;
    default:
        return "";
    }
}

static char *format_field(const struct site *site, const struct limit *limit, enum field field)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    INVARIANT(out);
    if (field == FIELD_MAX && limit->max != COUNT_ALL)
        write_max(out, limit);
    else if (field == FIELD_ACCOUNT && limit->association != ID_NONE)
        write_association(out, site, limit->association);
    else if (field >= FIELD_EXEMPT_USERS)
        write_exemptions(out, site, limit, field);
    else
        fputs(field_word(site, limit, field), out);
    fclose(out);
    return text;
}

void limit_each_field(const struct site *site, const struct limit *limit, setting_visitor *visit,
                      void *context)
{
    struct limit implied;
    struct error ignored;
    bool says_kind = draft_from_name(limit->name, &implied);

    type_from_name(site, limit->name, &implied, &ignored);
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        char *value = format_field(site, limit, field);
        char *usual = format_field(site, &implied, field);

        if (strcmp(value, usual) != 0 || (field < FIELD_MAX && !says_kind))
            visit(context, limit_field_names[field], value);
        free(value);
        free(usual);
    }
}
