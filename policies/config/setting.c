#include "policies/config/setting.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "base/sizes.h"
#include "base/suggest.h"
#include "policies/config/formula_parse.h"
#include "policies/config/site_names.h"

#define BILLING_AT offsetof(struct site, settings.billing.weights)
#define DEFAULTS_AT offsetof(struct site, defaults)

bool setting_is_by_type(const struct setting *setting)
{
    return setting->type == SETTING_TYPE_WEIGHT || setting->type == SETTING_TYPE_SPEED;
}

/* The length of a key without its "TYPE". */
static size_t stem_length(const struct setting *setting)
{
    return strlen(setting->key) - strlen("TYPE");
}

static bool lies_in(const struct setting *setting, size_t offset, size_t size)
{
    return setting->offset >= offset && setting->offset < offset + size;
}

static const struct setting *find_setting(const char *key, struct error *err)
{
    for (const struct setting *each = settings_table; each->key; each++) {
        if (setting_is_by_type(each) ? strncmp(key, each->key, stem_length(each)) == 0
                                     : strcmp(key, each->key) == 0)
            return each;
    }

    struct suggestion suggestion = {.typed = key};

    for (const struct setting *each = settings_table; each->key; each++) {
        suggestion_offer(&suggestion, each->key);
        if (each->slurm && strcasecmp(key, each->slurm) == 0)
            suggestion = (struct suggestion){.typed = key, .nearest = each->key};
    }
    suggestion_offer(&suggestion, "limits.user_gpus");
    suggestion_offer(&suggestion, "limits.user_jobs");
    error_set(err, "unknown setting \"%s\"", key);
    suggestion_hint(&suggestion, "`evenq site --site unibo --settings` lists the settings", err);
    return NULL;
}

static bool parse_count(const struct setting *setting, const char *text, int64_t *count,
                        struct error *err)
{
    bool is_depth = setting->type == SETTING_DEPTH;

    if (is_depth && strcasecmp(text, "none") == 0) {
        *count = 0;
    } else if (is_depth && strcasecmp(text, "easy") == 0) {
        *count = 1;
    } else if (value_is_unlimited(text) || (is_depth && strcasecmp(text, "conservative") == 0)) {
        *count = COUNT_ALL;
    } else if (!integer_parse(text, (int64_t)setting->least, (int64_t)setting->most, count, err)) {
        error_hint(err, "give a whole number, or %s", is_depth ? "none, easy or all" : "all");
        return false;
    }
    return true;
}

static bool parse_duration(const struct setting *setting, const char *text, int64_t *field,
                           struct error *err)
{
    int64_t seconds;

    if (!duration_parse(text, &seconds, err))
        return false;
    if (seconds == TIME_NEVER && setting->type != SETTING_HORIZON) {
        error_set(err, "it cannot be unlimited");
        error_hint(err, "%s", setting->help);
        return false;
    }
    if (seconds < (int64_t)setting->least)
        return FAIL(err, "it must be at least 1s");
    *field = seconds;
    return true;
}

static bool parse_seconds(const struct setting *setting, const char *text, double *field,
                          struct error *err)
{
    size_t length = strlen(text);
    char *number = xstrndup(text, length - (length > 0 && text[length - 1] == 's'));
    int64_t whole_s;
    double seconds;

    if (!real_parse(number, &seconds, err) && duration_parse(text, &whole_s, err)) {
        free(number);
        number = xasprintf("%" PRId64, whole_s);
    }

    bool ok = value_parse_real(number, setting->least, setting->most, field, err);

    free(number);
    return ok;
}

static bool parse_scalar(const struct setting *setting, const char *text, void *field,
                         struct error *err)
{
    switch (setting->type) {
    case SETTING_BOOL:
        return value_parse_bool(text, field, err);
    case SETTING_CHOICE:
        return value_parse_choice(text, setting->words, field, err);
    case SETTING_INTEGER:
        return integer_parse(text, (int64_t)setting->least, (int64_t)setting->most, field, err);
    case SETTING_COUNT:
    case SETTING_DEPTH:
        return parse_count(setting, text, field, err);
    case SETTING_SIZE:
        return size_parse_mib(text, field, err);
    case SETTING_DURATION:
    case SETTING_HORIZON:
        return parse_duration(setting, text, field, err);
    case SETTING_FORMULA:
        return formula_parse(text, field, err);
    case SETTING_SECONDS:
        return parse_seconds(setting, text, field, err);
    default:
        return value_parse_real(text, setting->least, setting->most, field, err);
    }
}

static const char *format_scalar(const struct setting *setting, const void *field,
                                 char out[VALUE_TEXT_SIZE])
{
    switch (setting->type) {
    case SETTING_BOOL:
        return *(const bool *)field ? "true" : "false";
    case SETTING_CHOICE:
        return setting->words[*(const int *)field];
    case SETTING_INTEGER:
    case SETTING_COUNT:
    case SETTING_DEPTH:
        snprintf(out, VALUE_TEXT_SIZE, "%" PRId64, *(const int64_t *)field);
        return *(const int64_t *)field == COUNT_ALL ? "all" : out;
    case SETTING_FORMULA:
        return ((const struct formula *)field)->step_count ? ((const struct formula *)field)->text
                                                           : "none";
    case SETTING_SIZE:
        return value_format_size(*(const int64_t *)field, out);
    case SETTING_DURATION:
    case SETTING_HORIZON:
        return *(const int64_t *)field ? duration_format(*(const int64_t *)field, out) : "0";
    default:
        return value_format_real(*(const double *)field, out);
    }
}

/* `field` is the site's GPU types for a speed, and else weights. */
static bool parse_by_type(const struct site *site, const struct setting *setting, const char *key,
                          const char *text, void *field, struct error *err)
{
    bool is_set = strcasecmp(text, "none") != 0;
    double number = 0;
    uint32_t type;

    if (!site_lookup(site, NAMED_GPU_TYPE, key + stem_length(setting), &type, err) ||
        (is_set && !parse_scalar(setting, text, &number, err)))
        return false;
    if (setting->type == SETTING_TYPE_SPEED) {
        struct gpu_type *types = field;

        types[type].speed = is_set ? number : 1;
        types[type].speed_is_set = is_set;
    } else {
        struct tres_weights *weights = field;

        weights->by_type[type] = number;
        weights->typed = is_set ? weights->typed | bit(type) : weights->typed & ~bit(type);
    }
    return true;
}

static bool parse_field(const struct site *site, const struct setting *setting, const char *key,
                        const char *text, void *field, struct error *err)
{
    if (setting_is_by_type(setting) ? parse_by_type(site, setting, key, text, field, err)
                                    : parse_scalar(setting, text, field, err))
        return true;
    error_locate(err, "%s", key);
    return false;
}

bool setting_assign(struct site *site, const char *key, const char *value, struct error *err)
{
    const struct setting *setting = find_setting(key, err);

    if (!setting)
        return false;
    if (setting->type == SETTING_TYPE_SPEED)
        return parse_field(site, setting, key, value, site->gpu_types.items, err);

    /* Partitions' own weights would otherwise hide the change. */
    ARRAY_EACH (partition, site->partitions) {
        if (partition->has_billing && lies_in(setting, BILLING_AT, sizeof partition->billing) &&
            !parse_field(site, setting, key, value,
                         (char *)&partition->billing + (setting->offset - BILLING_AT), err))
            return false;
    }
    if (!parse_field(site, setting, key, value, (char *)site + setting->offset, err))
        return false;
    if (setting->type == SETTING_FORMULA && site->settings.formula.step_count)
        site->settings.priority.order = ORDER_FORMULA;
    return true;
}

/* Assigns to `copy`, a struct of the same kind as the one at `offset` in the site. */
static bool assign_in_copy(const struct site *site, const char *group, size_t offset, size_t size,
                           void *copy, const char *name, const char *value, struct error *err)
{
    char *key = xasprintf("%s.%s", group, name);
    const struct setting *setting = find_setting(key, err);
    bool ok =
        setting &&
        (lies_in(setting, offset, size) || FAIL(err, "%s holds for the whole site", key)) &&
        parse_field(site, setting, key, value, (char *)copy + (setting->offset - offset), err);

    free(key);
    return ok;
}

bool setting_assign_billing(const struct site *site, struct tres_weights *weights, const char *name,
                            const char *value, struct error *err)
{
    return assign_in_copy(site, "billing", BILLING_AT, sizeof *weights, weights, name, value, err);
}

bool setting_assign_default(const struct site *site, struct job_defaults *defaults,
                            const char *name, const char *value, struct error *err)
{
    return assign_in_copy(site, "defaults", DEFAULTS_AT, sizeof *defaults, defaults, name, value,
                          err);
}

const char *setting_text(const struct site *site, const struct setting *setting,
                         char out[VALUE_TEXT_SIZE])
{
    return format_scalar(setting, (const char *)site + setting->offset, out);
}

bool setting_is_policy(const struct setting *setting)
{
    return lies_in(setting, offsetof(struct site, settings), sizeof(struct settings)) ||
           lies_in(setting, DEFAULTS_AT, sizeof(struct job_defaults));
}

void setting_copy(struct site *to, const struct site *from, const struct setting *setting)
{
    void *field = (char *)to + setting->offset;
    char text[VALUE_TEXT_SIZE];
    struct error err;

    if (setting->type == SETTING_TYPE_WEIGHT) {
        const struct tres_weights *source = (const void *)((const char *)from + setting->offset);
        struct tres_weights *weights = field;

        weights->typed = source->typed;
        memcpy(weights->by_type, source->by_type, sizeof weights->by_type);
    } else {
        INVARIANT(parse_scalar(setting, setting_text(from, setting, text), field, &err));
    }
}

const char *setting_default(const struct setting *setting, enum scheduler_kind scheduler)
{
    return setting->defaults[setting->defaults[scheduler] ? scheduler : SCHEDULER_NATIVE];
}

void settings_reset(struct site *site, enum scheduler_kind scheduler, const char *prefix)
{
    for (const struct setting *each = settings_table; each->key; each++) {
        void *field = (char *)site + each->offset;
        struct error err;

        if (strncmp(each->key, prefix, strlen(prefix)) != 0)
            continue;
        if (each->type == SETTING_TYPE_WEIGHT) {
            struct tres_weights *weights = field;

            weights->typed = 0;
            memset(weights->by_type, 0, sizeof weights->by_type);
        } else if (each->type == SETTING_TYPE_SPEED) {
            ARRAY_EACH (type, site->gpu_types)
                *type = (struct gpu_type){.name = type->name, .speed = 1};
        } else {
            INVARIANT(parse_scalar(each, setting_default(each, scheduler), field, &err));
        }
    }
}

static void visit_by_type(const struct site *site, const struct setting *setting,
                          const struct tres_weights *weights, setting_visitor *visit, void *context)
{
    bool is_speed = setting->type == SETTING_TYPE_SPEED;

    for (uint32_t i = 0; i < site->gpu_types.count; i++) {
        const struct gpu_type *type = &site->gpu_types.items[i];
        char text[VALUE_TEXT_SIZE];

        if (is_speed ? !type->speed_is_set : !(weights->typed & bit(i)))
            continue;

        char *key = xasprintf("%.*s%s", (int)stem_length(setting), setting->key, type->name);

        visit(context, key, value_format_real(is_speed ? type->speed : weights->by_type[i], text));
        free(key);
    }
}

/* Visits a setting, unless its value reads as `omitted`. */
static void visit_field(const struct site *site, const struct setting *setting, const void *field,
                        const char *omitted, setting_visitor *visit, void *context)
{
    char text[VALUE_TEXT_SIZE];

    if (setting_is_by_type(setting)) {
        visit_by_type(site, setting, field, visit, context);
    } else {
        const char *value = format_scalar(setting, field, text);

        if (strcmp(value, omitted) != 0)
            visit(context, setting->key, value);
    }
}

void settings_each(const struct site *site, bool only_changed, setting_visitor *visit,
                   void *context)
{
    for (const struct setting *each = settings_table; each->key; each++) {
        /* Reading a formula back sets the order, so the order must follow it. */
        bool is_needed =
            site->settings.formula.step_count && strcmp(each->key, "priority.order") == 0;

        visit_field(site, each, (const char *)site + each->offset,
                    only_changed && !is_needed ? setting_default(each, site->scheduler) : "", visit,
                    context);
    }
}

void settings_each_of_partition(const struct site *site, const struct partition *partition,
                                setting_visitor *visit, void *context)
{
    for (const struct setting *each = settings_table; each->key; each++) {
        /* The CPU weight always shows, so that weights of all zero still read as set. */
        if (partition->has_billing && lies_in(each, BILLING_AT, sizeof partition->billing))
            visit_field(site, each, (const char *)&partition->billing + (each->offset - BILLING_AT),
                        strcmp(each->key, "billing.cpu") == 0 ? "" : "0", visit, context);
        if (lies_in(each, DEFAULTS_AT, sizeof partition->defaults))
            visit_field(site, each,
                        (const char *)&partition->defaults + (each->offset - DEFAULTS_AT), "0",
                        visit, context);
    }
}

const struct setting *setting_spelt(enum scheduler_kind scheduler, const char *spelling)
{
    for (const struct setting *each = settings_table; each->key; each++) {
        const char *theirs = scheduler == SCHEDULER_OAR ? each->oar : each->slurm;

        if (theirs && strcasecmp(theirs, spelling) == 0)
            return each;
    }
    return NULL;
}
