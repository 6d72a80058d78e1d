/* sbatch and oarsub command lines, and the small languages within requests and policies. */
#include "policies/config/constraint.h"
#include "policies/config/formula_parse.h"
#include "policies/config/load.h"
#include "policies/config/words.h"
#include "tests/fuzz/harness.h"
#include "workloads/submitted.h"

static void play_alone(const struct submission *submission, enum scheduler_kind scheduler)
{
    struct site *site = sample_site(scheduler);
    struct workload *workload = workload_create();
    struct workload_job job = submitted_job(submission, workload);

    job.user = intern_add_text(&workload->users, "ana");
    job.number = 1;
    job.run_s = 100;
    ARRAY_PUSH(workload->jobs, job);
    workload_finish(workload);
    ask_totals(&submission->ask);
    begin_resolve(submission->begin, 50 * YEAR_S, true);
    play(site, workload, (struct window){.until = HOUR_S});
    workload_destroy(workload);
    site_destroy(site);
}

/* Clears the submission, and returns `ok`. */
static bool play_if(bool ok, struct submission *submission, enum scheduler_kind scheduler)
{
    if (ok)
        play_alone(submission, scheduler);
    submission_clear(submission);
    *submission = (struct submission){0};
    return ok;
}

/* The first line is the command, and the others are its script. */
bool fuzz_requests(struct bytes input)
{
    enum scheduler_kind scheduler = input.size % 2 ? SCHEDULER_OAR : SCHEDULER_SLURM;
    char *line = bytes_text(bytes_cut(&input, "\n"));
    char *script = input.size ? bytes_text(input) : NULL;
    struct submission submission = {0};
    struct words words = {0};
    struct notes notes = {0};
    struct error err = {0};
    bool ok = script ? words_split(line, &words, &err) &&
                           submission_parse(&submission, words.list.count, words.list.items, script,
                                            &notes, &err)
                     : submission_parse_line(&submission, line, &notes, &err);

    play_if(explained(ok, &err), &submission, scheduler);
    play_if(submission_recover(&submission, line) && !ok, &submission, scheduler);
    words_clear(&words);
    notes_clear(&notes);
    free(script);
    free(line);
    return ok;
}

static bool read_formula(const char *line)
{
    struct formula formula = {0};
    struct error err = {0};

    if (!explained(formula_parse(line, &formula, &err), &err))
        return false;

    struct site *site = sample_site(SCHEDULER_NATIVE);
    char *assignment = xasprintf("priority.formula=%s", line);

    require(site_set(site, "priority.order=formula", &err), &err);
    if (explained(site_set(site, assignment, &err), &err))
        play(site, sample_workload(), (struct window){.until = HOUR_S});
    free(assignment);
    site_destroy(site);
    return true;
}

static bool read_expression(const char *line)
{
    struct submission submission = {.ask.constraint = line};
    struct error err = {0};
    bool ok = play_if(explained(constraint_check(line, &err), &err), &submission, SCHEDULER_SLURM);

    ok |= play_if(explained(submission_parse_wanted(&submission, NULL, line, &err), &err),
                  &submission, SCHEDULER_OAR);
    ok |= play_if(explained(submission_parse_wanted(&submission, line, NULL, &err), &err),
                  &submission, SCHEDULER_OAR);
    return read_formula(line) || ok;
}

/* Each line as sbatch's -C, oarsub's -p, OAR's wanted_resources and a priority formula. */
bool fuzz_expressions(struct bytes input)
{
    return each_line(input, read_expression);
}
