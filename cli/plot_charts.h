/* From histories to the charts of plots/: the plotters and obstacles that plot_kinds.c names. */
#pragma once

#include "cli/plot_kinds.h"
#include "plots/timeline.h"

/* plot_use.c */
plotter plot_utilization;
plotter plot_gpu_types;
plotter plot_users;
plotter plot_queue;

/* A chart of the subject's runs in the query's steps, still without rows. */
struct timeline_chart plot_timeline(const struct plot_subject *subject, const char *title,
                                    const struct series_query *query);

/* Draws the chart and clears it. The panels of a run in which nothing ran say so. */
struct picture *plot_timeline_finish(struct timeline_chart *chart,
                                     const struct plot_subject *subject, enum picture_format format,
                                     struct error *err);

/* plot_waits.c */
plotter plot_waits;
plotter plot_waits_by_size;
plotter plot_waits_by_hour;
const char *plot_lack_of_days(const struct plot_subject *subject);

/* plot_shares.c */
plotter plot_shares;
plotter plot_factor;
const char *plot_lack_of_factor(const struct plot_subject *subject);

/* plot_gantt.c */
plotter plot_gantt;
const char *plot_lack_of_gpus(const struct plot_subject *subject);

/* plot_nodes.c */
plotter plot_nodes;
const char *plot_lack_of_instant(const struct plot_subject *subject);

/* plot_waste.c */
plotter plot_idle;
plotter plot_lost;
const char *plot_lack_of_losses(const struct plot_subject *subject);
