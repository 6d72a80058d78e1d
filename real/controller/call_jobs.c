/* Listing jobs, a page at a time, so that a long listing holds nobody up. */
#include "real/controller/calls.h"
#include "real/controller/job_view.h"
#include "real/controller/jobs.h"

#define PAGE_JOBS 500
#define PAGE_ROWS 5000
#define PAGE_NS 20000000
/* Well under the longest line, whatever the last job adds. */
#define PAGE_LOAD_KIB 512
#define IDS_MAX 10000

typedef ARRAY(struct job_range) range_list;

struct page {
    struct job_viewer viewer;
    struct intern users;
    json_t *jobs;
    uint64_t until_ns;
    int64_t load_kib;
};

/* Returns whether the page has room for more. */
static bool add(struct page *page, const struct live_job *job)
{
    if (intern_count(&page->users) && intern_find_text(&page->users, job->batch->user) == ID_NONE)
        return true;
    json_array_append_new(page->jobs, job_view(&page->viewer, job));
    page->load_kib +=
        batch_text_kib(job->batch) + (int64_t)(job->attempt.parts.count + job->attempt.number) / 8 +
        (int64_t)(job->batch->submit_line ? strlen(job->batch->submit_line) : 0) / 1024;
    return json_array_size(page->jobs) < PAGE_JOBS && page->load_kib < PAGE_LOAD_KIB &&
           uv_hrtime() < page->until_ns;
}

static bool add_stored(void *context, struct live_job *stored)
{
    struct page *page = context;
    const struct live_job *live = jobs_find(page->viewer.controller->state, stored->number);
    bool has_room = (!live && !stored->is_over) || add(page, live ? live : stored);

    live_job_destroy(stored);
    return has_room;
}

/* Returns the last job looked at if the page is full, else ID_NONE. */
static uint32_t add_range(const struct call *call, struct page *page, uint32_t first, uint32_t last)
{
    if (wire_flag(call->request, "finished"))
        return journal_scan_jobs(call->controller->journal,
                                 &(struct job_scan){
                                     .first = first,
                                     .last = last,
                                     .since = wire_number(call->request, "since", 0),
                                     .until = wire_number(call->request, "until", TIME_NEVER),
                                     .most_rows = PAGE_ROWS,
                                     .visit = add_stored,
                                     .context = page,
                                 });
    JOBS_EACH (job, call->controller->state, first, last) {
        if (!add(page, job))
            return job->number;
    }
    return ID_NONE;
}

static int compare_ranges(const void *a, const void *b)
{
    return COMPARE(((const struct job_range *)a)->first, ((const struct job_range *)b)->first);
}

/* An id that no job has matches nothing. */
static bool find_ranges(struct call *call, range_list *ranges)
{
    const json_t *ids = json_object_get(call->request, "ids");
    struct job_range range;

    if (json_array_size(ids) > IDS_MAX)
        return FAIL(&call->err, "\"ids\" has over %d entries", IDS_MAX);
    if (!ids)
        ARRAY_PUSH(*ranges, (struct job_range){0, ID_NONE - 1, 0});
    for (size_t i = 0; i < json_array_size(ids); i++) {
        call->code = "invalid";
        if (range_parse(call, json_string_value(json_array_get(ids, i)), &range))
            ARRAY_PUSH(*ranges, range);
        else if (strcmp(call->code, "unknown") != 0)
            return false;
    }
    ARRAY_SORT(*ranges, compare_ranges);
    return true;
}

bool call_jobs(struct call *call)
{
    const json_t *users = json_object_get(call->request, "users");
    range_list ranges = {0};
    int64_t after = -1;

    if (!call_number(call, "after", 0, ID_NONE - 1, &after) || !find_ranges(call, &ranges)) {
        free(ranges.items);
        return false;
    }

    struct page page = {
        .viewer = {.controller = call->controller,
                   .patron = call->client->patron,
                   .estimates = wire_flag(call->request, "estimates")},
        .jobs = json_array(),
        .until_ns = uv_hrtime() + PAGE_NS,
    };
    uint32_t next = ID_NONE;

    for (size_t i = 0; i < json_array_size(users); i++)
        intern_add_text(&page.users, json_string_value(json_array_get(users, i)));
    ARRAY_EACH (range, ranges) {
        if (next == ID_NONE && range->last > after)
            next = add_range(call, &page, (uint32_t)max64(range->first, after + 1), range->last);
        after = max64(after, range->last);
    }
    wire_set_number(call->reply, "time", call->controller->now, TIME_NONE);
    json_object_set_new(call->reply, "jobs", page.jobs);
    wire_set_number(call->reply, "next", next, ID_NONE);
    job_viewer_clear(&page.viewer);
    intern_clear(&page.users);
    free(ranges.items);
    return true;
}

bool call_script(struct call *call)
{
    const struct live_job *job = jobs_from(call->controller->state, call->jobs.first);
    json_t *payload = job && job->number <= call->jobs.last
                          ? journal_payload(call->controller->journal, job->batch->number)
                          : NULL;

    if (!payload)
        return REFUSE(call, "state", "job %s is over", wire_text(call->request, "job", ""));
    wire_set_text(call->reply, "script",
                  wire_text(payload, "script", wire_text(payload, "shell_command", NULL)));
    json_object_set(call->reply, "env", json_object_get(payload, "env"));
    json_decref(payload);
    return true;
}
