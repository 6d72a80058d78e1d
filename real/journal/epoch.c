#include "real/journal/epoch.h"

#include "policies/config/site_yaml.h"

CHOICES(decision_choice, "start", "stop", "requeue", "reject", "breach")

struct epoch *epoch_create(const char *site_yaml, struct error *err)
{
    struct yaml *root = yaml_parse(site_yaml, "the journal's site", err);
    struct site *site = root ? site_from_yaml(root, "site", err) : NULL;

    yaml_destroy(root);
    if (!site)
        return NULL;

    struct epoch *epoch = xcalloc(1, sizeof *epoch);

    site_complete(site);
    epoch->site = site;
    epoch->pool = request_pool_create(site);
    /* With one origin for all epochs, a restart shifts no timer. */
    epoch->sched = sched_create(site, 0);
    ARRAY_EACH (node, site->nodes)
        intern_add_text(&epoch->node_names, node->name);
    return epoch;
}

void epoch_destroy(struct epoch *epoch)
{
    if (!epoch)
        return;
    sched_destroy(epoch->sched);
    request_pool_destroy(epoch->pool);
    site_destroy(epoch->site);
    intern_clear(&epoch->numbers);
    intern_clear(&epoch->node_names);
    json_decref(epoch->last_ask);
    free(epoch->slices.items);
    free(epoch);
}

const struct request *epoch_request(struct epoch *epoch, const struct ask *ask, bool besteffort,
                                    struct notes *notes)
{
    json_t *written = fields_to_json(&ask_layout, ask);

    if (notes || besteffort != epoch->last_is_besteffort || !json_equal(written, epoch->last_ask))
        epoch->last_request = ask_compile(ask, besteffort, epoch->site, epoch->pool, notes);
    json_decref(epoch->last_ask);
    epoch->last_ask = written;
    epoch->last_is_besteffort = besteffort;
    return epoch->last_request;
}

job_id epoch_job(const struct epoch *epoch, uint32_t number)
{
    return intern_find(&epoch->numbers, &number, sizeof number);
}

uint32_t epoch_number(const struct epoch *epoch, job_id id)
{
    return *(const uint32_t *)intern_bytes(&epoch->numbers, id);
}

uint32_t epoch_association(const struct epoch *epoch, const char *user, const char *account)
{
    const struct site *site = epoch->site;
    uint32_t id = intern_find_text(&site->users, user);
    uint32_t named =
        site_find_association(site, id, account ? site_find_account(site, account) : ID_NONE);

    return named != ID_NONE ? named : site_find_association(site, id, ID_NONE);
}

uint32_t epoch_qos(const struct epoch *epoch, const char *name, uint32_t association)
{
    uint32_t qos = name ? site_find_qos(epoch->site, name) : ID_NONE;

    return qos != ID_NONE ? qos : site_default_qos(epoch->site, association);
}

bool epoch_allocation(struct epoch *epoch, const part_list *parts, struct allocation *out,
                      struct error *err)
{
    epoch->slices.count = 0;
    ARRAY_EACH (part, *parts) {
        uint32_t node = epoch_node(epoch, part->node);

        if (node == ID_NONE || part->gpus & ~node_gpus(&epoch->site->nodes.items[node], ID_NONE))
            return FAIL(err, "the site lacks %s %s", node == ID_NONE ? "the node" : "a GPU of",
                        part->node ? part->node : "without a name");
        ARRAY_PUSH(epoch->slices,
                   (struct slice){node, (int32_t)part->cpus, part->mem_mib, part->gpus});
    }
    ARRAY_SORT(epoch->slices, slice_compare);
    *out = (struct allocation){epoch->slices.items, epoch->slices.count};
    return true;
}

static char *types_of(const struct site *site, const struct node *node, uint64_t gpus)
{
    char *types = NULL;

    for (; gpus; gpus &= gpus - 1) {
        const char *type = site->gpu_types.items[node->devices.items[lowest_bit(gpus)].type].name;
        char *longer = types ? xasprintf("%s,%s", types, type) : xstrdup(type);

        free(types);
        types = longer;
    }
    return types;
}

part_list epoch_parts(const struct epoch *epoch, struct allocation allocation)
{
    part_list parts = {xcalloc(allocation.count, sizeof *parts.items), allocation.count,
                       allocation.count};

    for (size_t i = 0; i < allocation.count; i++) {
        const struct slice *slice = &allocation.slices[i];
        const struct node *node = &epoch->site->nodes.items[slice->node];

        parts.items[i] = (struct part){.node = xstrdup(node->name),
                                       .cpus = slice->cpus,
                                       .mem_mib = slice->mem_mib,
                                       .gpus = slice->gpus,
                                       .gpu_types = types_of(epoch->site, node, slice->gpus)};
    }
    return parts;
}

/* A user whom the site does not list gets one share under the root, as in a simulation. */
static uint32_t enrol(struct epoch *epoch, const struct fact *fact)
{
    const char *user = fact->user ? fact->user : "";
    uint32_t association = epoch_association(epoch, user, fact->account);
    struct event event = {.kind = EVENT_CONFIGURE, .at = fact->at, .configure = epoch->site};
    struct error impossible;

    if (association == ID_NONE) {
        association = site_add_user(epoch->site, ROOT_ASSOCIATION, user);
        INVARIANT(sched_apply(epoch->sched, &event, &impossible));
    }
    return association;
}

static bool resume(struct epoch *epoch, job_id id, const struct job_spec *spec,
                   const struct fact *fact, struct error *err)
{
    struct job_progress progress = {
        .stage = fact->stage,
        .attempt = fact->attempt,
        .rank = fact->rank,
        .submitted = fact->submitted,
        .eligible = fact->eligible,
        .boost = fact->boost,
        .boost_until = fact->boost_until,
        .has_started = fact->attempt > 1,
        .is_cancelled = fact->is_cancelled,
        .alternative = fact->alternative,
        .start = fact->start,
        .limit_s = fact->limit_s,
        .besteffort = fact->runs_besteffort,
        .stop_reason = fact->stop_reason,
    };

    return epoch_allocation(epoch, &fact->parts, &progress.allocation, err) &&
           sched_resume(epoch->sched, fact->at, id, spec, &progress, err);
}

static bool add_job(struct epoch *epoch, const struct fact *fact, struct error *err)
{
    dependency_list dependencies = {0};
    job_id id = intern_count(&epoch->numbers);
    uint32_t association = enrol(epoch, fact);

    ARRAY_EACH (dependency, fact->dependencies)
        ARRAY_PUSH(dependencies,
                   (struct dependency){dependency->kind, epoch_job(epoch, dependency->job)});

    struct job_spec spec = {
        .request = epoch_request(epoch, &fact->ask, fact->besteffort, NULL),
        .number = fact->job,
        .association = association,
        .qos = epoch_qos(epoch, fact->qos, association),
        .nice = (int32_t)fact->nice,
        .besteffort = fact->besteffort,
        .interactive = fact->interactive,
        .requeues = fact->requeues,
        .held = fact->held,
        .reserves = fact->reserves,
        .begin = fact->begin,
        .array = fact->array,
        .throttle = fact->throttle,
        .dependency_count = (uint32_t)dependencies.count,
        .dependencies = dependencies.items,
    };
    struct event event = {.kind = EVENT_SUBMIT, .at = fact->at, .job = id, .submit = &spec};
    bool ok = fact->fact == FACT_SUBMIT ? sched_apply(epoch->sched, &event, err)
                                        : resume(epoch, id, &spec, fact, err);

    if (ok)
        intern_add(&epoch->numbers, &fact->job, sizeof fact->job);
    free(dependencies.items);
    return ok;
}

static bool recall_use(struct epoch *epoch, const struct fact *fact, struct error *err)
{
    uint32_t partition =
        fact->partition ? site_find_partition(epoch->site, fact->partition) : ID_NONE;

    if (!(fact->billed >= 0 && fact->used >= 0 && fact->asked >= 0))
        return FAIL(err, "usage must not be negative");

    struct past_use use = {
        .association = enrol(epoch, fact),
        .partition = partition != ID_NONE ? partition : site_default_partition(epoch->site),
        .until = fact->until,
        .billed = fact->billed,
        .used = fact->used,
        .asked = fact->asked,
    };

    sched_recall_use(epoch->sched, fact->at, &use);
    return true;
}

static bool apply_event(struct epoch *epoch, const struct fact *fact, struct error *err)
{
    struct event event = {
        .at = fact->at, .job = epoch_job(epoch, fact->job), .attempt = fact->attempt};

    switch (fact->fact) {
    case FACT_CANCEL:
        event.kind = EVENT_CANCEL;
        break;
    case FACT_HOLD:
        event.kind = EVENT_HOLD;
        break;
    case FACT_UNHOLD:
        event.kind = EVENT_UNHOLD;
        break;
    case FACT_MODIFY:
        event.kind = EVENT_MODIFY;
        event.modify.request = epoch_request(epoch, &fact->ask, fact->besteffort, NULL);
        event.modify.nice = (int32_t)fact->nice;
        event.modify.boost = fact->boost;
        event.modify.boost_until = fact->boost_until;
        break;
    case FACT_STARTED:
        event.kind = EVENT_STARTED;
        event.started.since = fact->start;
        event.started.alternative = fact->alternative;
        if (!epoch_allocation(epoch, &fact->parts, &event.started.allocation, err))
            return false;
        break;
    case FACT_ENDED:
        event.kind = EVENT_ENDED;
        event.ended.state = fact->state;
        event.ended.again = fact->is_again;
        event.ended.again_at = fact->at;
        break;
    case FACT_RELEASED:
        event.kind = EVENT_RELEASED;
        break;
    case FACT_NODE:
        event.kind = EVENT_NODE;
        event.node.node = epoch_node(epoch, fact->node);
        event.node.gpus = fact->gpus;
        event.node.state = fact->is_up ? NODE_UP : NODE_DRAINED;
        break;
    case FACT_RESERVE:
        event.kind = EVENT_RESERVE;
        event.reserve.node = epoch_node(epoch, fact->node);
        event.reserve.gpus = fact->gpus;
        event.reserve.during = (struct time_range){fact->from, fact->until};
        break;
    default:
        return FAIL(err, "a decision is no event");
    }
    return sched_apply(epoch->sched, &event, err);
}

bool epoch_apply(struct epoch *epoch, const struct fact *fact, struct error *err)
{
    if (fact->at < epoch->now || fact->at > TIME_MAX)
        return FAIL(err, "a fact is out of the order of time");
    epoch->now = fact->at;
    if (fact->fact == FACT_USE)
        return recall_use(epoch, fact, err);
    if (fact->fact > FACT_RECALL)
        return apply_event(epoch, fact, err);
    if (epoch_job(epoch, fact->job) != JOB_NONE)
        return FAIL(err, "job %u comes twice", fact->job);
    if (fact->fact != FACT_RECALL)
        return add_job(epoch, fact, err);
    sched_recall_job(epoch->sched, intern_add(&epoch->numbers, &fact->job, sizeof fact->job),
                     fact->state == STATE_COMPLETED);
    return true;
}

static json_t *describe(const struct epoch *epoch, const struct decision *decision)
{
    json_t *object = json_object();

    wire_set_text(object, "decision", decision_choice(decision->kind));
    wire_set_number(object, "job", epoch_number(epoch, decision->job), -1);
    wire_set_number(object, "attempt", decision->attempt, 1);
    if (decision->reason != REASON_NONE)
        wire_set_text(object, "reason", reason_name(decision->reason));
    if (decision->limit != ID_NONE)
        wire_set_text(object, "limit", epoch->site->limits.items[decision->limit].name);
    wire_set_number(object, "grace_s", decision->grace_s, 0);
    if (decision->kind != DECISION_START)
        return object;

    json_t *parts = json_array();

    wire_set_number(object, "alternative", decision->alternative, 0);
    wire_set_number(object, "limit_s", decision->limit_s, TIME_NEVER);
    wire_set_flag(object, "besteffort", decision->besteffort);
    for (size_t i = 0; i < decision->allocation.count; i++) {
        const struct slice *slice = &decision->allocation.slices[i];
        struct part part = {.node = epoch->site->nodes.items[slice->node].name,
                            .cpus = slice->cpus,
                            .mem_mib = slice->mem_mib,
                            .gpus = slice->gpus};

        json_array_append_new(parts, fields_to_json(&part_layout, &part));
    }
    json_object_set_new(object, "parts", parts);
    return object;
}

json_t *epoch_decide(struct epoch *epoch, sched_time now, struct decisions *out)
{
    json_t *line = fields_to_json(&fact_layout, &(struct fact){.fact = FACT_DECIDE, .at = now});
    json_t *decisions = json_array();

    epoch->now = now;
    sched_decide(epoch->sched, now, out);
    for (size_t i = 0; i < out->count; i++)
        json_array_append_new(decisions, describe(epoch, &out->items[i]));
    json_object_set_new(line, "decisions", decisions);
    return line;
}
