#include "cli/plot_kinds.h"

#include "cli/plot_charts.h"
#include "cli/plot_experiments.h"

const struct plot_kind plot_kinds[] = {
    {"utilization", "GPUs, CPUs and memory in use over time, against what was available",
     .plot = plot_utilization},
    {"gpu-types", "the same for each type of GPU", .plot = plot_gpu_types,
     .obstacle = plot_lack_of_gpus},
    {"users", "GPUs in use over time, stacked by user", .plot = plot_users},
    {"queue", "waiting jobs over time, and the GPUs that they ask for", .plot = plot_queue},
    {"waits", "the distribution of waits, for all jobs and by user", .plot = plot_waits},
    {"waits-by-size", "the same by the number of GPUs", .plot = plot_waits_by_size},
    {"waits-by-hour", "waits by the hour of the week", .plot = plot_waits_by_hour,
     .dullness = plot_lack_of_days},
    {"shares", "what each user held over time, against their entitlement", .plot = plot_shares},
    {"factor", "each user's fair-share factor or karma over time", .plot = plot_factor,
     .obstacle = plot_lack_of_factor},
    {"gantt", "who held each GPU, and when", .plot = plot_gantt, .obstacle = plot_lack_of_gpus},
    {"nodes", "who holds what on each node at one instant", .plot = plot_nodes,
     .obstacle = plot_lack_of_instant},
    {"idle", "GPU-hours that were idle while jobs waited, by cause", .plot = plot_idle,
     .obstacle = plot_lack_of_gpus},
    {"lost", "work that was thrown away, by cause and by user", .plot = plot_lost,
     .dullness = plot_lack_of_losses},
    {"validation", "recorded waits against the band of the model's replicas",
     .plot = plot_validation, .load = plot_load_validation},
    {"comparison", "the variants of evenq compare, with intervals", .plot = plot_comparison,
     .load = plot_load_comparison},
    {"winners", "who gains and who loses under each variant", .plot = plot_winners,
     .load = plot_load_comparison},
    {"heatmap", "one metric over two settings, from a sweep's file", .plot = plot_heatmap,
     .load = plot_load_sweep},
    {"front", "the trade-off between two metrics, from a sweep's file", .plot = plot_front,
     .load = plot_load_sweep},
    {0},
};

const struct plot_kind *plot_kind_named(const char *name)
{
    for (const struct plot_kind *kind = plot_kinds; kind->name; kind++)
        if (strcmp(name, kind->name) == 0)
            return kind;
    return NULL;
}

const char *plot_obstacle(const struct plot_kind *kind, const struct plot_subject *subject)
{
    return kind->obstacle ? kind->obstacle(subject) : NULL;
}

struct picture *plot_draw(const struct plot_kind *kind, const struct plot_subject *subject,
                          enum picture_format format, struct error *err)
{
    const char *obstacle = plot_obstacle(kind, subject);

    if (!obstacle)
        return kind->plot(subject, format, err);
    error_set(err, "cannot draw %s: %s", kind->name, obstacle);
    error_hint(err, "-o FOLDER/ without a kind draws all that these jobs allow");
    return NULL;
}
