#include "sim/recorder.h"

#include <stdio.h>

void recorder_init(struct recorder *recorder, const struct site *site, size_t job_count)
{
    *recorder = (struct recorder){
        .site = site,
        .run = xcalloc(1, sizeof *recorder->run),
        .current = xcalloc(job_count, sizeof *recorder->current),
    };
    ARRAY_RESERVE(recorder->run->history.attempts, job_count);
    ARRAY_EXTEND(recorder->run->limits, site->limits.count);
}

struct run *recorder_finish(struct recorder *recorder)
{
    history_sort(&recorder->run->history);
    free(recorder->current);
    free(recorder->by_slices.items);
    free(recorder->by_request.items);
    free(recorder->scratch.items);
    intern_clear(&recorder->causes);
    return recorder->run;
}

struct attempt *recorder_open(struct recorder *recorder, job_id job, uint32_t number,
                              sched_time now, uint32_t holding)
{
    struct history *history = &recorder->run->history;

    recorder->current[job] = (uint32_t)history->attempts.count;
    recorder->open_count++;
    history->end = now;
    ARRAY_PUSH(history->attempts, (struct attempt){.job = job,
                                                   .number = number,
                                                   .submit = now,
                                                   .eligible = TIME_NONE,
                                                   .start = TIME_NONE,
                                                   .end = TIME_NONE,
                                                   .holding = holding,
                                                   .state = STATE_PENDING});
    return &ARRAY_LAST(history->attempts);
}

void recorder_close(struct recorder *recorder, job_id job, sched_time now, enum job_state state,
                    enum reason reason)
{
    struct attempt *attempt = recorder_attempt(recorder, job);

    recorder->open_count -= attempt->state == STATE_PENDING || attempt->state == STATE_RUNNING;
    recorder->run->history.end = now;
    attempt->end = state == STATE_REJECTED ? TIME_NONE : now;
    attempt->state = (uint8_t)state;
    attempt->reason = (uint8_t)reason;
}

static struct holding holding_of(struct totals totals)
{
    return (struct holding){totals.cpus, totals.mem_mib, totals.gpus, (uint32_t)totals.nodes,
                            ID_NONE,     ID_NONE,        ID_NONE};
}

uint32_t recorder_asked(struct recorder *recorder, const struct request *request,
                        const struct ask *ask)
{
    struct history *history = &recorder->run->history;

    if (request->alternative_count == 0) {
        struct holding holding = holding_of(ask_totals(ask));

        return history_add_holding(history, &holding);
    }
    ARRAY_EXTEND(recorder->by_request, (size_t)request->id + 1);
    if (!recorder->by_request.items[request->id]) {
        struct holding holding = holding_of(request->least);

        recorder->by_request.items[request->id] = history_add_holding(history, &holding) + 1;
    }
    return recorder->by_request.items[request->id] - 1;
}

static void write_nodes(FILE *out, const struct site *site, struct allocation allocation)
{
    for (size_t i = 0; i < allocation.count; i++)
        fprintf(out, "%s%s", i ? " " : "", site->nodes.items[allocation.slices[i].node].name);
}

static void write_gpu_types(FILE *out, const struct site *site, struct allocation allocation)
{
    const char *separator = "";

    for (uint32_t type = 0; type < site->gpu_types.count; type++) {
        uint32_t count = 0;

        for (size_t i = 0; i < allocation.count; i++) {
            const struct slice *slice = &allocation.slices[i];

            count += bit_count(slice->gpus & node_gpus(&site->nodes.items[slice->node], type));
        }
        if (count) {
            fprintf(out, "%s%s=%u", separator, site->gpu_types.items[type].name, count);
            separator = ",";
        }
    }
}

static uint32_t add_text(struct recorder *recorder, struct allocation allocation,
                         void (*write)(FILE *, const struct site *, struct allocation))
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    INVARIANT(out);
    write(out, recorder->site, allocation);
    INVARIANT(fclose(out) == 0);

    uint32_t id = intern_add_text(&recorder->run->history.texts, text);

    free(text);
    return id;
}

static uint32_t intern_held(struct recorder *recorder, struct allocation allocation)
{
    struct history *history = &recorder->run->history;
    uint32_t slices = intern_add(&history->slices, allocation.slices,
                                 allocation.count * sizeof *allocation.slices);

    if (slices == recorder->by_slices.count) {
        struct holding holding = holding_of(allocation_totals(allocation));

        holding.slices = slices;
        holding.nodes = add_text(recorder, allocation, write_nodes);
        if (holding.gpus)
            holding.gpu_types = add_text(recorder, allocation, write_gpu_types);
        ARRAY_PUSH(recorder->by_slices, history_add_holding(history, &holding));
    }
    return recorder->by_slices.items[slices];
}

uint32_t recorder_held(struct recorder *recorder, struct allocation allocation,
                       int64_t used_mem_mib)
{
    if (used_mem_mib) {
        recorder->scratch.count = 0;
        for (size_t i = 0; i < allocation.count; i++) {
            ARRAY_PUSH(recorder->scratch, allocation.slices[i]);
            if (!allocation.slices[i].mem_mib ||
                !recorder->site->settings.placement.schedule_memory)
                ARRAY_LAST(recorder->scratch).mem_mib = used_mem_mib;
        }
        allocation.slices = recorder->scratch.items;
    }
    if (allocation.count != 1)
        return intern_held(recorder, allocation);

    const struct slice *slice = allocation.slices;
    struct recent_slice *recent =
        &recorder->recent[(slice->node + (uint32_t)slice->cpus) % RECENT_SLICES];

    if (!recent->holding_plus_one || memcmp(&recent->slice, slice, sizeof *slice) != 0)
        *recent = (struct recent_slice){*slice, intern_held(recorder, allocation) + 1};
    return recent->holding_plus_one - 1;
}

void recorder_count_rejection(struct recorder *recorder, const struct decision *rejection,
                              const struct request *request)
{
    struct run *run = recorder->run;
    char *cause;

    if (rejection->limit != ID_NONE) {
        run->limits.items[rejection->limit].rejected++;
        cause = xasprintf("goes beyond the limit %s",
                          recorder->site->limits.items[rejection->limit].name);
    } else {
        cause = xstrdup(request->refusal ? request->refusal : reason_text(rejection->reason));
    }

    uint32_t index = intern_add_text(&recorder->causes, cause);

    if (index == run->rejections.count)
        ARRAY_PUSH(run->rejections, (struct rejection){cause, .first_job = rejection->job});
    else
        free(cause);
    run->rejections.items[index].jobs++;
}
