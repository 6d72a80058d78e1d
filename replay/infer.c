/* A site from a trace alone. */
#include <inttypes.h>

#include "base/hostlist.h"
#include "base/sizes.h"
#include "policies/config/load.h"
#include "policies/config/site_names.h"
#include "replay/peaks.h"
#include "replay/trace.h"

#define MADE_UP_NODES_MAX 100000
#define SITE_NAME "inferred"
#define UNTYPED "gpu"
#define CONSTRAINT_SIGNS "&|,()[] "
#define CURE "give --site: a slurm.conf, a folder of the scheduler's files, a YAML file or a preset"

struct inference {
    const struct workload *workload;
    struct site *site;
    struct peaks peaks;
    uint32_t *places; /* The site's index of each node in `peaks`; NULL if the nodes are made up. */
};

static bool is_swf(const struct workload *workload)
{
    for (uint32_t id = 0; id < intern_count(&workload->asks); id++) {
        const struct ask *ask = intern_bytes(&workload->asks, id);
        struct ask bare = {.tasks = ask->tasks, .limit_s = ask->limit_s};

        if (memcmp(ask, &bare, sizeof bare) != 0)
            return false;
    }
    return workload->scheduler == SCHEDULER_NATIVE;
}

static struct site *infer_machine(const struct workload *workload, struct notes *notes,
                                  struct error *err)
{
    struct site *site = site_create_for(SITE_NAME, SCHEDULER_NATIVE);
    int64_t cpus = workload->machine_cpus;

    if (!cpus) {
        struct peaks peaks = {0};

        peaks_measure(&peaks, workload);
        cpus = min64(max64(peaks.whole.cpus, 1), CPUS_MAX);
        peaks_clear(&peaks);
        ARRAY_EACH (job, workload->jobs)
            cpus = max64(cpus, workload_ask(workload, job)->tasks);
        notes_add(notes,
                  "no --site and no MaxProcs: the machine is inferred to have %" PRId64
                  " processors, the most seen in use",
                  cpus);
    }
    site_add_node(site, "machine", cpus, 0);
    site_complete(site);
    if (site_apply_policy(site, "easy", NULL, err))
        return site;
    site_destroy(site);
    return NULL;
}

/* GPUs whose type was not seen are taken to be like the node's commonest. */
static bool add_seen_gpus(struct inference *inference, uint32_t node, const struct node_peak *peak,
                          struct error *err)
{
    const struct intern *types = &inference->peaks.gpu_types;
    const char *commonest =
        peak->types_nearby ? intern_text(types, lowest_bit(peak->types_nearby)) : UNTYPED;
    int64_t most = 0;
    int64_t left = peak->most[PEAK_GPUS];

    for (uint32_t type = 0; type < intern_count(types) && type < GPU_TYPES_MAX; type++) {
        int64_t count = peak->most[PEAK_TYPED + type];

        if (!site_add_gpus(inference->site, node, intern_text(types, type), count, err))
            return false;
        left -= count;
        if (count > most) {
            most = count;
            commonest = intern_text(types, type);
        }
    }
    return site_add_gpus(inference->site, node, commonest, left, err);
}

static bool add_seen_nodes(struct inference *inference, struct error *err)
{
    const struct peaks *peaks = &inference->peaks;
    text_list names = {0};
    bool ok = true;

    for (uint32_t id = 0; id < intern_count(&peaks->names); id++)
        ARRAY_PUSH(names, intern_text(&peaks->names, id));
    natural_sort(&names);
    inference->places = xcalloc(names.count, sizeof *inference->places);
    ARRAY_EACH (name, names) {
        uint32_t id = intern_find_text(&peaks->names, *name);
        const struct node_peak *peak = &peaks->nodes.items[id];

        if (!(ok = site_check_new_node(inference->site, *name, err)))
            break;
        inference->places[id] =
            site_add_node(inference->site, *name, min64(max64(peak->most[PEAK_CPUS], 1), CPUS_MAX),
                          min64(peak->most[PEAK_MEM_MIB], MEM_MIB_MAX));
        if (!(ok = add_seen_gpus(inference, inference->places[id], peak, err)))
            break;
    }
    free(names.items);
    return ok;
}

static int64_t parts_for(int64_t total, int64_t part)
{
    return part ? (total + part - 1) / part : 0;
}

static void widen(struct totals *node, struct totals job)
{
    int64_t nodes = max64(job.nodes, 1);

    node->nodes = max64(node->nodes, nodes);
    node->cpus = max64(node->cpus, parts_for(job.cpus, nodes));
    node->mem_mib = max64(node->mem_mib, parts_for(job.mem_mib, nodes));
    node->gpus = max64(node->gpus, parts_for(job.gpus, nodes));
}

/* A node that any job's share fits on, and in `nodes` the most that a job takes. Jobs that a
 * history shows as never started may have asked for the impossible, so they count only if none did.
 */
static struct totals largest_share(const struct workload *workload)
{
    const struct history *history = &workload->recorded;
    struct totals node = {.nodes = 1, .cpus = 1};
    bool has_starts = false;

    ARRAY_EACH (attempt, history->attempts) {
        const struct holding *held = history_holding(history, attempt);

        if (attempt->start == TIME_NONE)
            continue;
        has_starts = true;
        widen(&node, (struct totals){held->node_count, held->cpus, held->mem_mib, held->gpus});
    }
    for (uint32_t id = 0; !has_starts && id < intern_count(&workload->asks); id++)
        widen(&node, ask_totals(intern_bytes(&workload->asks, id)));
    return node;
}

/* Adds each word of `list`, which may be NULL, to `words`. */
static void add_words(struct intern *words, const char *list, const char *separators)
{
    while (list && *(list += strspn(list, separators))) {
        size_t length = strcspn(list, separators);

        /* "a100*2" counts nodes with the feature a100. */
        intern_add(words, list, (size_t)min64((int64_t)length, (int64_t)strcspn(list, "*")));
        list += length;
    }
}

/* For a trace that names no nodes: equal ones, enough for the most that was held at once. */
static bool make_up_nodes(struct inference *inference, struct error *err)
{
    const struct workload *workload = inference->workload;
    struct intern *types = &inference->peaks.gpu_types;
    struct totals size = largest_share(workload);
    struct totals whole = inference->peaks.whole;

    for (uint32_t id = 0; id < intern_count(&workload->asks); id++)
        add_words(types, ((const struct ask *)intern_bytes(&workload->asks, id))->gpu_type, ",");
    if (intern_count(types) == 0)
        intern_add_text(types, UNTYPED);

    int64_t count =
        max64(max64(size.nodes * intern_count(types), parts_for(whole.cpus, size.cpus)),
              max64(parts_for(whole.mem_mib, size.mem_mib), parts_for(whole.gpus, size.gpus)));

    if (count > MADE_UP_NODES_MAX || size.cpus > CPUS_MAX)
        return FAIL(err, "the jobs are too large for a site to be inferred");
    for (uint32_t node = 0; node < count; node++) {
        char *name = xasprintf("node%" PRIu32, node + 1);

        site_add_node(inference->site, name, size.cpus, size.mem_mib);
        free(name);
        if (!site_add_gpus(inference->site, node, intern_text(types, node % intern_count(types)),
                           size.gpus, err))
            return false;
    }
    return true;
}

static bool has_feature(const struct node *node, const char *feature)
{
    ARRAY_EACH (each, node->features) {
        if (strcmp(*each, feature) == 0)
            return true;
    }
    return false;
}

/* Gives the node the features of a constraint that it met. With a choice, one is enough. */
static void add_features(struct site *site, struct node *node, const char *constraint,
                         bool with_choices)
{
    struct intern words = {0};
    bool is_choice = strchr(constraint, '|');
    bool has_one = false;

    add_words(&words, constraint, CONSTRAINT_SIGNS);
    for (uint32_t id = 0; id < intern_count(&words); id++)
        has_one |= has_feature(node, intern_text(&words, id));
    for (uint32_t id = 0; id < intern_count(&words); id++) {
        bool is_wanted =
            !is_choice || (with_choices && (strpbrk(constraint, "&,") || (!has_one && id == 0)));

        if (is_wanted && !has_feature(node, intern_text(&words, id)))
            ARRAY_PUSH(node->features, intern_keep(&site->strings, intern_text(&words, id)));
    }
    intern_clear(&words);
}

static void add_partitions(struct site *site, const struct workload *workload)
{
    struct intern names = {0};

    for (uint32_t id = 0; id < intern_count(&workload->asks); id++)
        add_words(&names, ((const struct ask *)intern_bytes(&workload->asks, id))->partition, ",");
    for (uint32_t id = 0; id < intern_count(&names); id++) {
        const char *name = intern_text(&names, id);
        uint32_t index = site_add_partition(site, name);
        struct partition *partition = &site->partitions.items[index];

        if (workload->scheduler == SCHEDULER_OAR && strcmp(name, "besteffort") == 0) {
            partition->besteffort = true;
            partition->tier = 0;
        }
        partition->is_default = workload->scheduler == SCHEDULER_OAR && !strcmp(name, "default");
    }
    intern_clear(&names);
}

/* What jobs tell about a node that they ran on. Both texts are the workload's, or NULL. */
struct sighting {
    const char *partition;
    const char *constraint;
    size_t node;
};

static void list_sightings(const struct inference *inference, struct intern *sightings)
{
    const struct workload *workload = inference->workload;

    for (uint32_t id = 0; !inference->places && id < intern_count(&workload->asks); id++) {
        const struct ask *ask = intern_bytes(&workload->asks, id);

        for (size_t node = 0; ask->constraint && node < inference->site->nodes.count; node++)
            intern_add(sightings, &(struct sighting){NULL, ask->constraint, node},
                       sizeof(struct sighting));
    }
    if (!inference->places)
        return;
    ARRAY_EACH (attempt, workload->recorded.attempts) {
        const struct ask *ask = workload_ask(workload, &workload->jobs.items[attempt->job]);

        ARRAY_EACH (id, inference->peaks.holding_nodes.items[attempt->holding]) {
            struct sighting sighting = {ask->partition, ask->constraint, inference->places[*id]};

            intern_add(sightings, &sighting, sizeof sighting);
        }
    }
}

static void apply_sightings(struct site *site, const struct intern *sightings)
{
    size_t node_count = site->nodes.count;
    bool *is_member = xcalloc(site->partitions.count * node_count + 1, sizeof *is_member);

    /* Constraints that leave no choice go first, since they may settle the others. */
    for (int with_choices = 0; with_choices <= 1; with_choices++) {
        for (uint32_t id = 0; id < intern_count(sightings); id++) {
            const struct sighting *seen = intern_bytes(sightings, id);
            uint32_t partition =
                seen->partition ? site_find_partition(site, seen->partition) : ID_NONE;

            if (seen->constraint)
                add_features(site, &site->nodes.items[seen->node], seen->constraint, with_choices);
            if (partition != ID_NONE)
                is_member[partition * node_count + seen->node] = true;
        }
    }
    for (size_t i = 0; i < site->partitions.count; i++) {
        const bool *row = is_member + i * node_count;
        /* OAR's queues share the nodes, and a partition where nothing ran could be any. */
        bool has_all = site->scheduler == SCHEDULER_OAR || !memchr(row, true, node_count);

        for (uint32_t node = 0; node < node_count; node++) {
            if (has_all || row[node])
                ARRAY_PUSH(site->partitions.items[i].nodes, node);
        }
    }
    free(is_member);
}

static void note_inference(const struct inference *inference, struct notes *notes)
{
    static const char *const policies[] = {
        [SCHEDULER_NATIVE] = "evenq's", [SCHEDULER_SLURM] = "Slurm's", [SCHEDULER_OAR] = "OAR's"};
    struct totals totals = site_totals(inference->site);

    notes_add(notes,
              "no --site, so one is inferred from the trace (nodes: %" PRId64 ", CPUs: %" PRId64
              ", GPUs: %" PRId64 ") with %s default policy; %s",
              totals.nodes, totals.cpus, totals.gpus, policies[inference->site->scheduler],
              inference->places
                  ? "each node has only the most seen in use on it, so utilization may read high"
                  : "the trace names no nodes, so they are made up to fit the largest jobs, and "
                    "utilization and simulated waits say little");
}

struct site *trace_infer_site(const struct workload *workload, struct notes *notes,
                              struct error *err)
{
    if (workload->machine_cpus || is_swf(workload))
        return infer_machine(workload, notes, err);

    struct inference inference = {.workload = workload,
                                  .site = site_create_for(SITE_NAME, workload->scheduler)};
    struct intern sightings = {0};

    peaks_measure(&inference.peaks, workload);
    if (inference.peaks.nodes.count ? add_seen_nodes(&inference, err)
                                    : make_up_nodes(&inference, err)) {
        add_partitions(inference.site, workload);
        list_sightings(&inference, &sightings);
        apply_sightings(inference.site, &sightings);
        site_complete(inference.site);
        note_inference(&inference, notes);
    } else {
        error_locate(err, "cannot infer a site from the trace");
        error_hint(err, CURE);
        site_destroy(inference.site);
        inference.site = NULL;
    }
    intern_clear(&sightings);
    peaks_clear(&inference.peaks);
    free(inference.places);
    return inference.site;
}
