#include "replay/shadow_watch.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/textfile.h"
#include "policies/config/load.h"
#include "replay/sacct_columns.h"
#include "replay/shadow_read.h"
#include "replay/trace.h"

/* Jobs that ended this long ago are asked for once more and then never again, so that a poll costs
 * Slurm's database no more on the tenth day than on the first.
 */
#define SETTLE_S HOUR_S
#define ENDED_STATES "BF,CA,CD,DL,F,NF,OOM,PR,RQ,RS,TO"

/* Polls in a row that said the same of a job or a node. */
struct sighting {
    sched_time from;
    sched_time last;
    const char *text;
};

typedef ARRAY(struct sighting) sighting_list;

/* By name. */
struct sightings {
    struct intern names;
    ARRAY(sighting_list) lists;
};

struct watch {
    const struct slurm_commands *commands;
    sched_time boot_time;
    sched_time first_poll; /* These two are TIME_NONE before any. */
    sched_time last_poll;

    /* A header, the jobs that ended before `settled`, and from `settled_size` on the others. */
    struct memory_file jobs;
    off_t header_size;
    off_t settled_size;
    sched_time settled;

    struct intern reasons;
    struct sightings waiting;
    struct sightings out_of_service;
};

static void sightings_add(struct sightings *sightings, const char *name, struct sighting seen,
                          sched_time last_poll)
{
    uint32_t id = intern_add_text(&sightings->names, name);

    ARRAY_EXTEND(sightings->lists, (size_t)id + 1);

    sighting_list *list = &sightings->lists.items[id];

    if (list->count && ARRAY_LAST(*list).last >= last_poll && ARRAY_LAST(*list).text == seen.text)
        ARRAY_LAST(*list).last = seen.last;
    else
        ARRAY_PUSH(*list, seen);
}

static void sightings_clear(struct sightings *sightings)
{
    ARRAY_EACH (list, sightings->lists)
        free(list->items);
    free(sightings->lists.items);
    intern_clear(&sightings->names);
}

/* What a reader said of a file in memory, with the command's name in place of the file's. */
static char *renamed(const char *text, const struct memory_file *file, const char *name)
{
    const char *at = strstr(text, file->path);

    return at ? xasprintf("%.*s%s's output%s", (int)(at - text), text, name,
                          at + strlen(file->path))
              : xstrdup(text);
}

static void rename_error(struct error *err, const struct memory_file *file, const char *name)
{
    char *message = renamed(err->message, file, name);

    snprintf(err->message, sizeof err->message, "%s", message);
    free(message);
}

static char *output_of(const struct watch *watch, const char *const *words, struct error *err)
{
    struct memory_file file;
    char *text = NULL;

    if (!memory_file_open(&file, err))
        return NULL;
    if (slurm_command_run(watch->commands, words, file.fd, err) &&
        !(text = textfile_read(file.path, err)))
        rename_error(err, &file, words[0]);
    memory_file_close(&file);
    return text;
}

static bool read_config(struct watch *watch, struct notes *notes, struct error *err)
{
    char *text = output_of(watch, (const char *[]){"scontrol", "show", "config", NULL}, err);

    if (!text)
        return false;
    watch->boot_time = shadow_read_config(text, notes);
    free(text);
    return true;
}

static bool write_header(struct watch *watch, struct error *err)
{
    char header[] = SACCT_EXPORT_COLUMNS "\n";

    for (char *comma = header; (comma = strchr(comma, ','));)
        *comma = '|';
    watch->header_size = watch->settled_size = sizeof header - 1;
    return write(watch->jobs.fd, header, sizeof header - 1) == watch->header_size ||
           FAIL(err, "cannot write a file in memory: %s", strerror(errno));
}

struct watch *watch_create(const struct slurm_commands *commands, sched_time since,
                           struct notes *notes, struct error *err)
{
    struct watch *watch = xcalloc(1, sizeof *watch);

    watch->commands = commands;
    watch->first_poll = watch->last_poll = TIME_NONE;
    watch->settled = max64(since, YEAR_S); /* Slurm refuses epoch seconds near zero. */
    if (memory_file_open(&watch->jobs, err) && write_header(watch, err) &&
        read_config(watch, notes, err))
        return watch;
    watch_destroy(watch);
    return NULL;
}

void watch_destroy(struct watch *watch)
{
    if (!watch)
        return;
    memory_file_close(&watch->jobs);
    intern_clear(&watch->reasons);
    sightings_clear(&watch->waiting);
    sightings_clear(&watch->out_of_service);
    free(watch);
}

sched_time watch_boot_time(const struct watch *watch)
{
    return watch->boot_time;
}

static bool poll_queue(struct watch *watch, sched_time now, struct error *err)
{
    char *text = output_of(
        watch, (const char *[]){"squeue", "-a", "-h", "-r", "-t", "PD", "-o", "%i|%r", NULL}, err);
    queue_listing queue = {0};
    bool ok = text && shadow_read_queue(text, &queue, err);

    ARRAY_EACH (row, queue)
        sightings_add(&watch->waiting, row->job,
                      (struct sighting){now, now, intern_keep(&watch->reasons, row->reason)},
                      watch->last_poll);
    ARRAY_FREE(queue);
    free(text);
    return ok;
}

static bool poll_nodes(struct watch *watch, sched_time now, struct error *err)
{
    const char *const words[] = {"scontrol", "-a", "show", "nodes", NULL};
    struct memory_file file;
    struct site *shown = NULL;

    if (!memory_file_open(&file, err))
        return false;
    if (slurm_command_run(watch->commands, words, file.fd, err) &&
        !(shown = site_load(file.path, NULL, err)))
        rename_error(err, &file, words[0]);
    memory_file_close(&file);
    if (!shown)
        return false;
    ARRAY_EACH (outage, shown->conditions.outages) {
        sightings_add(&watch->out_of_service, shown->nodes.items[outage->node].name,
                      (struct sighting){max64(outage->from, watch->last_poll), now, NULL},
                      watch->last_poll);
    }
    site_destroy(shown);
    return true;
}

/* The jobs that ended from `settled` to `ended_by`; or for TIME_NONE, all that existed since then.
 * "uts" marks epoch seconds, which no time zone can change.
 */
static bool ask_sacct(const struct watch *watch, sched_time ended_by, struct error *err)
{
    char from[TIME_TEXT_SIZE];
    char until[TIME_TEXT_SIZE];
    const char *columns = SACCT_EXPORT_COLUMNS;
    const char *words[] = {"sacct", "-aXDPn", "--noconvert", "-o",
                           columns, "-S",     from,          ended_by == TIME_NONE ? NULL : "-E",
                           until,   "-s",     ENDED_STATES,  NULL};

    snprintf(from, sizeof from, "uts%" PRId64, watch->settled);
    snprintf(until, sizeof until, "uts%" PRId64, ended_by);
    return slurm_command_run(watch->commands, words, watch->jobs.fd, err);
}

static bool poll_jobs(struct watch *watch, sched_time now, struct error *err)
{
    if (ftruncate(watch->jobs.fd, watch->settled_size) != 0)
        return FAIL(err, "cannot write a file in memory: %s", strerror(errno));
    if (now - watch->settled > 2 * SETTLE_S) {
        if (!ask_sacct(watch, now - SETTLE_S, err))
            return false;
        watch->settled = now - SETTLE_S;
        watch->settled_size = lseek(watch->jobs.fd, 0, SEEK_END);
    }
    return ask_sacct(watch, TIME_NONE, err);
}

static struct workload *read_jobs(const struct watch *watch, struct notes *notes, struct error *err)
{
    if (lseek(watch->jobs.fd, 0, SEEK_END) == watch->header_size)
        return workload_create();

    struct notes said = {0};
    struct workload *workload = trace_read((const char *[]){watch->jobs.path}, 1, NULL, &said, err);

    for (uint32_t id = 0; id < intern_count(&said.texts); id++) {
        char *text = renamed(intern_text(&said.texts, id), &watch->jobs, "sacct");

        notes_add_as(notes, said.kinds.items[id], "%s", text);
        free(text);
    }
    notes_clear(&said);
    if (!workload)
        rename_error(err, &watch->jobs, "sacct");
    return workload;
}

struct workload *watch_poll(struct watch *watch, sched_time now, struct notes *notes,
                            struct error *err)
{
    if (!poll_queue(watch, now, err) || !poll_nodes(watch, now, err))
        return NULL;
    if (watch->first_poll == TIME_NONE)
        watch->first_poll = now;
    watch->last_poll = now;
    return poll_jobs(watch, now, err) ? read_jobs(watch, notes, err) : NULL;
}

void watch_set_outages(const struct watch *watch, struct site *site)
{
    const struct sightings *out = &watch->out_of_service;

    ARRAY_EACH (outage, site->conditions.outages) {
        if (!outage->gpus && (outage->kind == OUTAGE_DOWN || outage->kind == OUTAGE_DRAIN))
            outage->until = min64(outage->until, max64(outage->from, watch->first_poll));
    }
    for (uint32_t id = 0; id < out->lists.count; id++) {
        uint32_t node = site_find_node(site, intern_text(&out->names, id));

        if (node == ID_NONE)
            continue;
        ARRAY_EACH (seen, out->lists.items[id])
            ARRAY_PUSH(site->conditions.outages,
                       (struct outage){OUTAGE_DRAIN, node, 0, seen->from, seen->last + 1});
    }
}

const char *watch_reason(const struct watch *watch, const char *job, sched_time at)
{
    uint32_t id = intern_find_text(&watch->waiting.names, job);

    if (id == ID_NONE)
        return NULL;
    ARRAY_EACH (seen, watch->waiting.lists.items[id]) {
        if (seen->last >= at)
            return seen->text;
    }
    return ARRAY_LAST(watch->waiting.lists.items[id]).text;
}
