/* sbatch and oarsub command lines, and the small languages within requests, policies and flags. */
#include "policies/config/constraint.h"
#include "policies/config/formula_parse.h"
#include "policies/config/load.h"
#include "policies/config/words.h"
#include "replay/owners.h"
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

static bool read_owner_rule(const char *line)
{
    static const char *const names[] = {"ana_train", "P12-ben.7", "aaaaaaaa", "zo\xc3\xab \xff",
                                        ""};
    struct workload *workload = workload_create();
    char *rule = xasprintf("svc=%s", line);
    struct notes notes = {0};
    struct error err = {0};

    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        ARRAY_PUSH(workload->jobs,
                   (struct workload_job){.number = i + 1,
                                         .user = intern_add_text(&workload->users, "svc"),
                                         .name = intern_add_text(&workload->texts, names[i])});

    bool ok = explained(owners_apply(workload, rule, &notes, &err), &err);

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *owner = intern_text(&workload->users, workload->jobs.items[i].user);

        INVARIANT(strcmp(owner, "svc") == 0 || (ok && *owner && strstr(names[i], owner)));
    }
    notes_clear(&notes);
    workload_destroy(workload);
    free(rule);
    return ok;
}

static bool read_expression(const char *line)
{
    if (strncmp(line, "name:", strlen("name:")) == 0)
        return read_owner_rule(line);

    struct submission submission = {.ask.constraint = line};
    struct error err = {0};
    bool ok = play_if(explained(constraint_check(line, &err), &err), &submission, SCHEDULER_SLURM);

    ok |= play_if(explained(submission_parse_wanted(&submission, NULL, line, &err), &err),
                  &submission, SCHEDULER_OAR);
    ok |= play_if(explained(submission_parse_wanted(&submission, line, NULL, &err), &err),
                  &submission, SCHEDULER_OAR);
    return read_formula(line) || ok;
}

/* Each line as sbatch's -C, oarsub's -p, OAR's wanted_resources and a priority formula; or if it
 * begins with "name:", as a rule of --owner.
 */
bool fuzz_expressions(struct bytes input)
{
    return each_line(input, read_expression);
}
