/* Eight replicas against recordings of real Slurm and OAR. `test_fidelity --verbose` prints the
 * figures of docs/fidelity.md.
 */
#include <math.h>

#include "base/memory.h"
#include "tests/cli/checks.h"

#define REPLICAS 8
#define USERS_MAX 8

/* Mean waits, averaged over runs. */
struct waits {
    double all;
    double of_user[USERS_MAX];
    const char *names[USERS_MAX];
    size_t user_count;
};

static size_t user_index(struct waits *waits, const char *name)
{
    size_t index = 0;

    while (index < waits->user_count && strcmp(waits->names[index], name) != 0)
        index++;
    cr_assert_lt(index, USERS_MAX);
    waits->names[index] = name;
    waits->user_count += index == waits->user_count;
    return index;
}

static void add_summary(struct waits *waits, const json_t *summary, double weight)
{
    const json_t *users = json_object_get(summary, "users");

    waits->all += weight * number_at(summary, "wait_mean_s");
    for (size_t i = 0; i < json_array_size(users); i++) {
        const json_t *user = json_array_get(users, i);

        waits->of_user[user_index(waits, json_string_value(json_object_get(user, "name")))] +=
            weight * number_at(user, "wait_mean_s");
    }
}

/* `run` is a folder such as "slurm/runs/a-fifo". */
static const char *history_of(const char *run)
{
    return shared_path(kept(
        xasprintf("%s/%s", run, strstr(run, "oar") == run ? "history-full.json" : "sacct.txt")));
}

static const char *site_of(const char *run)
{
    return shared_path(kept(xasprintf("%s/site", run)));
}

static void add_recording(struct waits *waits, const char *run, double weight)
{
    add_summary(
        waits, json_of(run_evenq("history '%s' --site '%s' --json", history_of(run), site_of(run))),
        weight);
}

static struct waits recorded(const char *run)
{
    struct waits waits = {0};

    add_recording(&waits, run, 1);
    return waits;
}

static struct waits predicted_by(int replicas, const char *history_run, const char *site_run,
                                 const char *flags)
{
    struct waits waits = {0};

    for (int seed = 1; seed <= replicas; seed++)
        add_summary(&waits,
                    json_of(run_evenq("simulate '%s' --site '%s' --seed %d --json %s",
                                      history_of(history_run), site_of(site_run), seed, flags)),
                    1.0 / replicas);
    return waits;
}

static struct waits predicted(const char *history_run, const char *site_run, const char *flags)
{
    return predicted_by(REPLICAS, history_run, site_run, flags);
}

/* Returns the users' average error, as a share of the real mean wait. */
static double expect_mean_within(double bar, const char *name, struct waits real, struct waits ours)
{
    double error = ours.all / real.all - 1;
    double users_error = 0;

    for (size_t i = 0; i < real.user_count; i++)
        users_error += fabs(ours.of_user[user_index(&ours, real.names[i])] - real.of_user[i]) /
                       real.all / (double)real.user_count;
    cr_log_info("%s: real %.1f s, predicted %.1f s, error %+.1f%%, users %.1f%%", name, real.all,
                ours.all, 100 * error, 100 * users_error);
    cr_expect_leq(fabs(error), bar, "%s: %.1f s against a real %.1f s", name, ours.all, real.all);
    return users_error;
}

static void expect_what_if(int replicas, const char *run, struct waits real)
{
    double users_error = expect_mean_within(
        0.06, run, real, predicted_by(replicas, "slurm/runs/whatif-fifo", run, ""));

    cr_expect_leq(users_error, 0.10, "%s: users are off by %.1f%%", run, 100 * users_error);
}

Test(predictions, a_fifo_history_predicts_fifo_and_a_cap)
{
    expect_what_if(REPLICAS, "slurm/runs/whatif-fifo", recorded("slurm/runs/whatif-fifo"));
    expect_what_if(REPLICAS, "slurm/runs/whatif-cap", recorded("slurm/runs/whatif-cap"));
}

/* A third of all sets of eight seeds miss the users' bar (docs/fidelity.md), so any change of a
 * decision or a draw can move seeds 1 to 8 across it. The 64 replicas tell that from a worse model.
 */
Test(predictions, a_fifo_history_predicts_fair_tree)
{
    const char *run = "slurm/runs/whatif-fairtree";
    struct waits real = {0};

    add_recording(&real, run, 0.5);
    add_recording(&real, "slurm/runs/whatif-fairtree-again", 0.5);
    expect_what_if(REPLICAS, run, real);
    expect_what_if(64, run, real);
}

Test(predictions, short_recordings_are_reproduced_within_a_fifth)
{
    static const char *const runs[] = {
        "slurm/runs/a-fifo",
        "slurm/runs/b-backfill",
        "slurm/runs/c-fairtree",
        "slurm/runs/d-preempt",
        "slurm/runs/f-classic",
        "slurm/runs/g-fairtree-nobackfill",
        "slurm/runs/h-gpus-and-memory",
        "oar/runs/default",
        "oar/runs/karma",
        "oar/runs/quota",
    };

    for (size_t i = 0; i < COUNT_OF(runs); i++)
        expect_mean_within(0.20, runs[i], recorded(runs[i]), predicted(runs[i], runs[i], ""));
}

/* Run on, the jobs that still waited at the export would add waits that the history lacks. */
Test(predictions, odd_requests_are_reproduced_up_to_the_export)
{
    const char *run = "slurm/runs/e-mixed";

    expect_mean_within(0.20, run, recorded(run), predicted(run, run, "--to 2026-12-25T04:38:06"));
}

/* In this recording oaraccounting ran every 30 s, which no export says. */
Test(predictions, karmas_users_are_reproduced_given_the_accounting_period)
{
    const char *run = "oar/runs/karma";

    cr_expect_leq(
        expect_mean_within(0.20, run, recorded(run), predicted(run, run, "--set karma.period=30")),
        0.10);
}

Test(predictions, the_equalizers_effect_is_predicted_in_both_directions)
{
    const char *off = "oar/runs/equalizer-off";
    const char *on = "oar/runs/equalizer-on";

    expect_mean_within(
        0.15, on, recorded(on),
        predicted(off, off, "--set equalizer.enabled=true --set equalizer.period=15"));
    expect_mean_within(0.15, off, recorded(off),
                       predicted(on, on, "--set equalizer.enabled=false"));
}

Test(predictions, validate_owns_up_to_the_stream_of_kills_that_it_cannot_reproduce)
{
    const char *fifo = "oar/runs/mixed";
    const char *stock = "oar/runs/stock";

    EXPECT_HAS(output_of(run_evenq("validate '%s' --site '%s'", history_of(fifo), site_of(fifo))),
               "known gap");
    cr_expect_null(
        strstr(output_of(run_evenq("validate '%s' --site '%s'", history_of(stock), site_of(stock))),
               "known gap"));
}
