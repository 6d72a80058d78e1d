#include "sim/testbed/study.h"

#include <time.h>

#include "sim/testbed/variant.h"

#define RANGE_CHECKS 10

void study_clear(struct study *study)
{
    ARRAY_EACH (basis, study->bases) {
        free(basis->name);
        free(basis->site_yaml);
    }
    ARRAY_EACH (dimension, study->dimensions)
        dimension_clear(dimension);
    ARRAY_EACH (overlay, study->overlays)
        workload_destroy(overlay->workload);
    workload_destroy(study->workload);
    free(study->bases.items);
    free(study->dimensions.items);
    free(study->overlays.items);
    *study = (struct study){0};
}

struct ensemble study_ensemble(const struct study *study, const struct site *site)
{
    return (struct ensemble){site,
                             study->workload,
                             {study->first_seed, .window = study->window},
                             study->replicas,
                             study->threads};
}

double study_clock_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void study_report(const struct study *study, size_t done, size_t runs, double began_s)
{
    if (study->progress)
        study->progress(done, runs, study_clock_s() - began_s);
}

size_t study_point_count(const struct study *study)
{
    size_t count = study->bases.count;

    if (study->samples)
        return count * study->samples;
    ARRAY_EACH (dimension, study->dimensions) {
        if (__builtin_mul_overflow(count, dimension->steps, &count))
            return SIZE_MAX;
    }
    return count;
}

struct point study_point(const struct study *study, size_t index)
{
    size_t each = study_point_count(study) / study->bases.count;
    struct point point = {.basis = &study->bases.items[index / each]};
    size_t place = index % each;

    for (size_t i = 0; i < study->dimensions.count; i++) {
        const struct dimension *dimension = &study->dimensions.items[i];

        if (study->samples) {
            ARRAY_PUSH(point.changes,
                       dimension_at(dimension, sample_place(place, i, study->dimensions.count)));
        } else {
            each /= dimension->steps;
            ARRAY_PUSH(point.changes, dimension_step(dimension, place / each % dimension->steps));
        }
    }
    return point;
}

char *point_title(const struct study *study, const struct point *point)
{
    char *name = xstrdup(study->bases.count > 1 || !point->changes.count ? point->basis->name : "");

    ARRAY_EACH (change, point->changes) {
        char *longer = xasprintf("%s%s%s", name, *name ? ", " : "", *change);

        free(name);
        name = longer;
    }
    return name;
}

void point_clear(struct point *point)
{
    ARRAY_EACH (change, point->changes)
        free(*change);
    ARRAY_FREE(point->changes);
}

/* The point where the dimensions before `index` are all at `place`. Borrows `change`. */
static bool check_after(const struct study *study, const struct basis *basis, size_t index,
                        double place, const char *change, struct notes *notes, struct error *err)
{
    struct point point = {.basis = basis};

    for (size_t i = 0; i < index; i++)
        ARRAY_PUSH(point.changes, dimension_at(&study->dimensions.items[i], place));
    ARRAY_PUSH(point.changes, xstrdup(change));

    bool ok = variant_check(study, &point, notes, err);

    point_clear(&point);
    return ok;
}

/* A change may rest on earlier ones, as a limit's mode does on its bound, so it is tried after
 * their first values and after their last. It does nothing only if it does nothing after both.
 * Takes over `change`.
 */
static bool check_change(const struct study *study, const struct basis *basis, size_t index,
                         char *change, struct notes *notes, struct error *err)
{
    struct notes first = {0};
    bool ok = index == 0 || check_after(study, basis, index, 0, change, &first, err);
    bool may_be_inert = index == 0 || intern_count(&first.texts) > 0;

    ok = ok && check_after(study, basis, index, 1, change, may_be_inert ? notes : NULL, err);
    notes_clear(&first);
    free(change);
    return ok;
}

static bool check_dimension(const struct study *study, const struct basis *basis, size_t index,
                            struct notes *notes, struct error *err)
{
    const struct dimension *dimension = &study->dimensions.items[index];
    bool is_list = dimension->values.count > 0;
    size_t count = is_list ? dimension->steps : RANGE_CHECKS;

    for (size_t i = 0; i < count; i++) {
        /* The ends, and then uneven places: a whole-number setting may take a range's middle. */
        char *change = is_list ? dimension_step(dimension, i)
                               : dimension_at(dimension, i < 2 ? (double)i : sample_place(i, 0, 1));

        if (!check_change(study, basis, index, change, is_list || i == 0 ? notes : NULL, err))
            return false;
    }
    return true;
}

bool study_check(const struct study *study, struct notes *notes, struct error *err)
{
    ARRAY_EACH (basis, study->bases) {
        for (size_t index = 0; index < study->dimensions.count; index++) {
            if (!check_dimension(study, basis, index,
                                 basis == &ARRAY_LAST(study->bases) ? notes : NULL, err))
                return false;
        }
    }
    return true;
}

struct time_range study_arrivals(const struct study *study)
{
    const struct workload *workload = study->workload;
    sched_time first = workload->jobs.count ? workload->jobs.items[0].submit : 0;
    sched_time last = workload->jobs.count ? ARRAY_LAST(workload->jobs).submit : 0;

    first = max64(first, study->window.from);
    return (struct time_range){first, max64(min64(last + 1, window_end(study->window)), first + 1)};
}
