#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/numbers.h"

#define DIGIT_BITS 8
#define BUCKETS (1U << DIGIT_BITS)
/* Fewer than this are sorted by insertion. */
#define FEW 48

struct sorting {
    size_t size;
    uint64_t least; /* Keys count from here. */
};

static uint64_t key_of(const struct sorting *sorting, const char *item)
{
    uint64_t key;

    memcpy(&key, item, sizeof key);
    return key - sorting->least;
}

static void swap(char *a, char *b, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word;

        memcpy(&word, a + at, sizeof word);
        memcpy(a + at, b + at, sizeof word);
        memcpy(b + at, &word, sizeof word);
    }
}

static void insert_each(const struct sorting *sorting, char *items, size_t count)
{
    size_t size = sorting->size;

    for (char *next = items + size; next < items + count * size; next += size) {
        uint64_t key = key_of(sorting, next);

        for (char *at = next; at > items && key_of(sorting, at - size) > key; at -= size)
            swap(at, at - size, size);
    }
}

/* The keys differ only in their lowest `bits`. Deals the items by the highest digit of those. */
static void sort_range(const struct sorting *sorting, char *items, size_t count, uint32_t bits)
{
    if (count < FEW) {
        insert_each(sorting, items, count);
        return;
    }

    size_t size = sorting->size;
    uint32_t shift = bits > DIGIT_BITS ? bits - DIGIT_BITS : 0;
    size_t next[BUCKETS];
    size_t ends[BUCKETS] = {0};

    for (size_t i = 0; i < count; i++)
        ends[(key_of(sorting, items + i * size) >> shift) % BUCKETS]++;
    for (size_t bucket = 0, total = 0; bucket < BUCKETS; bucket++) {
        next[bucket] = total;
        ends[bucket] = total += ends[bucket];
    }
    for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
        /* Each swap settles one item. Going on to the next, not the one swapped in, lets the
         * processor overlap them. */
        while (next[bucket] < ends[bucket]) {
            for (size_t i = next[bucket]; i < ends[bucket]; i++) {
                size_t home = next[(key_of(sorting, items + i * size) >> shift) % BUCKETS]++;

                if (home != i)
                    swap(items + i * size, items + home * size, size);
            }
        }
    }
    for (size_t bucket = 0, first = 0; shift > 0 && bucket < BUCKETS; first = ends[bucket++]) {
        if (ends[bucket] - first > 1)
            sort_range(sorting, items + first * size, ends[bucket] - first, shift);
    }
}

void sort_by_key(void *items, size_t count, size_t size)
{
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;

    INVARIANT(size > 0 && size % sizeof(uint64_t) == 0);
    for (size_t i = 0; i < count; i++) {
        int64_t key;

        memcpy(&key, (char *)items + i * size, sizeof key);
        least = min64(least, key);
        most = max64(most, key);
    }
    if (least < most)
        sort_range(&(struct sorting){size, (uint64_t)least}, items, count,
                   64 - (uint32_t)__builtin_clzll((uint64_t)most - (uint64_t)least));
}

void sort_by_key_then(void *items, size_t count, size_t size,
                      int (*compare)(const void *, const void *))
{
    char *bytes = items;

    sort_by_key(items, count, size);
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && !memcmp(bytes + first * size, bytes + end * size, sizeof(int64_t)))
            end++;
        if (end - first > 1)
            qsort(bytes + first * size, end - first, size, compare);
    }
}
