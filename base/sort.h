/* Sorting millions of events by time, where qsort would take most of a run and double its memory.
 */
#pragma once

#include <stddef.h>

/* Sorts items that begin with an int64_t by that number, in place and in linear time. Equal ones
 * come in no set order. `size` is a multiple of 8.
 */
void sort_by_key(void *items, size_t count, size_t size);

/* The same, but `compare` orders those with equal keys. */
void sort_by_key_then(void *items, size_t count, size_t size,
                      int (*compare)(const void *, const void *));

#define ARRAY_SORT_BY_KEY(array) sort_by_key((array).items, (array).count, sizeof *(array).items)
