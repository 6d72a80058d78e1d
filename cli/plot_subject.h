/* What plots are drawn of: one workload on one site, and what became of it in one run or more. */
#pragma once

#include "plots/figure.h"
#include "sim/idle.h"
#include "sim/series.h"
#include "sim/summary.h"

struct plotted_run {
    char *name;
    struct results of;        /* Its history is cut to the subject's window. */
    struct history *cut;      /* Owned, where that took a copy. */
    struct run *run;          /* Owned; NULL for a recorded history. */
    struct idle_report *idle; /* Owned; NULL unless the simulation was watched for it. */
};

/* A plot of idle GPUs samples their causes after this many surveys. */
#define PLOT_EXACT_SURVEYS 5000

/* Start from the first three fields, with the rest zeroed. */
struct plot_subject {
    const struct workload *workload;
    const struct site *site; /* Its nodes are those of every run. */
    struct window window;
    char *source;        /* Where the data came from, in a line; or NULL. Owned. */
    id_list users;       /* Only these of the workload's users are drawn; none for all. Owned. */
    uint64_t seed;       /* Of the simulations. */
    struct notes *notes; /* For doubts about a recorded history; or NULL. */
    bool draws_idle;     /* Spares that plot a second playing of each simulation. */
    bool has_instant;
    sched_time instant; /* For the grid of nodes. Without one, the busiest. */
    ARRAY(struct plotted_run) runs;

    /* What a kind with a loader of its own draws. `free_own`, if set, is called on it. */
    void *own;
    void (*free_own)(void *own);
};

/* Adds the workload's recorded history, under the name "Recorded". */
void plot_subject_add_recorded(struct plot_subject *subject);

/* Simulates the subject's window on `site`, and adds the run as "Simulated: POLICY". Borrows the
 * site.
 */
void plot_subject_simulate(struct plot_subject *subject, const char *policy,
                           const struct site *site, struct notes *notes);

void plot_subject_clear(struct plot_subject *subject);

/* The least time that covers every run in which something ran; empty if nothing did. */
struct time_range plot_span(const struct plot_subject *subject);
struct period plot_period(const struct plot_subject *subject, struct time_range span);

/* Of use during plot_span, in at most `most_bins` steps of a round length. */
struct series_query plot_query(const struct plot_subject *subject, size_t most_bins);

/* Whether any attempt of any run held some. */
bool plot_ever_holds(const struct plot_subject *subject, enum resource resource);

/* GPUs, or CPUs where jobs ran without any. */
enum resource plot_main_resource(const struct plot_subject *subject);
const char *plot_resource_name(enum resource resource); /* "GPUs" */

/* The runs' names. The caller frees the items. */
text_list plot_run_names(const struct plot_subject *subject);

/* To play the run once more, for what only the core can tell. */
struct case_file plot_case_file(const struct plot_subject *subject, const struct plotted_run *run);

/* Where that playing's notes go: a simulation has given its own already. */
static inline struct notes *plot_notes(const struct plot_subject *subject,
                                       const struct plotted_run *run)
{
    return run->of.run ? NULL : subject->notes;
}
