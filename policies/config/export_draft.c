#include "policies/config/export_draft.h"

#include <inttypes.h>
#include <math.h>

#include "base/hostlist.h"

/* Takes over `text`. */
static const char *keep(struct draft *draft, char *text)
{
    const char *kept = intern_keep(&draft->export->strings, text);

    free(text);
    return kept;
}

const char *draft_text(struct draft *draft, const char *format, ...)
{
    va_list values;

    va_start(values, format);

    const char *text = keep(draft, xvasprintf(format, values));

    va_end(values);
    return text;
}

void draft_note(struct draft *draft, const char *format, ...)
{
    va_list values;

    va_start(values, format);

    const char *text = keep(draft, xvasprintf(format, values));

    va_end(values);
    ARRAY_EACH (note, draft->export->notes) {
        if (*note == text)
            return;
    }
    ARRAY_PUSH(draft->export->notes, text);
}

void draft_gap(struct draft *draft, const char *key, const char *wanted, const char *gets,
               const char *why)
{
    struct intern *strings = &draft->export->strings;

    ARRAY_PUSH(draft->export->gaps,
               (struct export_gap){intern_keep(strings, key), intern_keep(strings, wanted),
                                   intern_keep(strings, gets), intern_keep(strings, why)});
}

const char *draft_revert(struct draft *draft, const struct setting *setting, const char *why)
{
    setting_copy(draft->site, draft->own, setting);
    return why;
}

/* The nearest value in the range. */
static double range_nearest(struct range range, double value)
{
    return fmin(fmax(range.step > 0 ? round(value / range.step) * range.step : value, range.least),
                range.most);
}

static bool is_real(const struct setting *setting)
{
    return setting->type == SETTING_REAL || setting->type == SETTING_SECONDS;
}

double setting_number(const struct site *site, const struct setting *setting)
{
    const void *field = (const char *)site + setting->offset;

    if (is_real(setting))
        return *(const double *)field;
    return *(const int64_t *)field >= TIME_NEVER ? INFINITY : (double)*(const int64_t *)field;
}

bool draft_fit_number(struct draft *draft, const struct setting *setting, struct range range)
{
    void *field = (char *)draft->site + setting->offset;
    double wanted = setting_number(draft->site, setting);
    double nearest = range_nearest(range, wanted);

    if (is_real(setting))
        *(double *)field = nearest;
    else
        *(int64_t *)field = (int64_t)nearest;
    return nearest != wanted;
}

void draft_fit_field(struct draft *draft, const char *key, int64_t *field, struct range range,
                     const char *why)
{
    int64_t nearest = (int64_t)range_nearest(range, (double)*field);

    if (nearest != *field)
        draft_gap(draft, key, draft_text(draft, "%" PRId64, *field),
                  draft_text(draft, "%" PRId64, nearest), why);
    *field = nearest;
}

void draft_drop_exemptions(struct draft *draft, struct limit *limit, const char *why)
{
    if (limit->exempt_users.count || limit->exempt_jobs.count || limit->exempt_times.count)
        draft_gap(draft, draft_text(draft, "limits.%s", limit->name), "exemptions", "none", why);
    limit_clear(limit);
}

const struct partition *draft_own_partition(const struct draft *draft,
                                            const struct partition *partition)
{
    uint32_t index = site_find_partition(draft->own, partition->name);

    return index == ID_NONE ? NULL : &draft->own->partitions.items[index];
}

const char *draft_node_list(struct draft *draft, const struct site *site,
                            const struct partition *partition)
{
    text_list names = {0};

    ARRAY_EACH (node, partition->nodes)
        ARRAY_PUSH(names, site->nodes.items[*node].name);

    const char *list = keep(draft, hostlist_compress(names.items, names.count));

    free(names.items);
    return list;
}
