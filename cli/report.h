/* What the parts of evenq report share. */
#pragma once

#include "cli/compare.h"
#include "cli/experiment_pictures.h"
#include "plots/page.h"

/* A page being written. After a picture has failed, `err` says why. */
struct writer {
    struct page *page;
    const struct options *options;
    struct notes *notes;
    struct error *err;
    bool has_failed;
};

/* What a report on jobs rests on. It points into itself, so it must stay where it is. */
struct dossier {
    struct compared compared; /* Without a comparison if there is one variant. */
    size_t featured;          /* The variant that the report is about; 0 if it is the only one. */
    struct validation *validation; /* NULL without a recorded history. */
    struct plot_subject subject;   /* The history, the baseline, and the featured variant. */
    struct summary *summary;       /* Of the subject's first run. */
    /* The featured variant's site under its own policy, and under that variant's settings. */
    struct site *own;
    struct site *wanted;
    char *wanted_flags; /* Those that make the second of the first; "" if they are the same. */
};

/* Call dossier_clear whatever the result. */
enum status dossier_load(const struct options *options, struct dossier *dossier,
                         struct notes *notes, struct error *err);
void dossier_clear(struct dossier *dossier);

/* Takes over the picture, which is NULL if drawing it failed. */
void report_picture(struct writer *writer, struct picture *picture);

/* Takes over the text. */
void report_words(struct writer *writer, enum page_voice voice, char *text);

/* Cells of a table. */
void report_metric(struct writer *writer, enum metric_unit unit, double value);
void report_verdict(struct writer *writer, const struct judgement *judgement);

/* The warnings as items of a list, and then the command that writes this report. `maker` is the
 * command that made its input, or NULL.
 */
void report_close(struct writer *writer, const char *maker);

/* The sections, from report_SECTION.c. */
void report_finding(struct writer *writer, const struct dossier *dossier);
void report_model(struct writer *writer, const struct dossier *dossier);
void report_comparison(struct writer *writer, const struct dossier *dossier);
void report_users(struct writer *writer, const struct dossier *dossier);
void report_changes(struct writer *writer, const struct dossier *dossier);

/* All the sections of a sweep's report. */
void report_sweep(struct writer *writer, const struct sweep_results *sweep);
