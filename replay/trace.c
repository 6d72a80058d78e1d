#include "replay/trace.h"

#include "replay/alibaba.h"
#include "replay/detect.h"
#include "replay/fold.h"
#include "replay/journal_trace.h"
#include "replay/ledger_files.h"
#include "replay/mapped.h"
#include "replay/oar_units.h"
#include "replay/oarstat.h"
#include "replay/reach.h"
#include "replay/sacct.h"
#include "replay/scenario.h"
#include "replay/swf.h"

#define SKIP_PREAMBLE "lines before the header"

/* The families of files. Those of one trace are all of one family. */
enum family {
    FAMILY_DETECTED, /* One of trace_detect's formats. */
    FAMILY_LEDGER,
    FAMILY_MAPPED,
    FAMILY_ALIBABA,
    FAMILY_JOURNAL,
};

struct form {
    enum family family;
    enum trace_format format;
    bool is_sqlite;
    size_t preamble;
};

struct trace {
    struct reading reading;
    const char *first_name; /* NULL until a file has been opened. */
    struct form form;
    struct swf_log swf;
    struct ledger_reader ledger;
    struct mapped_trace mapped;
};

static const char *form_name(struct form form)
{
    static const char *const names[] = {
        [FAMILY_LEDGER] = "a file that evenq wrote",
        [FAMILY_MAPPED] = "a table of jobs",
        [FAMILY_ALIBABA] = "a pod list of Alibaba's",
        [FAMILY_JOURNAL] = "a journal of evenqd's",
    };

    return form.family == FAMILY_DETECTED ? trace_format_name(form.format) : names[form.family];
}

static bool is_format(struct form form, enum trace_format format)
{
    return form.family == FAMILY_DETECTED && form.format == format;
}

static bool tells_family(const text_list *header, void *family)
{
    *(enum family *)family = ledger_csv_detect(header) ? FAMILY_LEDGER
                             : alibaba_detect(header)  ? FAMILY_ALIBABA
                                                       : FAMILY_DETECTED;
    return *(enum family *)family != FAMILY_DETECTED;
}

static bool find_form(struct reading *reading, struct form *form, struct error *err)
{
    *form = (struct form){.is_sqlite = input_has_magic(reading->input, SQLITE_MAGIC)};
    if (form->is_sqlite) {
        form->family = FAMILY_LEDGER;
        return true;
    }
    if (!mapping_is_given(reading->options->columns) &&
        csv_find_header(reading->input, tells_family, &form->family, &form->preamble))
        return true;
    if (mapped_detect(reading, &form->preamble)) {
        form->family = FAMILY_MAPPED;
        return true;
    }
    if (trace_detect(reading, &form->format, &form->preamble, err))
        return true;
    mapped_advise(reading->input, err);
    return false;
}

static void skip_preamble(struct reading *reading, size_t size)
{
    size_t shown;
    char *preamble = xstrndup(input_peek(reading->input, size, &shown), size);

    for (char *rest = preamble; rest;) {
        const char *line = strsep(&rest, "\n");

        reading->line++;
        if (line[strspn(line, " \t,;|")])
            reading_skip_odd_row(reading, SKIP_PREAMBLE, "skipped: it comes before the header");
    }
    input_skip(reading->input, size);
    free(preamble);
}

static bool read_detected(struct trace *trace, struct error *err)
{
    struct reading *reading = &trace->reading;

    switch (trace->form.format) {
    case FORMAT_SWF:
        return swf_read(reading, &trace->swf, err);
    case FORMAT_SACCT:
        return sacct_read(reading, err);
    case FORMAT_OARSTAT:
        return oarstat_read(reading, err);
    case FORMAT_SCENARIO:
        break;
    }
    return scenario_read(reading->input, reading->workload, reading->notes, err);
}

/* Borrows `name`. */
static bool take_form(struct trace *trace, struct form form, const char *name, struct error *err)
{
    if (trace->first_name && strcmp(form_name(form), form_name(trace->form)) != 0) {
        error_set(err, "%s: is %s, but %s is %s", name, form_name(form), trace->first_name,
                  form_name(trace->form));
        error_hint(err, "give files of one kind");
        return false;
    }
    if (!trace->first_name)
        trace->first_name = name;
    trace->form = form;
    return true;
}

static bool read_input(struct trace *trace, struct error *err)
{
    struct reading *reading = &trace->reading;
    struct form form;

    if (!find_form(reading, &form, err) || !take_form(trace, form, input_name(reading->input), err))
        return false;
    reading->line = 0;
    if (form.is_sqlite)
        return ledger_sqlite_read(&trace->ledger, err);
    skip_preamble(reading, form.preamble);
    switch (form.family) {
    case FAMILY_LEDGER:
        return ledger_csv_read(&trace->ledger, err);
    case FAMILY_MAPPED:
        return mapped_read(reading, &trace->mapped, err);
    case FAMILY_ALIBABA:
        return alibaba_read(reading, err);
    case FAMILY_JOURNAL:
    case FAMILY_DETECTED:
        break;
    }
    return read_detected(trace, err);
}

static bool read_file(struct trace *trace, const char *path, struct error *err)
{
    if (journal_trace_detect(path))
        return take_form(trace, (struct form){.family = FAMILY_JOURNAL}, path, err) &&
               journal_trace_read(&trace->reading, path, err);

    struct input *input = input_open(path, err);

    if (!input)
        return false;
    trace->reading.input = input;
    input_watch(input, trace->reading.options->watcher);

    bool ok = read_input(trace, err);

    /* A failure to read explains whatever a reader then made of the text. */
    ok = input_check(input, err) && ok;
    input_close(input);
    return ok;
}

static bool refuse_jobless(const struct trace *trace, struct error *err)
{
    const struct row_counts *rows = &trace->reading.workload->rows;

    if (rows->read)
        error_set(err, "%s: holds no jobs: all its rows were skipped, the first among the %s",
                  trace->first_name, intern_text(&rows->reasons, 0));
    else
        error_set(err, "%s: holds no jobs", trace->first_name);
    error_hint(err, "%s",
               rows->read && strcmp(intern_text(&rows->reasons, 0), SKIP_PREAMBLE) == 0 &&
                       rows->skipped.items[0] > 1
                   ? "if sorting moved the header, put it back at the top; or check that this is "
                     "the whole file"
               : is_format(trace->form, FORMAT_SACCT)
                   ? "sacct shows only your own jobs of today, unless it is given -a and -S"
                   : "check that it is the whole file, and that it covers a time with jobs");
    return false;
}

static bool fold_form(struct trace *trace, struct error *err)
{
    if (trace->form.family == FAMILY_LEDGER)
        return ledger_finish(&trace->ledger, err);
    if (trace->form.family == FAMILY_MAPPED)
        return mapped_finish(&trace->reading, &trace->mapped, err);
    return is_format(trace->form, FORMAT_SWF) || is_format(trace->form, FORMAT_SCENARIO) ||
           fold_records(&trace->reading, err);
}

static bool finish(struct trace *trace, struct error *err)
{
    struct reading *reading = &trace->reading;
    struct form form = trace->form;

    if (!fold_form(trace, err) || !reach_check(reading->workload, err)) {
        error_locate(err, "%s", trace->first_name);
        return false;
    }
    if (form.family != FAMILY_LEDGER)
        workload_finish(reading->workload);
    if (!reading->workload->gpus_unknown && !is_format(form, FORMAT_SWF)) {
        ARRAY_EACH (job, reading->workload->jobs)
            job->flags &= (uint16_t)~JOB_NO_GPUS;
    }
    if (is_format(form, FORMAT_SACCT))
        sacct_finish(reading);
    if (is_format(form, FORMAT_OARSTAT))
        oar_units_guess(reading->workload);
    return true;
}

struct workload *trace_read(const char *const *paths, size_t count,
                            const struct trace_options *options, struct notes *notes,
                            struct error *err)
{
    static const struct trace_options no_options;
    struct workload *workload = workload_create();
    struct trace trace = {.reading = {.workload = workload,
                                      .notes = notes,
                                      .options = options ? options : &no_options},
                          .swf = {.is_several = count > 1}};
    bool ok = true;

    INVARIANT(count > 0);
    trace.ledger.reading = &trace.reading;
    trace.reading.has_no_duplicates = count == 1 && journal_trace_detect(paths[0]);
    for (size_t i = 0; ok && i < count; i++)
        ok = read_file(&trace, paths[i], err);
    ok = ok && oarstat_conclude(&trace.reading, err);
    oarstat_clear(&trace.reading);
    if (ok && workload->jobs.count == 0 && workload->rows.read == 0 &&
        trace.reading.options->allows_no_rows)
        notes_add(notes, "%s: holds no jobs", trace.first_name);
    else
        ok = ok && (workload->jobs.count > 0 || refuse_jobless(&trace, err)) && finish(&trace, err);
    reading_finish(&trace.reading);
    intern_clear(&trace.swf.seen);
    ledger_reader_clear(&trace.ledger);
    if (ok)
        return workload;
    workload_destroy(workload);
    return NULL;
}
