#include "policies/lane.h"

/* The width of an emptied class, which passes no sieve. */
#define GONE INT16_MAX
/* Sizes are tested in groups of so many, without a branch, so that the compiler uses vectors. */
#define GROUP 64
/* With more moves than this, sorting all is cheaper than shifting the lane for each. */
#define MOVES_MAX 32
/* In a lane no longer than this, a plain loop beats calls to shift it. */
#define SHORT_LANE 24

void lane_clear(struct lane *lane)
{
    free(lane->classes.items);
    free(lane->widths.items);
    free(lane->lengths.items);
    free(lane->moved.items);
    free(lane->homing.items);
}

static void set_count(struct lane *lane, size_t count)
{
    lane->classes.count = lane->widths.count = lane->lengths.count = count;
}

void lane_empty(struct lane *lane)
{
    set_count(lane, 0);
    lane->moved.count = lane->next = 0;
}

void lane_add(struct lane *lane, struct job_class *class)
{
    class->has_moved = true;
    class->index = (uint32_t)lane->classes.count;
    ARRAY_PUSH(lane->moved, class->index);
    ARRAY_PUSH(lane->classes, class);
    ARRAY_PUSH(lane->widths, class->width);
    ARRAY_PUSH(lane->lengths, class->length);
}

/* Where a class of this position belongs. A new one mostly goes last. */
static size_t place_of(const struct lane *lane, const struct position *position)
{
    size_t low = 0;
    size_t high = lane->classes.count;

    if (high == 0 || !position_is_ahead(position, &lane->classes.items[high - 1]->position))
        return high;
    while (low < high) {
        size_t middle = (low + high) / 2;

        if (position_is_ahead(position, &lane->classes.items[middle]->position))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* No class changes its place between two sorts, so this numbers them at most once in that time. */
static size_t index_by_number(const struct lane *lane, const struct job_class *class)
{
    struct job_class **classes = lane->classes.items;

    if (class->index >= lane->classes.count || classes[class->index] != class) {
        for (uint32_t i = 0; i < lane->classes.count; i++) {
            if (classes[i])
                classes[i]->index = i;
        }
    }
    return class->index;
}

/* In a walk along the lane the class is mostly the one just passed, so the search begins there.
 * When many move, as when a whole queue is cancelled, a search for each would be quadratic. The
 * next sort then visits all classes anyway, so numbering them costs little.
 */
static size_t index_of(const struct lane *lane, const struct job_class *class)
{
    if (lane->moved.count > MOVES_MAX)
        return index_by_number(lane, class);

    size_t index =
        lane->next == 0 && lane->moved.count == 0 ? place_of(lane, &class->position) : lane->next;

    do
        index = (index ? index : lane->classes.count) - 1;
    while (lane->classes.items[index] != class);
    return index;
}

void lane_note_move(struct lane *lane, struct job_class *class)
{
    if (class->has_moved && class->jobs.first)
        return;

    size_t index = index_of(lane, class);

    if (!class->has_moved)
        ARRAY_PUSH(lane->moved, (uint32_t)index);
    class->has_moved = true;
    if (!class->jobs.first) {
        lane->classes.items[index] = NULL;
        lane->widths.items[index] = GONE;
    }
}

static void put(struct lane *lane, size_t index, struct job_class *class)
{
    lane->classes.items[index] = class;
    lane->widths.items[index] = class->width;
    lane->lengths.items[index] = class->length;
    class->has_moved = false;
}

/* Moves the lane's end, which begins at `from`, to begin at `to`. */
static void shift(struct lane *lane, size_t from, size_t to)
{
    size_t count = lane->classes.count - from;

    if (count > 0) {
        memmove(lane->classes.items + to, lane->classes.items + from,
                count * sizeof(struct job_class *));
        memmove(lane->widths.items + to, lane->widths.items + from, count * sizeof(int16_t));
        memmove(lane->lengths.items + to, lane->lengths.items + from, count * sizeof(int16_t));
    }
    set_count(lane, to + count);
}

/* Removes the last of the moved indexes from their list, and returns it. */
static size_t take_last_moved(struct lane *lane)
{
    uint32_t *last = lane->moved.items;

    ARRAY_EACH (index, lane->moved)
        last = *index > *last ? index : last;

    size_t index = *last;

    *last = lane->moved.items[--lane->moved.count];
    return index;
}

/* Insertion sort of the lane's end, from an index before which nothing has moved. */
static void sort_end(struct lane *lane, size_t from)
{
    struct job_class **classes = lane->classes.items;
    size_t kept = from;

    for (size_t i = from; i < lane->classes.count; i++) {
        struct job_class *class = classes[i];
        size_t at = kept;

        if (!class)
            continue;
        for (; at > 0 && position_is_ahead(&class->position, &classes[at - 1]->position); at--)
            put(lane, at, classes[at - 1]);
        put(lane, at, class);
        kept++;
    }
    set_count(lane, kept);
    lane->moved.count = 0;
}

void lane_sort_moved(struct lane *lane)
{
    if (lane->classes.count <= SHORT_LANE) {
        size_t first = lane->classes.count;

        ARRAY_EACH (index, lane->moved)
            first = *index < first ? *index : first;
        sort_end(lane, first);
        return;
    }
    if (lane->moved.count > MOVES_MAX) {
        lane_sort_all(lane);
        return;
    }
    lane->homing.count = 0;
    while (lane->moved.count > 0) {
        size_t index = take_last_moved(lane);

        if (lane->classes.items[index])
            ARRAY_PUSH(lane->homing, lane->classes.items[index]);
        shift(lane, index + 1, index);
    }
    while (lane->homing.count > 0) {
        struct job_class *class = lane->homing.items[--lane->homing.count];
        size_t index = place_of(lane, &class->position);

        shift(lane, index, index + 1);
        put(lane, index, class);
    }
}

static int compare_classes(const void *a, const void *b)
{
    const struct position *left = &(*(struct job_class *const *)a)->position;
    const struct position *right = &(*(struct job_class *const *)b)->position;

    return position_is_ahead(right, left) - position_is_ahead(left, right);
}

/* The classes are mostly in order already, which suits insertion sort; when they turn out not to
 * be, qsort takes over.
 */
void class_list_sort(class_list *list)
{
    struct job_class **classes = list->items;
    size_t budget = 16 * list->count;
    size_t kept = 0;

    for (size_t i = 0; i < list->count; i++) {
        struct job_class *class = classes[i];
        size_t at = kept;

        if (!class)
            continue;
        for (; at > 0 && budget && position_is_ahead(&class->position, &classes[at - 1]->position);
             budget--, at--)
            classes[at] = classes[at - 1];
        classes[at] = class;
        kept++;
    }
    list->count = kept;
    if (!budget)
        ARRAY_SORT(*list, compare_classes);
}

void lane_sort_all(struct lane *lane)
{
    class_list_sort(&lane->classes);
    set_count(lane, lane->classes.count);
    lane->moved.count = 0;
    for (size_t i = 0; i < lane->classes.count; i++)
        put(lane, i, lane->classes.items[i]);
}

size_t lane_scan(const struct lane *lane, size_t from, struct sieve sieve)
{
    const int16_t *widths = lane->widths.items;
    const int16_t *lengths = lane->lengths.items;
    size_t count = lane->classes.count;

    for (; from + GROUP <= count; from += GROUP) {
        int16_t passed = 0;

        for (size_t i = 0; i < GROUP; i++)
            passed = (int16_t)(passed | -sieve_passes(sieve, widths[from + i], lengths[from + i]));
        if (passed)
            break;
    }
    while (from < count && !sieve_passes(sieve, widths[from], lengths[from]))
        from++;
    return from;
}
