#include "replay/oarstat_job.h"

#include <inttypes.h>

#include "base/hostlist.h"
#include "policies/config/oar_resources.h"
#include "policies/config/submission.h"
#include "replay/oar_units.h"

/* Every time zone is a whole number of these from UTC. */
#define ZONE_STEP_S (15 * MINUTE_S)

/* A job being read. */
struct oar_job {
    struct reading *reading;
    const json_t *json;
    struct oar_draft *draft;
    bool is_from_gantt;       /* OAR 2's, whose resources and times may be only planned. */
    struct submission typed;  /* From initial_request. */
    struct submission wanted; /* The request, from the best that the export has. */
    id_list resource_ids;
    text_list hosts;
};

static bool has_text(const json_t *job, const char *key)
{
    return *oar_text(job, key);
}

static bool has_allocation(const struct oar_job *job)
{
    return job->resource_ids.count || has_text(job->json, "actual_resources");
}

static bool check_form(const json_t *job, struct error *err)
{
    static const char *const needed[] = {"submissionTime", "startTime", "stopTime", "state"};
    const char *missing = json_is_object(job) ? NULL : "times";

    for (size_t i = 0; !missing && i < COUNT_OF(needed); i++) {
        if (!oar_field(job, needed[i]))
            missing = i == 0 ? "times" : needed[i];
    }
    if (!missing)
        return true;
    error_set(err, "has no %s, so the file cannot be replayed", missing);
    return oar_cure(err);
}

static bool read_phase(struct oar_job *job, struct error *err)
{
    static const char *const states[] = {
        [OAR_WAITING] = "waiting toackreservation",
        [OAR_HELD] = "hold",
        [OAR_RUNNING] = "running launching tolaunch finishing suspended resuming",
        [OAR_SUCCEEDED] = "terminated",
        [OAR_FAILED] = "",
        [OAR_ERROR] = "error toerror",
    };
    const json_t *exit_field = oar_field(job->json, "exit_code");
    char *state = xstrdup(oar_text(job->json, "state"));
    size_t phase = 0;
    int64_t exit_code = 0;

    for (char *at = state; *at; at++)
        *at |= 0x20;
    while (phase < COUNT_OF(states) && !is_one_of(state, states[phase]))
        phase++;
    free(state);
    if (phase == COUNT_OF(states)) {
        error_set(err, "state: \"%.80s\" is not a state of OAR's", oar_text(job->json, "state"));
        error_hint(err, "it should read like Terminated, Error, Running or Waiting");
        return false;
    }
    if (phase == OAR_SUCCEEDED && !oar_number(exit_field, "exit_code", INT32_MAX, &exit_code, err))
        return false;
    if (phase == OAR_SUCCEEDED && !exit_field)
        reading_remark(job->reading, "no exit code, so it is taken as completed");
    job->draft->phase = exit_code ? OAR_FAILED : (enum oar_phase)phase;
    return true;
}

/* `planned` is the job's startTime, which is the date asked for until the reservation starts. */
static sched_time reservation_date(const struct oar_job *job, sched_time planned)
{
    if (job->draft->record.attempt.start == TIME_NONE || job->typed.begin.kind != BEGIN_DATE)
        return planned;
    /* The request is in the server's zone, which may not be ours. */
    return job->typed.begin.seconds + round_down(planned - job->typed.begin.seconds, ZONE_STEP_S);
}

static bool read_times(struct oar_job *job, struct error *err)
{
    struct oar_draft *draft = job->draft;
    struct attempt *attempt = &draft->record.attempt;
    sched_time planned;

    if (!oar_time(job->reading, job->json, "submissionTime", 0, &attempt->submit, err) ||
        !oar_time(job->reading, job->json, "startTime", attempt->submit, &planned, err) ||
        !oar_time(job->reading, job->json, "stopTime", planned, &attempt->end, err))
        return false;

    /* A start alone does not prove that it ran: a reservation carries its date. */
    bool ran = draft->phase >= OAR_RUNNING && has_allocation(job);

    attempt->start = ran ? planned : TIME_NONE;
    attempt->eligible = attempt->submit;
    if (draft->record.job.flags & JOB_RESERVES)
        attempt->eligible = max64(attempt->submit, reservation_date(job, planned));
    draft->may_be_forecast = job->is_from_gantt && draft->phase > OAR_RUNNING &&
                             attempt->end == planned + draft->walltime_s;
    return true;
}

static void read_types(struct oar_job *job)
{
    const json_t *types = oar_field(job->json, "types");
    const char *reservation = oar_text(job->json, "reservation");
    uint16_t *flags = &job->draft->record.job.flags;
    bool idempotent = !types && job->typed.idempotent;

    for (size_t i = 0; i < json_array_size(types); i++) {
        const char *type = json_string_value(json_array_get(types, i));

        if (type && strcmp(type, "besteffort") == 0)
            *flags |= JOB_BESTEFFORT;
        else if (type && strcmp(type, "idempotent") == 0)
            idempotent = true;
        else
            reading_remark(job->reading,
                           "job types but besteffort and idempotent are not modelled");
    }
    if (strcmp(oar_text(job->json, "queue"), "besteffort") == 0)
        *flags |= JOB_BESTEFFORT;
    if (idempotent && *flags & JOB_BESTEFFORT)
        *flags |= JOB_REQUEUES;
    if (*reservation && strcmp(reservation, "None") != 0)
        *flags |= JOB_RESERVES;
    else if (strcmp(oar_text(job->json, "jobType"), "INTERACTIVE") == 0)
        *flags |= JOB_INTERACTIVE;
}

static int compare_ids(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* Adds to `ids`, and leaves each once: --gantt repeats a resource for each of the job's types. */
static bool read_ids(const json_t *object, const char *key, id_list *ids, struct error *err)
{
    const json_t *list = oar_field(object, key);
    size_t kept = 0;

    if (list && !json_is_array(list) && !json_is_null(list)) {
        error_set(err, "%s: not a list", key);
        return oar_cure(err);
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        int64_t id = 0;

        if (!oar_number(json_array_get(list, i), key, ID_NONE - 1, &id, err))
            return false;
        ARRAY_PUSH(*ids, (uint32_t)id);
    }
    ARRAY_SORT(*ids, compare_ids);
    ARRAY_EACH (id, *ids) {
        if (kept == 0 || *id != ids->items[kept - 1])
            ids->items[kept++] = *id;
    }
    ids->count = kept;
    return true;
}

/* OAR empties `dependencies` when the job ends; then only initial_request has them. */
static bool read_needs(struct oar_job *job, struct error *err)
{
    id_list numbers = {0};

    ARRAY_EACH (dependency, job->typed.dependencies)
        ARRAY_PUSH(numbers, dependency->number);

    bool ok = read_ids(job->json, "dependencies", &numbers, err);

    ARRAY_EACH (number, numbers)
        ARRAY_PUSH(job->draft->needs, (struct need_of_job){AFTER_ANY, *number, ID_NONE});
    free(numbers.items);
    return ok;
}

static void read_hosts(struct oar_job *job)
{
    const json_t *addresses = oar_field(job->json, "assigned_network_address");
    text_list *hosts = &job->hosts;
    size_t kept = 0;

    for (size_t i = 0; i < json_array_size(addresses); i++) {
        const char *host = json_string_value(json_array_get(addresses, i));

        if (host && *host)
            ARRAY_PUSH(*hosts, host);
    }
    natural_sort(hosts);
    ARRAY_EACH (host, *hosts) {
        if (kept == 0 || strcmp(*host, hosts->items[kept - 1]) != 0)
            hosts->items[kept++] = *host;
    }
    hosts->count = kept;
}

/* Whether the first alternative ends at the level of hosts, and so takes all that they have. */
static bool takes_whole_hosts(const char *resources)
{
    static const char *const levels[] = {"/host=", "/nodes=", "/network_address="};
    const char *last = memrchr(resources, '/', strcspn(resources, "\n"));

    for (size_t i = 0; last && i < COUNT_OF(levels); i++) {
        if (strncmp(last, levels[i], strlen(levels[i])) == 0)
            return true;
    }
    return false;
}

static void add_holding(struct oar_job *job)
{
    struct attempt *attempt = &job->draft->record.attempt;
    bool ran = attempt->start != TIME_NONE;
    struct holding holding = {.cpus = (int64_t)job->resource_ids.count,
                              .nodes = ID_NONE,
                              .gpu_types = ID_NONE,
                              .slices = ID_NONE};

    if (!ran || !job->resource_ids.count) {
        struct totals asked = ask_totals(&job->wanted.ask);

        holding.cpus = max64(asked.cpus, asked.gpus);
        holding.node_count = (uint32_t)asked.nodes;
        job->resource_ids.count = 0;
    }
    if (ran && !job->resource_ids.count && takes_whole_hosts(job->wanted.ask.resources)) {
        ARRAY_PUSH(job->resource_ids, OAR_WHOLE_HOSTS);
        holding.cpus = max64(holding.cpus, holding.node_count);
        reading_remark(job->reading, "it took whole hosts, which count as one resource each unless "
                                     "--site gives their size");
    }
    if (ran && job->hosts.count) {
        holding.node_count = (uint32_t)job->hosts.count;
        holding.nodes = reading_add_nodes(job->reading, &job->hosts);
    }
    attempt->holding =
        oar_add_holding(&job->reading->workload->recorded, &holding, &job->resource_ids);
}

/* What the job was given, as an -l: OAR 3's text has its words, and --gantt its resources. */
static char *describe_allocation(const struct oar_job *job)
{
    size_t count = job->resource_ids.count;
    size_t hosts = job->hosts.count;
    int64_t walltime_s = job->draft->walltime_s;
    char *shape;

    if (has_text(job->json, "actual_resources"))
        shape = xstrdup(oar_text(job->json, "actual_resources"));
    else if (count > 1 && hosts && count % hosts == 0)
        shape = xasprintf("/network_address=%zu/resource_id=%zu", hosts, count / hosts);
    else
        shape = xasprintf("/resource_id=%zu", count);

    char *whole = walltime_s
                      ? xasprintf("-l \"%s,walltime=%" PRId64 ":%" PRId64 ":%" PRId64 "\"", shape,
                                  walltime_s / HOUR_S, walltime_s / MINUTE_S % 60, walltime_s % 60)
                      : xasprintf("-l \"%s\"", shape);

    free(shape);
    return whole;
}

/* The -l options of the command line, each level after a slash as OAR writes them. */
static char *describe_typed(const struct oar_job *job)
{
    char *whole = xstrdup("");

    for (const char *at = job->typed.ask.resources; at && *at;) {
        size_t length = strcspn(at, "\n");
        bool is_bare = !strchr("/{", *at) && strncmp(at, "walltime=", strlen("walltime=")) != 0;
        char *longer = xasprintf("%s-l \"%s%.*s\" ", whole, is_bare ? "/" : "", (int)length, at);

        free(whole);
        whole = longer;
        at += length + (at[length] == '\n');
    }
    return whole;
}

/* NULL if the export tells nothing of the job's size. */
static char *find_request(const struct oar_job *job)
{
    enum oar_phase phase = job->draft->phase;
    bool needs_allocation = (phase >= OAR_RUNNING && phase != OAR_ERROR) ||
                            json_is_number(oar_field(job->json, "assigned_moldable_job"));

    if (needs_allocation && !has_allocation(job) && !oar_field(job->json, "assigned_resources"))
        return NULL;
    if (oar_field(job->json, "wanted_resources"))
        return xstrdup(oar_text(job->json, "wanted_resources"));
    if (has_allocation(job)) {
        reading_remark(job->reading, "no wanted_resources, so it asks for what it was given");
        return describe_allocation(job);
    }
    reading_remark(job->reading, "no wanted_resources and no allocation, so its size and walltime "
                                 "are those of its command line, or else oarsub's defaults");
    return describe_typed(job);
}

static bool read_request(struct oar_job *job, struct error *err)
{
    const char *line = oar_text(job->json, "initial_request");
    const char *queue = oar_text(job->json, "queue");

    if (job->is_from_gantt)
        reading_remark(job->reading,
                       "oarstat --gantt leaves out the dependencies of finished jobs, and all jobs "
                       "with no slot, such as those that were held or deleted early");
    else if (!*line)
        reading_remark(job->reading, "no initial_request, so the dependencies of a finished job "
                                     "are unknown; only root's export shows it for all");

    submission_recover(&job->typed, line);

    char *request = find_request(job);

    if (!request) {
        error_set(err, "has no assigned resources, as in OAR 3's JSON, so its size is unknown and "
                       "the file cannot be replayed");
        return oar_cure(err);
    }

    bool ok =
        submission_parse_wanted(&job->wanted, request, oar_text(job->json, "properties"), err);

    job->wanted.ask.partition = *queue ? queue : NULL;
    free(request);
    return ok;
}

static uint32_t add_name(struct intern *table, const char *text)
{
    char *name = xstrdup(text);

    text_undo_second_encoding(name);

    uint32_t id = *name ? intern_add_text(table, name) : ID_NONE;

    free(name);
    return id;
}

static void read_names(struct oar_job *job)
{
    struct workload *workload = job->reading->workload;
    struct workload_job *own = &job->draft->record.job;
    const char *owner = oar_text(job->json, "owner");
    const char *project = oar_text(job->json, "project");

    if (!*owner)
        reading_remark(job->reading, "no owner, so it is given to \"" USER_UNKNOWN "\"");
    own->user = add_name(&workload->users, *owner ? owner : USER_UNKNOWN);
    own->name = add_name(&workload->texts, oar_text(job->json, "name"));
    if (strcmp(project, "default") != 0)
        own->account = add_name(&workload->texts, project);
}

/* 0 if the request gives none. */
static int64_t first_walltime(const char *request)
{
    struct oar_resources resources = {0};
    struct error ignored;
    int64_t walltime_s =
        oar_resources_parse(request, &resources, &ignored) ? resources.walltime_s : 0;

    oar_resources_clear(&resources);
    return max64(walltime_s, 0);
}

static bool read_job(struct oar_job *job, struct error *err)
{
    struct record *record = &job->draft->record;
    const json_t *link = oar_field(job->json, "resubmit_job_id");
    int64_t resubmits = 0;

    read_hosts(job);
    if (!check_form(job->json, err) || !read_phase(job, err) ||
        !oar_number(link, "resubmit_job_id", RESUBMITS_UNTOLD - 1, &resubmits, err) ||
        !oar_number(oar_field(job->json, "walltime"), "walltime", TIME_MAX, &job->draft->walltime_s,
                    err) ||
        !read_ids(job->json, "assigned_resources", &job->resource_ids, err) ||
        !read_request(job, err))
        return false;
    read_types(job);
    if (!read_times(job, err) || !read_needs(job, err))
        return false;
    if (!job->draft->walltime_s && !oar_field(job->json, "events"))
        job->draft->walltime_s = first_walltime(job->wanted.ask.resources);
    record->resubmits = resubmits ? (uint32_t)resubmits : link ? ID_NONE : RESUBMITS_UNTOLD;
    if (record->attempt.submit == TIME_NONE)
        return true;
    record->job.ask = workload_add_ask(job->reading->workload, &job->wanted.ask);
    read_names(job);
    add_holding(job);
    return true;
}

bool oarstat_draft_job(struct reading *reading, uint32_t number, const json_t *json,
                       struct oar_draft *draft, struct error *err)
{
    struct oar_job job = {.reading = reading,
                          .json = json,
                          .draft = draft,
                          .is_from_gantt = json_object_get(json, "resource_id")};

    *draft = (struct oar_draft){.record = RECORD_BLANK};
    draft->record.job.number = number;

    bool ok = read_job(&job, err);

    submission_clear(&job.typed);
    submission_clear(&job.wanted);
    free(job.resource_ids.items);
    free(job.hosts.items);
    return ok;
}
