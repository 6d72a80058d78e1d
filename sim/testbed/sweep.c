#include "sim/testbed/sweep.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "base/text.h"
#include "sim/crew.h"
#include "sim/testbed/digest.h"
#include "sim/testbed/score.h"

struct sweeper {
    const struct study *study;
    const struct sweep_order *order;
    struct sweep_file *file;
    struct scoring scoring;
    uint64_t demand; /* Its digest. */
    size_t kept;
    size_t tasks;
    double began_s;
    time_t committed_at;
    struct notes *notes;
    bool has_failed;
    struct error *err;
};

struct swept {
    size_t run;
    uint64_t seed;
    struct point point;
    double *score; /* NULL on failure. */
    struct notes notes;
    struct error err;
};

static void *play(void *context, size_t task)
{
    const struct sweeper *sweeper = context;
    const struct study *study = sweeper->study;
    struct swept *swept = xcalloc(1, sizeof *swept);
    struct variant variant;

    swept->run =
        (sweeper->kept + task) * (size_t)sweeper->order->shards + (size_t)sweeper->order->shard - 1;
    swept->seed = study->first_seed + swept->run % study->replicas;
    swept->point = study_point(study, swept->run / study->replicas);
    /* Each run's warnings have counts of their own, and would pile up. */
    if (variant_init(&variant, study, &swept->point, TIME_NEVER, &swept->err))
        swept->score =
            score_run(&variant, &sweeper->scoring, swept->seed, task == 0 ? &swept->notes : NULL);
    variant_clear(&variant);
    return swept;
}

/* Takes over `text`. */
static char *printable(char *text)
{
    char *safe = text_printable(text);

    free(text);
    return safe;
}

static void store_point(struct sweeper *sweeper, const struct point *point, long long index)
{
    char *policy = text_printable(point->basis->name);
    char *name = printable(point_title(sweeper->study, point));

    sweep_file_execute(sweeper->file, "INSERT OR IGNORE INTO points VALUES (%lld, %Q, %Q)", index,
                       policy, name);
    for (size_t i = 0; i < point->changes.count; i++) {
        char *key = text_printable(point->changes.items[i]);
        char *value = key;

        strsep(&value, "=");
        sweep_file_execute(sweeper->file,
                           "INSERT OR IGNORE INTO settings VALUES (%lld, %d, %Q, %Q)", index,
                           (int)i + 1, key, value);
        free(key);
    }
    free(policy);
    free(name);
}

static void store(struct sweeper *sweeper, const struct swept *swept)
{
    long long point = (long long)(swept->run / sweeper->study->replicas);
    sqlite3_str *marks = sqlite3_str_new(NULL);

    for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
        sqlite3_str_appendall(marks, ", ?");
    store_point(sweeper, &swept->point, point);

    sqlite3_stmt *insert = sweep_file_query(
        sweeper->file, "INSERT INTO runs VALUES (%lld, '%016llx', %lld, %lld%s)",
        (long long)swept->run,
        (unsigned long long)digest_run(sweeper->demand, &swept->point, swept->seed), point,
        (long long)swept->seed, sqlite3_str_value(marks));

    /* SQLite stores NAN as NULL. */
    for (int metric = 0; insert && metric < METRIC_COUNT; metric++)
        sqlite3_bind_double(insert, metric + 1, swept->score[metric]);
    sweep_file_row(sweeper->file, insert);
    sqlite3_free(sqlite3_str_finish(marks));
    /* So a kill costs a second's runs at most. */
    if (time(NULL) != sweeper->committed_at)
        sweep_file_execute(sweeper->file, "COMMIT; BEGIN");
    sweeper->committed_at = time(NULL);
}

static bool take(void *context, size_t task, void *result)
{
    struct sweeper *sweeper = context;
    struct swept *swept = result;

    if (!sweeper->has_failed && swept->score)
        store(sweeper, swept);
    else if (!sweeper->has_failed)
        *sweeper->err = swept->err;
    sweeper->has_failed |= !swept->score;
    notes_add_new(sweeper->notes, &swept->notes);
    study_report(sweeper->study, task + 1, sweeper->tasks, sweeper->began_s);
    notes_clear(&swept->notes);
    point_clear(&swept->point);
    free(swept->score);
    free(swept);
    return !sweeper->has_failed && !sweeper->file->has_failed;
}

bool sweep_run(const struct study *study, const struct sweep_order *order, struct sweep_file *file,
               int64_t *kept, struct notes *notes, struct error *err)
{
    struct sweeper sweeper = {
        .study = study,
        .order = order,
        .file = file,
        .scoring = {.window = study->window, .arrivals = study_arrivals(study)},
        .demand = digest_demand(study),
        .began_s = study_clock_s(),
        .notes = notes,
        .err = err};
    struct sweep_label label = {.runs = (int64_t)(study_point_count(study) * study->replicas),
                                .shard = order->shard,
                                .shards = order->shards};
    enum sweep_found found = SWEEP_NONE;

    *file = (struct sweep_file){0};
    snprintf(label.digest, sizeof label.digest, "%016" PRIx64, digest_study(sweeper.demand, study));
    *kept = sweep_label_runs(&label);
    if (order->path && !sweep_file_look(order->path, &label, &found, err))
        return false;
    if (found == SWEEP_SAME)
        return sweep_file_open(file, order->path, &label, err);

    char *partial = order->path ? xasprintf("%s" SWEEP_PARTIAL, order->path) : NULL;
    bool ok = sweep_file_begin(file, partial, &label, err);

    free(partial);
    if (!ok)
        return false;
    if (found == SWEEP_OTHER)
        order->warn_of_replacing(order->path);

    char *command = text_printable(order->command);

    sweep_file_execute(file, "INSERT OR IGNORE INTO meta VALUES ('command', %Q)", command);
    free(command);
    /* Runs are stored in order, so those that are there are the first. */
    *kept = sweep_file_number(file, "SELECT count(*) FROM runs");
    sweeper.kept = (size_t)*kept;
    sweeper.tasks = (size_t)max64(sweep_label_runs(&label) - *kept, 0);
    crew_run(&(struct crew){sweeper.tasks, study->threads, CREW_SLACK, play, take, &sweeper});
    return !sweeper.has_failed && sweep_file_finish(file, order->path, err);
}
