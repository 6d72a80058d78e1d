/* Traces of every format. Whatever is accepted must be summarized, run, and be written as a CSV
 * that reads back the same.
 */
#include "replay/anonymize.h"
#include "replay/owners.h"
#include "replay/trace.h"
#include "sim/jobs_csv.h"
#include "sim/ledger_csv.h"
#include "sim/swf_write.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/uses.h"

#define EXERCISED_JOBS_MAX 200
/* In place of the real bound, which takes seconds to reach. */
#define EXPANSION_MAX 10000

/* The value of a first line "FLAG VALUE", which is cut off; or NULL. */
static char *cut_flag(struct bytes *input, const char *flag)
{
    if (input->size < strlen(flag) || memcmp(input->data, flag, strlen(flag)) != 0)
        return NULL;
    bytes_cut(input, flag);
    return bytes_text(bytes_cut(input, "\n"));
}

static char *ledger_text(const struct workload *workload)
{
    char *text = NULL;
    FILE *stream = open_memstream(&text, &(size_t){0});

    INVARIANT(stream);
    ledger_csv_write(stream,
                     &(struct results){.workload = workload, .history = &workload->recorded});
    INVARIANT(fclose(stream) == 0);
    return text;
}

static void write_and_read(const struct workload *workload)
{
    char *text = ledger_text(workload);
    char *path = folder_write("written.csv", (struct bytes){text, strlen(text)});
    struct error err;
    struct workload *copy = trace_read((const char *[]){path}, 1, NULL, NULL, &err);

    if (!copy)
        fputs(text, stderr);
    require(copy, &err);

    char *again = ledger_text(copy);

    require_same(text, again);
    workload_destroy(copy);
    free(again);
    free(path);
    free(text);
}

static void write_lossy_forms(const struct results *results, struct notes *notes)
{
    FILE *stream = fopen("/dev/null", "we");

    INVARIANT(stream);
    jobs_csv_write(stream, results->workload, results->history);
    swf_write(stream, results, notes);
    fclose(stream);
}

static void exercise(struct workload *workload, bool has_site, struct notes *notes)
{
    struct error err = {0};
    struct site *site =
        has_site ? sample_site(workload->scheduler) : trace_infer_site(workload, notes, &err);
    struct results results = {.workload = workload, .history = &workload->recorded, .site = site};

    if (explained(site, &err)) {
        run_prepare_site(site, workload, notes);
        require_site_reads_back(site);
    }
    if (!workload->is_simulated || (!has_site && !workload->lost_conditions))
        trace_settle(workload, has_site ? site : NULL, notes);
    digest(&results);
    write_and_read(workload);
    write_lossy_forms(&results, notes);
    /* Slurm's and OAR's timers make a run's cost grow with its length. */
    if (site)
        put_to_use(site, workload, has_site ? workload->jobs.items[0].submit + DAY_S : 0, notes);
    anonymize_workload(workload);
    site_destroy(site);
}

static bool apply_owners(struct workload *workload, const char *user, struct bytes table,
                         struct notes *notes, struct error *err)
{
    char *path = folder_write("owners.csv", table);
    char *rule = xasprintf("%.*s=%s", (int)strcspn(user, "="), user, path);
    bool ok = owners_apply(workload, rule, notes, err);

    free(rule);
    free(path);
    return ok;
}

/* A file, or two with a line of a form feed between them. These lines may come first, in order:
 * "--site" for the sample site; "--columns VALUE"; "--owner USER", whose table is the second file.
 */
bool fuzz_trace(struct bytes input)
{
    folder_reset();

    char *site = cut_flag(&input, "--site");
    char *columns = cut_flag(&input, "--columns ");
    char *owner = cut_flag(&input, "--owner ");
    char *first = folder_write("first", bytes_cut(&input, "\f\n"));
    char *second = input.size && !owner ? folder_write("second", input) : NULL;
    struct trace_options options = {.columns = columns, .expansion_max = EXPANSION_MAX};
    struct notes notes = {0};
    struct error err = {0};
    struct workload *workload =
        trace_read((const char *[]){first, second}, second ? 2 : 1, &options, &notes, &err);
    bool ok = workload && (!owner || apply_owners(workload, owner, input, &notes, &err));

    if (explained(ok, &err) && workload && workload->jobs.count <= EXERCISED_JOBS_MAX)
        exercise(workload, site, &notes);
    workload_destroy(workload);
    notes_clear(&notes);
    free(second);
    free(first);
    free(owner);
    free(columns);
    free(site);
    return ok;
}
