#include "policies/config/setting.h"
#include "tests/config/loading.h"

#define LAB "nodes:\n  n1: {cpus: 8, gpus: [a100:2, 1g.5gb:2]}\n"

static size_t field_size(const struct setting *each)
{
    if (each->type == SETTING_TYPE_WEIGHT)
        return sizeof(struct tres_weights);
    if (each->type == SETTING_FORMULA)
        return sizeof(struct formula);
    return each->type == SETTING_BOOL ? 1 : each->type == SETTING_CHOICE ? 4 : 8;
}

/* Padding is shorter than a word, so a whole word that no setting touches is a forgotten field. */
Test(settings, the_table_reaches_every_word_of_the_structs)
{
    bool is_set[sizeof(struct site) / 8] = {0};

    for (const struct setting *each = settings_table; each->key; each++) {
        for (size_t byte = 0; byte < field_size(each); byte++)
            is_set[(each->offset + byte) / 8] = true;
    }
    for (size_t at = offsetof(struct site, defaults);
         at < offsetof(struct site, conditions.outages); at += 8)
        cr_expect(is_set[at / 8], "no setting is at byte %zu of struct site", at);
}

static const char *other_value(const struct setting *each, const char *value)
{
    if (each->type == SETTING_BOOL)
        return strcmp(value, "true") == 0 ? "false" : "true";
    if (each->type == SETTING_CHOICE)
        return each->words[strcmp(value, each->words[0]) == 0];
    if (each->type == SETTING_DURATION || each->type == SETTING_HORIZON)
        return "17s";
    return each->type == SETTING_SIZE ? "17M" : each->most == 1 ? "0.25" : "17";
}

static void count_visit(void *count, const char *key, const char *value)
{
    (void)key;
    (void)value;
    ++*(size_t *)count;
}

static size_t count_changed(const struct site *site)
{
    size_t count = 0;

    settings_each(site, true, count_visit, &count);
    return count;
}

Test(settings, each_key_changes_its_own_field_and_no_other)
{
    struct site *site = load_text(LAB);
    size_t changed = 0;

    for (const struct setting *each = settings_table; each->key; each++) {
        const char *type = strstr(each->key, "TYPE");
        const char *key =
            type ? kept(xasprintf("%.*sa100", (int)(type - each->key), each->key)) : each->key;
        const char *value = other_value(each, setting_default(each, SCHEDULER_NATIVE));

        set(site, kept(xasprintf("%s=%s", key, value)));
        expect_setting(site, key, value);
        /* A formula sets the order too, which is the next key. */
        cr_expect_eq(count_changed(site), ++changed + (each->type == SETTING_FORMULA), "after %s",
                     key);
    }
    cr_expect_eq(count_changed(round_trip(site)), changed);
}

Test(settings, defaults_are_written_as_they_are_printed)
{
    for (enum scheduler_kind kind = 0; scheduler_names[kind]; kind++) {
        struct site *site = site_create_for("lab", kind);

        cr_expect_eq(count_changed(site), 0, "%s", scheduler_names[kind]);
        site_destroy(site);
    }
}

Test(settings, each_scheduler_has_its_own_defaults)
{
    const struct settings *native = &load_text(LAB)->settings;
    const struct settings *slurm = &load_text(LAB "scheduler: slurm")->settings;
    const struct site *oar = load_text(LAB "scheduler: oar");

    cr_expect_eq(native->priority.order, ORDER_MULTIFACTOR);
    cr_expect_eq(native->billing.weights.gpu, 100);
    cr_expect_eq(native->backfill.depth, 10);
    cr_expect_eq(native->backfill.window_s, TIME_NEVER);
    cr_expect_eq(slurm->backfill.depth, COUNT_ALL);
    cr_expect_eq(slurm->main.block, BLOCK_PARTITION);
    cr_expect_eq(slurm->requeue.delay_s, 121);
    cr_expect_eq(slurm->placement.rule, PLACEMENT_BEST_FIT);
    cr_expect_eq(oar->settings.priority.order, ORDER_KARMA);
    cr_expect_eq(oar->settings.besteffort.rule, BESTEFFORT_PLANNED);
    cr_expect_eq(oar->settings.placement.rule, PLACEMENT_RESOURCE_ORDER);
    cr_expect_eq(oar->defaults.limit_s, 7200);
}

Test(settings, depth_takes_words_and_numbers)
{
    const struct {
        const char *text;
        int64_t depth;
    } cases[] = {{"none", 0}, {"0", 0}, {"easy", 1}, {"25", 25}, {"all", COUNT_ALL}};
    struct site *site = load_text(LAB);

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set(site, kept(xasprintf("backfill.depth=%s", cases[i].text)));
        cr_expect_eq(site->settings.backfill.depth, cases[i].depth);
    }
}

Test(settings, mistakes_name_the_key_and_the_cure)
{
    const char *const cases[][2] = {
        {"fairshare.halflife=1d", "did you mean fairshare.half_life?"},
        {"half_life=1d", "did you mean fairshare.half_life?"},
        {"PriorityDecayHalfLife=1d", "did you mean fairshare.half_life?"},
        {"fairshare.half_life", "has no value"},
        {"fairshare.half_life=soon", "fairshare.half_life: "},
        {"equalizer.period=0", "at least 1s"},
        {"equalizer.period=unlimited", "cannot be unlimited"},
        {"equalizer.rule=dampd", "did you mean damped?"},
        {"equalizer.min_gap=1", "equalizer.min_gap: "},
        {"backfill.depth=-1", "none, easy or all"},
        {"backfill.max_jobs=0", "backfill.max_jobs: "},
        {"fairshare.dampening=0", "not between"},
        {"pains.ghost.share=1.5", "not between 0 and 1"},
        {"speed.a100=0", "not between"},
        {"speed.a10=2", "did you mean a100?"},
        {"limits.usr_gpus=2", "did you mean user_gpus?"},
        {"limits.user_gpus.mod=kill", "did you mean mode?"},
        {"limits.user_gpus.v100=2", "no GPU type \"v100\""},
        {"limits.user_gpus.mode=kill", "limits.user_gpus=VALUE"},
        {"limits.user_jobs=-1", "limits.user_jobs: "},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_has(set_error(load_text(LAB), cases[i][0]), cases[i][1]);
}

Test(settings, billing_reaches_partitions_that_have_their_own)
{
    struct site *site = load_text(LAB "partitions:\n  p: {billing: {cpu: 2, gpu: 3}}");

    set(site, "billing.gpu=7");
    cr_expect_eq(partition_named(site, "p")->billing.gpu, 7);
    cr_expect_eq(partition_named(site, "p")->billing.cpu, 2);
}

Test(limits, a_name_implies_what_is_counted)
{
    struct site *site = load_text(LAB);

    set(site, "limits.account_mem=2G");
    set(site, "limits.job_time=3d");
    set(site, "limits.user_gpus.1g.5gb=1");
    set(site, "limits.user_gpus.1g.5gb.mode=demote");
    cr_expect_eq(limit_named(site, "account_mem")->per, PER_ACCOUNT);
    cr_expect_eq(limit_named(site, "account_mem")->max, 2048);
    cr_expect_eq(limit_named(site, "account_mem")->mode, LIMIT_HOLD);
    cr_expect_eq(limit_named(site, "job_time")->max, 3 * DAY_S);
    cr_expect_eq(limit_named(site, "job_time")->mode, LIMIT_REJECT);
    cr_expect_eq(limit_named(site, "user_gpus.1g.5gb")->gpu_type, 1);
    cr_expect_eq(limit_named(site, "user_gpus.1g.5gb")->mode, LIMIT_DEMOTE);
}

Test(limits, a_new_bound_keeps_the_rest_and_unlimited_removes_the_rule)
{
    struct site *site = load("rutgers");

    set(site, "limits.job_time=3d");
    cr_expect_eq(limit_named(site, "job_time")->mode, LIMIT_CONTENDED);
    cr_expect_eq(site->limits.count, 2);
    set(site, "limits.job_time=unlimited");
    set(site, "limits.user_gpus=none");
    cr_expect_eq(site->limits.count, 1);
    cr_expect_str_eq(site->limits.items[0].name, "job_gpus");
}

static void assign_to(void *site, const char *key, const char *value)
{
    set(site, kept(xasprintf("%s=%s", key, value)));
}

Test(limits, what_is_listed_can_be_set_again)
{
    struct site *site =
        load_text(LAB "limits:\n"
                      "  user_gpus.a100: {max: 2, exempt_users: [ana, ben]}\n"
                      "  week: {per: job, measure: time, max: 7d, mode: hold,\n"
                      "         exempt_jobs: [4], exempt_times: [1d..2d, 3d..never]}\n"
                      "speed.a100: 1.5\n");
    struct site *copy = load_text(LAB);

    site_each_setting(site, assign_to, copy);
    cr_expect_eq(copy->limits.count, 2);
    cr_expect_eq(limit_named(copy, "week")->exempt_times.items[1].from, 3 * DAY_S);
    cr_expect_str_eq(kept(site_to_yaml(copy)), kept(site_to_yaml(site)));
}

Test(settings, a_name_that_is_not_utf8_is_written_as_yaml_that_reads_back)
{
    struct site *site = load_text(LAB);

    set(site, "limits.user_gpus@caf\xe9=2");
    set(site, "limits.user_jobs@x\xef\xbf\xbf=3");

    const struct site *copy = round_trip(site);

    expect_setting(copy, "limits.user_gpus@caf\\xe9", "2");
    expect_setting(copy, "limits.user_jobs@x\xef\xbf\xbf", "3");
}
