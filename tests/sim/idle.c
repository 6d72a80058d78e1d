#include "sim/idle.h"

#include <criterion/criterion.h>

#include "policies/config/load.h"
#include "sim/explain_job.h"
#include "workloads/generate.h"

#define JOBS 120

static struct site *site;
static struct workload *workload;

static struct case_file first_jobs_of(const char *preset)
{
    struct error err;

    site = site_load(preset, NULL, &err);
    cr_assert_not_null(site, "%s", err.message);
    workload = generate_for_site(site, NULL, &err);
    cr_assert(workload && workload->jobs.count > JOBS);
    workload->jobs.count = JOBS;
    /* Crowded, so that many wait. */
    ARRAY_EACH (job, workload->jobs)
        job->submit /= 30;
    run_prepare_site(site, workload, NULL);
    return (struct case_file){.site = site, .workload = workload, .is_simulated = true, .seed = 3};
}

static void clear(void)
{
    site_destroy(site);
    workload_destroy(workload);
    site = NULL;
    workload = NULL;
}

TestSuite(watching, .fini = clear);

struct prying {
    struct idle_survey survey;
    struct rivalry rivalry;
    size_t waits_seen;
};

static void pry(void *context, const struct moment *moment)
{
    struct prying *prying = context;

    sched_survey_idle(moment->sched, moment->is_stalled, &prying->survey);
    for (job_id id = 0; id < JOBS; id += 17) {
        if (!sched_rivals(moment->sched, id, &prying->rivalry))
            continue;
        sched_lack(moment->sched, id);
        sched_rank(moment->sched, id);
        prying->waits_seen++;
    }
}

Test(watching, changes_no_decision)
{
    const char *const presets[] = {"rutgers", "thoth-gpu", "sol"};

    for (size_t i = 0; i < COUNT_OF(presets); i++) {
        struct case_file subject = first_jobs_of(presets[i]);
        struct prying prying = {0};
        struct run *plain = explain_watch(&subject, NULL, NULL);
        struct run *watched = explain_watch(&subject, &(struct watcher){pry, &prying}, NULL);

        cr_expect_gt(prying.waits_seen, 0, "%s", presets[i]);
        cr_assert_eq(watched->history.attempts.count, plain->history.attempts.count);
        for (size_t at = 0; at < plain->history.attempts.count; at++) {
            const struct attempt *a = &plain->history.attempts.items[at];
            const struct attempt *b = &watched->history.attempts.items[at];

            cr_assert(a->start == b->start && a->end == b->end && a->holding == b->holding,
                      "%s, attempt %zu", presets[i], at);
        }
        idle_survey_clear(&prying.survey);
        free(prying.rivalry.rivals.items);
        run_destroy(plain);
        run_destroy(watched);
        clear();
    }
}

Test(watching, a_sample_keeps_the_totals_and_comes_near_each_cause)
{
    struct case_file subject = first_jobs_of("rutgers");
    struct idle_report *exact = idle_explain(&subject, (struct idle_options){0}, NULL);
    struct idle_report *sampled =
        idle_explain(&subject, (struct idle_options){.exact_surveys = 1}, NULL);
    int64_t exact_sum_s = 0;
    int64_t sampled_sum_s = 0;

    cr_expect(sampled->is_sampled && !exact->is_sampled);
    cr_expect_neq(memcmp(&exact->causes, &sampled->causes, sizeof exact->causes), 0);
    cr_expect_eq(sampled->waiting_s, exact->waiting_s);
    cr_expect_eq(sampled->quiet_s, exact->quiet_s);
    for (size_t cause = 0; cause < OBSTACLE_COUNT; cause++) {
        exact_sum_s += exact->causes.gpu_s[cause];
        sampled_sum_s += sampled->causes.gpu_s[cause];
        cr_expect_leq(llabs(sampled->causes.gpu_s[cause] - exact->causes.gpu_s[cause]),
                      exact->waiting_s / 100, "%s", obstacle_name(cause));
    }
    cr_expect_eq(exact_sum_s, exact->waiting_s);
    cr_expect_lt(llabs(exact_sum_s - sampled_sum_s), site_totals(site).gpus);
    idle_report_destroy(exact);
    idle_report_destroy(sampled);
}
