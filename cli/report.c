/* evenq report: one HTML page to show the group. */
#include "cli/report.h"

#include <time.h>

#include "cli/options.h"
#include "cli/outputs.h"
#include "cli/plot_kinds.h"
#include "replay/validate_words.h"

void report_picture(struct writer *writer, struct picture *picture)
{
    if (!picture) {
        writer->has_failed = true;
        return;
    }
    page_figure(writer->page, picture);
    if (picture->lacks_glyphs && !notes_mention(writer->notes, PLOT_LACKS_GLYPHS))
        notes_add(writer->notes, PLOT_LACKS_GLYPHS);
    picture_destroy(picture);
}

void report_words(struct writer *writer, enum page_voice voice, char *text)
{
    page_say(writer->page, voice, "%s", text);
    free(text);
}

void report_metric(struct writer *writer, enum metric_unit unit, double value)
{
    page_value(writer->page, metric_say(unit, value).text, value, PAGE_NEUTRAL);
}

void report_verdict(struct writer *writer, const struct judgement *judgement)
{
    enum verdict verdict = judgement->verdict;
    bool is_same = judgement->change.low == 0 && judgement->change.high == 0;

    page_value(writer->page, is_same ? "same" : verdict_name(verdict),
               (verdict == VERDICT_WORSE) - (verdict == VERDICT_BETTER),
               verdict == VERDICT_BETTER  ? PAGE_GOOD
               : verdict == VERDICT_WORSE ? PAGE_BAD
                                          : PAGE_NEUTRAL);
}

/* No result depends on --threads, so the page must not. The caller frees it. */
static char *command_line(const struct options *given)
{
    struct options options = options_without(given, "--threads");
    char *line = options_command_line(&command_report, &options);

    ARRAY_FREE(options.given);
    return line;
}

void report_close(struct writer *writer, const char *maker)
{
    const struct notes *notes = writer->notes;

    if (intern_count(&notes->texts))
        page_say(writer->page, PAGE_HEADING, "Warnings");
    for (uint32_t id = 0; id < intern_count(&notes->texts); id++) {
        char *text = xstrdup(intern_text(&notes->texts, id));

        if (notes->counts.items[id] > 1)
            say_more(&text, " (%zu times)", notes->counts.items[id]);
        report_words(writer, PAGE_ITEM, text);
    }
    page_section(writer->page, "reproduce", "To reproduce it");
    if (options_value(writer->options, "--anonymize")) {
        page_say(writer->page, PAGE_PLAIN,
                 "This report was made with --anonymize. Its command is left out, since paths and "
                 "settings may hold names.");
    } else {
        char *line = command_line(writer->options);

        if (maker)
            page_say(writer->page, PAGE_CODE, "%s", maker);
        page_say(writer->page, PAGE_CODE, "%s -o report.html", line);
        free(line);
    }
    page_say(writer->page, PAGE_ASIDE, "Written by evenq %s.", EVENQ_VERSION);
}

/* Why the page does without this plot, or NULL. */
static const char *omission(const struct plot_kind *kind, const struct plot_subject *subject)
{
    const char *obstacle = plot_obstacle(kind, subject);

    return obstacle || !kind->dullness ? obstacle : kind->dullness(subject);
}

static void add_plots(struct writer *writer, const struct dossier *dossier)
{
    page_section(writer->page, "plots", "Plots");
    if (ARRAY_LAST(dossier->subject.runs).run)
        page_say(writer->page, PAGE_PLAIN,
                 "Each simulation here is a single run, so small differences may be chance.");
    for (const struct plot_kind *kind = plot_kinds; kind->name && !writer->has_failed; kind++) {
        if (!kind->load && !omission(kind, &dossier->subject))
            report_picture(writer, plot_draw(kind, &dossier->subject, PICTURE_SVG, writer->err));
    }
    for (const struct plot_kind *kind = plot_kinds; kind->name; kind++) {
        const char *obstacle = kind->load ? NULL : omission(kind, &dossier->subject);

        if (obstacle)
            page_say(writer->page, PAGE_ASIDE, "The plot \"%s\" is left out: %s.", kind->name,
                     obstacle);
    }
}

static void add_rows(struct writer *writer, const struct row_counts *rows)
{
    char *text =
        xasprintf("Rows of the trace: %s read, %s used", say_number((double)rows->read).text,
                  say_number((double)rows->used).text);

    for (uint32_t id = 0; id < intern_count(&rows->reasons); id++)
        say_more(&text, ", %s skipped (%s)", say_number((double)rows->skipped.items[id]).text,
                 intern_text(&rows->reasons, id));
    say_more(&text, ".");
    report_words(writer, PAGE_ITEM, text);
}

static void add_assumptions(struct writer *writer, const struct dossier *dossier)
{
    const struct options *options = writer->options;
    const struct workload *workload = dossier->compared.study.workload;
    const struct validation *validation = dossier->validation;
    struct page *page = writer->page;
    char zone[64];
    struct tm date;

    page_section(page, "assumed", "What was assumed");
    if (options->operands.count)
        add_rows(writer, &workload->rows);
    else
        page_say(page, PAGE_ITEM, "The jobs are synthetic: nobody really submitted them.");
    if (workload->jobs.count == 0)
        return;
    page_say(page, PAGE_ITEM,
             "In a simulation jobs arrive when they did, however long the waits become. Real users "
             "react.");
    if (validation && validation->jobs_assumed.mean >= 0.5)
        page_say(page, PAGE_ITEM, "The true run time of %s (%s of the hours held) is not known.",
                 say_count(validation->jobs_assumed.mean, "job").text,
                 say_percent(validation->assumed_share.mean).text);
    if (validation && validation->jobs_revived.mean >= 0.5)
        page_say(page, PAGE_ITEM, "The model starts %s that never started in the history.",
                 say_count(validation->jobs_revived.mean, "job").text);
    ARRAY_EACH (set, options->sets)
        page_say(page, PAGE_ITEM, "Every simulation, the baseline too, has %s.",
                 options_shown_set(options, *set));
    if (workload->has_dates && !options_value(options, "--tz") &&
        localtime_r(&(time_t){dossier->summary->span.from}, &date) &&
        strftime(zone, sizeof zone, "%Z", &date))
        page_say(page, PAGE_ITEM, "No --tz was given, so times are in the machine's zone, %s.",
                 zone);
}

static void add_evidence(struct writer *writer, const struct dossier *dossier)
{
    report_model(writer, dossier);
    if (dossier->featured)
        report_comparison(writer, dossier);
    add_plots(writer, dossier);
    report_users(writer, dossier);
    report_changes(writer, dossier);
}

static enum status report_on_jobs(struct writer *writer)
{
    struct dossier dossier;
    enum status status = dossier_load(writer->options, &dossier, writer->notes, writer->err);

    if (status == STATUS_DONE) {
        char *title = xasprintf("Scheduling report: %s", dossier.subject.site->name);
        bool is_named = inputs_have_site(writer->options, dossier.compared.study.workload);

        writer->page = page_create(is_named ? title : "Scheduling report", dossier.subject.source);
        report_finding(writer, &dossier);
        if (dossier.summary->jobs > 0)
            add_evidence(writer, &dossier);
        else if (plot_span(&dossier.subject).until > 0) /* Earlier jobs were still there. */
            add_plots(writer, &dossier);
        add_assumptions(writer, &dossier);
        report_close(writer, NULL);
        free(title);
    }
    dossier_clear(&dossier);
    return status;
}

static enum status report_on_sweep(struct writer *writer)
{
    struct sweep_results sweep;

    if (!sweep_results_check(writer->options, (const char *const[]){NULL}, writer->err))
        return STATUS_USAGE;

    bool ok = sweep_results_read(writer->options, &sweep, writer->err);

    if (ok) {
        writer->page = page_create("Scheduling report: a sweep", sweep.source);
        report_sweep(writer, &sweep);
    }
    sweep_results_clear(&sweep);
    return ok ? STATUS_DONE : STATUS_FAILED;
}

static enum status run_report(const struct options *given, struct notes *notes, struct error *err)
{
    struct options lenient = *given;
    const struct options *options = &lenient;
    struct writer writer = {.options = options, .notes = notes, .err = err};

    lenient.allows_no_jobs = true;
    if (!options->output || !*options->output) {
        error_set(err, "nothing says where to write the report");
        error_hint(err, "add -o report.html, or -o - for standard output");
        return STATUS_USAGE;
    }

    enum status status = outputs_check_place(options, "-o", err);

    if (status == STATUS_DONE)
        status = (sweep_results_are_named(options) ? report_on_sweep : report_on_jobs)(&writer);
    if (status == STATUS_DONE &&
        (writer.has_failed || !page_save(writer.page, options->output, err)))
        status = STATUS_FAILED;
    page_destroy(writer.page);
    return status;
}

const struct command command_report = {
    .name = "report",
    .operands = "[TRACE...]",
    .summary = "write one HTML page: the finding, its evidence, and the lines to apply",
    .details = "The page needs no network and no other file. With --policy or --vary it compares\n"
               "variants as evenq compare does. A TRACE may also be a stored run, a daemon's\n"
               "folder or a sweep's file; without one, the jobs are the site's synthetic ones.\n",
    .example = "evenq report sacct.txt --site site/ --policy fairshare -o report.html",
    .shared = (STUDY_SHARED_FLAGS & ~FLAG_JSON) | FLAG_OUTPUT,
    .flags = (const struct flag[]){COMPARE_FLAGS,
                                   {"-o", "FILE", "the page; - is standard output", false},
                                   {0}},
    .run = run_report,
};
