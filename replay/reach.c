#include "replay/reach.h"

static const struct workload_job *find_late_job(const struct workload *workload)
{
    /* The history lasts until the last of its attempts has had its run. */
    if (workload->recorded.end <= TIME_MAX)
        return NULL;

    const struct workload_job *latest = NULL;
    sched_time latest_end = TIME_NONE;

    ARRAY_EACH (attempt, workload->recorded.attempts) {
        const struct workload_job *job = &workload->jobs.items[attempt->job];
        sched_time end = max64(attempt->end, attempt->start + job->run_s);

        if (end > latest_end) {
            latest = job;
            latest_end = end;
        }
    }
    return latest;
}

static const struct workload_job *find_long_job(const struct workload *workload)
{
    ARRAY_EACH (job, workload->jobs) {
        int64_t limit_s = workload_ask(workload, job)->limit_s;

        if (job->run_s > TIME_MAX || workload_extras(workload, job).interrupted_s > TIME_MAX ||
            (limit_s > TIME_MAX && limit_s != TIME_NEVER))
            return job;
    }
    return NULL;
}

bool reach_check(const struct workload *workload, struct error *err)
{
    const struct workload_job *job = find_late_job(workload);
    char label[JOB_LABEL_SIZE];

    if (!job && !(job = find_long_job(workload)))
        return true;
    error_set(err, "job %.80s: its times come to over %lld seconds",
              workload_job_label(workload, job, label), (long long)TIME_MAX);
    error_hint(err, "check that job's row, and that its times are not in milliseconds");
    return false;
}
