/* Settings, limit rules, and what experiments vary and aim at. */
#include <math.h>

#include "policies/config/export.h"
#include "policies/config/load.h"
#include "policies/config/settings_table.h"
#include "sim/inert.h"
#include "sim/testbed/goal.h"
#include "sim/testbed/variant.h"
#include "tests/fuzz/harness.h"

static bool read_dimension(const char *text, const struct site *site, struct error *err)
{
    struct study study = {.workload = (struct workload *)sample_workload(), .samples = 2};
    struct dimension dimension;
    struct notes notes = {0};
    bool ok = dimension_parse(text, &dimension, err);

    if (ok) {
        struct basis basis = {"sample", site_to_yaml(site)};
        char *change = dimension.steps ? dimension_step(&dimension, dimension.steps - 1)
                                       : dimension_at(&dimension, 0.5);
        struct point point = {.basis = &basis};

        ARRAY_PUSH(point.changes, change);
        ok = variant_check(&study, &point, &notes, err);
        point_clear(&point);
        free(basis.site_yaml);
    }
    dimension_clear(&dimension);
    notes_clear(&notes);
    return ok;
}

static bool read_setting(const char *line, struct site *site, struct notes *notes)
{
    struct error err = {0};
    struct goal goal = {0};
    bool ok;

    if (strncmp(line, "vary ", 5) == 0) {
        ok = read_dimension(line + 5, site, &err);
    } else if (strncmp(line, "keep ", 5) == 0) {
        ok = goal_add_bound(&goal, line + 5, &err);
        free(goal.bounds.items);
    } else if ((ok = site_set(site, line, &err))) {
        inert_note_assignment(site, line, notes);
    }
    return explained(ok, &err);
}

static bool try_settings(struct bytes input, enum scheduler_kind scheduler)
{
    struct site *own = sample_site(scheduler);
    struct site *site = sample_site(scheduler);
    struct notes notes = {0};
    bool ok = true;

    while (ok && input.size) {
        char *line = bytes_text(bytes_cut(&input, "\n"));

        ok = read_setting(line, site, &notes);
        free(line);
    }
    if (ok) {
        export_destroy(export_create(own, site, SCHEDULER_SLURM));
        export_destroy(export_create(own, site, SCHEDULER_OAR));
        exercise_site(site);
    }
    notes_clear(&notes);
    site_destroy(site);
    site_destroy(own);
    return ok;
}

/* Each line is a value of --set, or after "vary " or "keep ", a dimension or a goal's bound. */
bool fuzz_settings(struct bytes input)
{
    return try_settings(input, (enum scheduler_kind)(input.size % 3));
}

/* The caller frees it. */
static char *value_of(const struct setting *setting, unsigned pick)
{
    const double numbers[] = {setting->least, setting->most, 1, setting->most > 1 ? 2 : 0.5,
                              fmin(setting->most, 300)};
    size_t words = 0;

    while (setting->words && setting->words[words])
        words++;
    if (words > 0)
        return xstrdup(setting->words[pick % words]);
    if (setting->type == SETTING_BOOL)
        return xstrdup(pick % 2 ? "true" : "false");
    if (setting->type == SETTING_FORMULA)
        return xstrdup(pick % 2 ? "age / gpus" : "none");
    return xasprintf("%.15g", numbers[pick % COUNT_OF(numbers)]);
}

/* Many settings at once, each at an end of its range, which changes to text seldom come to. The
 * first byte picks the scheduler, and each further pair a setting and its value.
 */
bool fuzz_extremes(struct bytes input)
{
    const unsigned char *bytes = (const unsigned char *)input.data;
    size_t count = 1;
    char *text = xstrdup("");

    while (settings_table[count].key)
        count++;
    for (size_t i = 1; i + 1 < input.size; i += 2) {
        const struct setting *setting = &settings_table[bytes[i] % count];
        const char *type = strstr(setting->key, "TYPE");
        char *value = value_of(setting, bytes[i + 1]);
        char *longer = xasprintf("%s%.*s%s=%s\n", text, (int)strcspn(setting->key, "T"),
                                 setting->key, type ? "a100" : "", value);

        free(value);
        free(text);
        text = longer;
    }
    /* So that a find can be written down for the target `settings`. */
    fputs(text, stderr);

    bool ok = try_settings((struct bytes){text, strlen(text)},
                           (enum scheduler_kind)(input.size ? bytes[0] % 3 : 0));

    free(text);
    return ok;
}
