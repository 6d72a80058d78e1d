#include "policies/hopefuls.h"

#include "policies/options.h"
#include "policies/prospects.h"

static bool has_room_for_any(struct walker *walker)
{
    const struct lane *lane = &walker->sched->queue.lanes[LANE_BESTEFFORT];

    return lane_find(lane, 0, prospects_sieve(walker)) < lane->classes.count;
}

/* Lists the first job of each listed class that fits what is free, or may preempt. Whether it fits
 * goes by its footprint alone, so one that does not speaks for the others of that footprint.
 */
static void list_heads(const struct walker *walker)
{
    struct sched *sched = walker->sched;
    uint64_t blocked = 0;

    sched->hopefuls.count = 0;
    ARRAY_EACH (list, sched->queue.shortlists) {
        for (size_t i = 0; i < list->listed && (list->footprints & ~blocked || walker->may_preempt);
             i++) {
            const struct job_class *class = list->classes.items[i];

            if ((!(blocked & footprint_bit(class)) && request_fits_free(sched, class->request)) ||
                walker_may_preempt(walker, class->jobs.first))
                ARRAY_PUSH(sched->hopefuls, (struct follower){class->position, class->jobs.first});
            else
                blocked |= footprint_bit(class) & ~bit(FOOTPRINT_OTHERS);
        }
    }
}

bool hopefuls_list(struct walker *walker)
{
    struct sched *sched = walker->sched;

    if (!has_room_for_any(walker))
        return false;
    queue_begin(&sched->queue, sched->now);

    bool has_changed =
        shortlists_update(&sched->queue, sched->site->settings.backfill.max_user_jobs);

    /* The same jobs still do not fit if nothing has come free. */
    if (!has_changed && !walker->may_preempt && sched->hopeless_in == sched->cluster.free_epoch)
        return false;
    list_heads(walker);
    sched->hopeless_in = sched->hopefuls.count ? 0 : sched->cluster.free_epoch;
    return sched->hopefuls.count > 0;
}

static void drop_hopeless(const struct walker *walker)
{
    struct sched *sched = walker->sched;
    size_t kept = 0;

    ARRAY_EACH (hopeful, sched->hopefuls) {
        if (prospects_may_act(walker, hopeful->job->class))
            sched->hopefuls.items[kept++] = *hopeful;
    }
    sched->hopefuls.count = kept;
}

struct job *hopefuls_take(struct walker *walker)
{
    struct sched *sched = walker->sched;
    struct follower *hopefuls = sched->hopefuls.items;

    while (sched->hopefuls.count > 0 && has_room_for_any(walker)) {
        struct follower *best = hopefuls;

        ARRAY_EACH (other, sched->hopefuls)
            best = position_is_ahead(&other->position, &best->position) ? other : best;

        struct job *job = best->job;

        *best = hopefuls[--sched->hopefuls.count];
        if (prospects_may_act(walker, job->class))
            return job;
        drop_hopeless(walker);
    }
    return NULL;
}

void hopefuls_follow(struct walker *walker, struct job *job)
{
    struct sched *sched = walker->sched;

    if (shortlist_has(&sched->queue, job))
        ARRAY_PUSH(sched->hopefuls, (struct follower){queue_position(&sched->queue, job), job});
}
