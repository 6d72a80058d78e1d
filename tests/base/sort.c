#include <criterion/criterion.h>

#include "base/array.h"
#include "base/numbers.h"
#include "base/sort.h"

struct item {
    int64_t key;
    uint64_t index;
    uint64_t check;
};

Test(sort, any_keys_come_out_in_order_with_their_items)
{
    const size_t counts[] = {0, 1, 47, 48, 5000};
    const uint64_t masks[] = {0, 3, 0x1ff, 0xf0000f, UINT64_MAX};

    for (size_t round = 0; round < COUNT_OF(counts) * COUNT_OF(masks); round++) {
        size_t count = counts[round % COUNT_OF(counts)];
        ARRAY(struct item) items = {0};
        bool *is_seen = xcalloc(count + 1, sizeof *is_seen);
        bool ok = true;

        for (uint64_t i = 0; i < count; i++) {
            uint64_t key = (mix64(i + round) & masks[round / COUNT_OF(counts)]) - 2;

            ARRAY_PUSH(items, (struct item){(int64_t)key, i, mix64(key ^ i)});
        }
        ARRAY_SORT_BY_KEY(items);
        ARRAY_EACH (item, items) {
            ok = ok && (item == items.items || item[-1].key <= item->key) &&
                 !is_seen[item->index] && item->check == mix64((uint64_t)item->key ^ item->index);
            is_seen[item->index] = true;
        }
        cr_expect(ok, "round %zu", round);
        free(is_seen);
        free(items.items);
    }
}

static int by_second_word(const void *left, const void *right)
{
    return (int)(((const int64_t *)left)[1] - ((const int64_t *)right)[1]);
}

Test(sort, a_comparison_orders_equal_keys)
{
    int64_t items[][2] = {{7, 3}, {2, 9}, {7, 1}, {5, 0}, {2, 4}, {7, 2}};
    const int64_t sorted[][2] = {{2, 4}, {2, 9}, {5, 0}, {7, 1}, {7, 2}, {7, 3}};

    sort_by_key_then(items, 6, sizeof *items, by_second_word);
    cr_expect_arr_eq(items, sorted, sizeof sorted);
}
