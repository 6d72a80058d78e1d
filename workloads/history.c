#include "workloads/history.h"

static int compare_attempts(const void *left, const void *right)
{
    const struct attempt *a = left;
    const struct attempt *b = right;

    return a->job != b->job ? COMPARE(a->job, b->job) : COMPARE(a->number, b->number);
}

static bool is_sorted(const struct history *history)
{
    for (size_t i = 1; i < history->attempts.count; i++) {
        if (compare_attempts(&history->attempts.items[i - 1], &history->attempts.items[i]) > 0)
            return false;
    }
    return true;
}

/* In place and in linear time. Keeps the order of each job's attempts, which is mostly right. */
static void group_by_job(struct history *history)
{
    struct attempt *attempts = history->attempts.items;
    uint32_t *places = xcalloc(history->attempts.count, sizeof *places);
    id_list firsts = {0};

    ARRAY_RESERVE(firsts, history->attempts.count);
    ARRAY_EACH (attempt, history->attempts) {
        ARRAY_EXTEND(firsts, (size_t)attempt->job + 2);
        firsts.items[attempt->job + 1]++;
    }
    for (size_t job = 1; job < firsts.count; job++)
        firsts.items[job] += firsts.items[job - 1];
    for (size_t i = 0; i < history->attempts.count; i++)
        places[i] = firsts.items[attempts[i].job]++;
    for (size_t i = 0; i < history->attempts.count; i++) {
        for (uint32_t place; (place = places[i]) != i;) {
            struct attempt displaced = attempts[place];

            attempts[place] = attempts[i];
            attempts[i] = displaced;
            places[i] = places[place];
            places[place] = place;
        }
    }
    free(firsts.items);
    free(places);
}

void history_sort(struct history *history)
{
    if (is_sorted(history))
        return;
    group_by_job(history);
    if (!is_sorted(history))
        ARRAY_SORT(history->attempts, compare_attempts);
}

void history_clear(struct history *history)
{
    ARRAY_FREE(history->attempts);
    intern_clear(&history->holdings);
    intern_clear(&history->texts);
    intern_clear(&history->slices);
}
