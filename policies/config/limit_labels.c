/* Names for the rules that come from a scheduler's own files. */
#include "policies/config/limit_rules.h"

uint32_t limit_import(struct site *site, const struct limit *rule, const char *label)
{
    bool counts_waiting = rule->mode == LIMIT_REJECT && rule->per != PER_JOB;
    const char *type = rule->gpu_type == ID_NONE ? "" : site->gpu_types.items[rule->gpu_type].name;
    char *first = xasprintf("%s_%s%s%s@%s", limit_per_names[rule->per],
                            counts_waiting ? "submitted" : limit_measure_names[rule->measure],
                            *type ? "." : "", type, label);

    /* In a key, these would end the name. */
    for (char *at = first + strlen(first) - strlen(label); (at = strpbrk(at, ".= "));)
        *at = '_';

    char *name = xstrdup(first);

    for (int copy = 2; site_find_limit(site, name) != ID_NONE; copy++) {
        free(name);
        name = xasprintf("%s_%d", first, copy);
    }

    uint32_t index = limit_add(site, rule, name);

    free(first);
    free(name);
    return index;
}

/* Whether the rule covers anyone's job that names no QOS and no partition. */
static bool is_plain(const struct site *site, const struct limit *limit)
{
    return limit->jobs == COVERS_REGULAR && limit->user == ID_NONE &&
           (limit->association == ID_NONE || limit->association == ROOT_ASSOCIATION) &&
           (limit->qos == ID_NONE || limit->qos == site_default_qos(site, ROOT_ASSOCIATION)) &&
           (limit->partition == ID_NONE || limit->partition == site_default_partition(site));
}

void limits_drop_labels(struct site *site)
{
    ARRAY_EACH (limit, site->limits) {
        size_t length = strcspn(limit->name, "@");
        size_t rivals = 0;

        if (!is_plain(site, limit))
            continue;
        ARRAY_EACH (other, site->limits) {
            if (other != limit && strncmp(other->name, limit->name, length) == 0)
                rivals +=
                    !other->name[length] || (other->name[length] == '@' && is_plain(site, other));
        }
        if (rivals == 0)
            limit->name =
                intern_text(&site->strings, intern_add(&site->strings, limit->name, length));
    }
}
