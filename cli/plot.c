/* evenq plot: pictures of the recorded history and of simulations. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/suggest.h"
#include "base/text.h"
#include "cli/plot_experiments.h"

#define KIND_HINT "evenq plot --help lists the kinds; -o FOLDER/ draws all of them"

/* What the command line asks for. */
struct order {
    const struct plot_kind *kind; /* NULL for all. */
    text_list traces;             /* Borrowed from the operands. */
    bool to_folder;
    enum picture_format format;
    bool wants_picture;
    bool wants_numbers;
};

typedef ARRAY(struct site *) site_list;

static bool refuse_kind(const char *name, struct error *err)
{
    struct suggestion suggestion = {.typed = name};

    for (const struct plot_kind *kind = plot_kinds; kind->name; kind++)
        suggestion_offer(&suggestion, kind->name);
    error_set(err, "'%s' is not a kind of plot", name);
    suggestion_hint(&suggestion, "name a kind first: " KIND_HINT, err);
    return false;
}

static bool read_kind(const struct options *options, struct order *order, struct error *err)
{
    const char *flag = options_value(options, "--kind");
    const char *first = options->operands.count ? options->operands.items[0] : NULL;

    order->traces = options->operands;
    if (flag) {
        order->kind = plot_kind_named(flag);
        return order->kind || refuse_kind(flag, err);
    }
    order->kind = first ? plot_kind_named(first) : NULL;
    if (order->kind) {
        order->traces.items++;
        order->traces.count--;
    }
    if (order->kind || order->to_folder)
        return true;
    if (first)
        return refuse_kind(first, err);
    error_set(err, "no kind of plot is named");
    error_hint(err, KIND_HINT);
    return false;
}

static bool is_folder(const char *path)
{
    struct stat info;

    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

/* Takes any letter case. The numbers alone come with the cheapest picture. */
static bool read_format(const char *name, struct order *order)
{
    enum picture_format format = PICTURE_SVG;
    bool is_csv = strcasecmp(name, "csv") == 0;

    if (!is_csv && !picture_format_named(name, &format))
        return false;
    order->format = format;
    order->wants_picture = !is_csv;
    order->wants_numbers |= is_csv;
    return true;
}

static bool read_destination(const struct options *options, struct order *order, struct error *err)
{
    const char *path = options->output;
    const char *format = options_value(options, "--format");

    if (!path || !path[0]) {
        error_set(err, "nothing says where to write the picture");
        error_hint(err, "add -o FILE.png, FILE.svg, FILE.pdf, FILE.csv or FOLDER/");
        return false;
    }
    order->wants_numbers = options_value(options, "--csv");
    if (format && !read_format(format, order)) {
        error_set(err, "--format %s: no such format", format);
        error_hint(err, "use png, svg or pdf, or csv for the numbers alone");
        return false;
    }
    order->to_folder = path[strlen(path) - 1] == '/' || is_folder(path);
    if (order->to_folder)
        return true;

    const char *dot = strrchr(path, '.');

    if (dot && read_format(dot + 1, order))
        return !format || strcasecmp(format, dot + 1) == 0 ||
               FAIL(err, "-o %s and --format %s disagree; leave out --format", path, format);
    if (!format) {
        error_set(err, "-o %s: the name does not tell the format", path);
        error_hint(err, "end it in .png, .svg, .pdf or .csv, or in / for a folder");
        return false;
    }
    if (order->wants_picture && order->wants_numbers) {
        error_set(err, "--csv writes beside the picture, but -o %s has no ending to change", path);
        error_hint(err, "end it in .%s, or ask for the numbers alone with --format csv", format);
        return false;
    }
    return true;
}

/* The policies to simulate. The caller frees the items. */
static text_list policies_wanted(const struct options *options, const struct workload *workload)
{
    text_list policies = options_values(options, "--policy");
    bool tunes_a_run = options->sets.count > 0 || options->seed != 0;

    if (policies.count == 0 && (workload->recorded.attempts.count == 0 || tunes_a_run))
        ARRAY_PUSH(policies, "site");
    return policies;
}

static bool gather_runs(const struct options *options, struct plot_subject *subject,
                        site_list *sites, struct notes *notes, struct error *err)
{
    text_list policies = policies_wanted(options, subject->workload);

    if (subject->workload->recorded.attempts.count > 0)
        plot_subject_add_recorded(subject);
    ARRAY_EACH (policy, policies) {
        struct notes own = {0};
        struct site *site = inputs_load_site(options, *policy, subject->workload, &own, err);

        if (site) {
            ARRAY_PUSH(*sites, site);
            plot_subject_simulate(subject, strcmp(*policy, "site") ? *policy : "the site's policy",
                                  site, &own);
        }
        /* Each policy loads the site anew, which repeats what was said of it. */
        notes_add_new(notes, &own);
        notes_clear(&own);
        if (!site)
            break;
    }
    bool ran_all = sites->count == policies.count;

    ARRAY_FREE(policies);
    return ran_all;
}

char *plot_describe_source(const struct options *options, const struct inputs *inputs)
{
    size_t jobs = 0, users = 0;
    char count[NUMBER_TEXT_SIZE];
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    INVARIANT(out);
    ARRAY_EACH (job, inputs->workload->jobs)
        jobs += window_holds(inputs->window, job->submit);
    fprintf(out, "%s %sjob%s", text_grouped((double)jobs, 0, count),
            options->operands.count ? "" : "synthetic ", jobs == 1 ? "" : "s");
    ARRAY_EACH (path, options->operands)
        fprintf(out, "%s %s", path == options->operands.items ? " from" : ",",
                strcmp(*path, "-") == 0 ? "standard input" : basename(*path));
    if (inputs_have_site(options, inputs->workload))
        fprintf(out, " on %s", inputs->site->name);
    else if (inputs->workload->machine_cpus == 0)
        fputs(" on an inferred site", out);
    if (options_value(options, "--from"))
        fprintf(out, ", from %s", options_value(options, "--from"));
    if (options_value(options, "--to"))
        fprintf(out, ", up to %s", options_value(options, "--to"));
    ARRAY_EACH (flag, options->given)
        if (strcmp(flag->name, "--user") == 0)
            fprintf(out, "%s %s", users++ ? "," : ", narrowed to", flag->value);
    ARRAY_EACH (set, options->sets)
        fprintf(out, "%s %s", set == options->sets.items ? ", simulated with" : ",",
                options_shown_set(options, *set));
    if (options->seed != 0)
        fprintf(out, ", seed %" PRIu64, options->seed);
    fclose(out);
    return text;
}

/* The path with the ending of a CSV file. The caller frees it. */
static char *numbers_path(const struct order *order, const char *path)
{
    if (!order->wants_picture)
        return xstrdup(path);
    return xasprintf("%.*s.csv", (int)(strrchr(path, '.') - path), path);
}

/* In a folder, prints the path of each file, since the user did not choose it. */
static bool write_plot(const struct order *order, const struct plot_kind *kind,
                       const struct plot_subject *subject, const char *path, struct notes *notes,
                       struct error *err)
{
    struct picture *picture = plot_draw(kind, subject, order->format, err);
    bool saved = picture != NULL;

    if (saved && order->wants_picture) {
        saved = picture_save(picture, path, err);
        if (saved && order->to_folder)
            puts(path);
        if (saved && picture->lacks_glyphs)
            notes_add(notes, PLOT_LACKS_GLYPHS);
    }
    if (saved && order->wants_numbers) {
        char *beside = numbers_path(order, path);

        saved = sheet_save(&picture->numbers, beside, err);
        if (saved && order->to_folder)
            puts(beside);
        free(beside);
    }
    picture_destroy(picture);
    return saved;
}

static bool write_folder(const struct order *order, const char *folder,
                         const struct plot_subject *subject, struct notes *notes, struct error *err)
{
    bool written = true;

    if (!is_folder(folder) && mkdir(folder, 0777) != 0)
        return FAIL(err, "%s: cannot create the folder: %s", folder, strerror(errno));
    for (const struct plot_kind *kind = plot_kinds; written && kind->name; kind++) {
        if (order->kind ? kind != order->kind : kind->load != NULL)
            continue;
        const char *obstacle = order->kind ? NULL : plot_obstacle(kind, subject);

        if (obstacle) {
            notes_add(notes, "%s is not drawn: %s", kind->name, obstacle);
            continue;
        }
        char *path =
            xasprintf("%s%s%s.%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", kind->name,
                      order->wants_picture ? picture_format_name(order->format) : "csv");

        written = write_plot(order, kind, subject, path, notes, err);
        free(path);
    }
    return written;
}

static enum status write_all(const struct options *options, const struct order *order,
                             const struct plot_subject *subject, struct notes *notes,
                             struct error *err)
{
    bool done = order->to_folder
                    ? write_folder(order, options->output, subject, notes, err)
                    : write_plot(order, order->kind, subject, options->output, notes, err);

    return done ? STATUS_DONE : STATUS_FAILED;
}

bool plot_read_users(const struct options *options, struct plot_subject *subject, struct error *err)
{
    const struct intern *names = &subject->workload->users;

    ARRAY_EACH (flag, options->given) {
        if (strcmp(flag->name, "--user") != 0)
            continue;

        uint32_t user = intern_find_text(names, flag->value);
        struct suggestion suggestion = {.typed = flag->value};

        if (user != ID_NONE) {
            ARRAY_PUSH(subject->users, user);
            continue;
        }
        for (user = 0; user < intern_count(names); user++)
            suggestion_offer(&suggestion, intern_text(names, user));
        error_set(err, "--user %s: no job is of that user", flag->value);
        suggestion_hint(&suggestion, "give one --user for each; the summary lists the users", err);
        return false;
    }
    return true;
}

static bool read_instant(const struct options *options, const struct order *order,
                         struct plot_subject *subject, struct error *err)
{
    subject->has_instant = options_value(options, "--at");
    if (subject->has_instant && order->kind && strcmp(order->kind->name, "nodes") != 0) {
        error_set(err, "--at is for the plot of nodes, and %s is not of one instant",
                  order->kind->name);
        error_hint(err, "narrow it with --from and --to");
        return false;
    }
    return inputs_read_instant(options, "--at", subject->workload->has_dates, &subject->instant,
                               err);
}

static enum status plot_inputs(const struct options *options, const struct order *order,
                               const struct inputs *inputs, struct notes *notes, struct error *err)
{
    struct plot_subject subject = {.workload = inputs->workload,
                                   .site = inputs->site,
                                   .window = inputs->window,
                                   .source = plot_describe_source(options, inputs),
                                   .seed = options->seed,
                                   .notes = notes,
                                   .draws_idle =
                                       !order->kind || order->kind == plot_kind_named("idle")};
    site_list sites = {0};
    enum status status = STATUS_USAGE;

    if (plot_read_users(options, &subject, err) && read_instant(options, order, &subject, err))
        status = gather_runs(options, &subject, &sites, notes, err)
                     ? write_all(options, order, &subject, notes, err)
                     : STATUS_FAILED;

    plot_subject_clear(&subject);
    ARRAY_EACH (site, sites)
        site_destroy(*site);
    ARRAY_FREE(sites);
    return status;
}

static enum status plot_loaded(const struct options *options, const struct order *order,
                               struct notes *notes, struct error *err)
{
    struct plot_subject subject = {0};
    enum status status = order->kind->load(options, &subject, notes, err);

    if (status == STATUS_DONE)
        status = write_all(options, order, &subject, notes, err);
    plot_subject_clear(&subject);
    return status;
}

static enum status run_plot(const struct options *given, struct notes *notes, struct error *err)
{
    struct order order = {.format = PICTURE_PNG, .wants_picture = true};
    struct options options = *given;
    struct inputs inputs;

    if (!read_destination(given, &order, err) || !read_kind(given, &order, err))
        return STATUS_USAGE;
    options.operands = order.traces;
    options.allows_no_jobs = true;
    if (!plot_check_experiment_flags(&options, order.kind, err))
        return STATUS_USAGE;
    if (order.kind && order.kind->load)
        return plot_loaded(&options, &order, notes, err);

    /* The site as it stands, which gives the capacity. Each simulation loads its own. */
    struct options unchanged = options;

    unchanged.policy = NULL;
    unchanged.sets = (text_list){0};
    enum status status = inputs_load(&unchanged, &inputs, notes, err);

    if (status != STATUS_DONE)
        return status;
    status = plot_inputs(&options, &order, &inputs, notes, err);
    inputs_clear(&inputs);
    return status;
}

static void list_kinds(void)
{
    puts("\nKinds:");
    for (const struct plot_kind *kind = plot_kinds; kind->name; kind++)
        printf("  %-14s %s\n", kind->name, kind->summary);
}

const struct command command_plot = {
    .name = "plot",
    .operands = "[KIND] [TRACE...]",
    .summary = "draw the recorded history and simulations as PNG, SVG or PDF",
    .details = "Without a KIND, -o names a folder, which gets a picture of each kind.\n"
               "The recorded history, if the trace has one, stands beside a simulation for each\n"
               "--policy.\n",
    .example = "evenq plot waits sacct.txt --site /etc/slurm --policy fairshare -o waits.png",
    .shared = FLAG_SITE | FLAG_POLICY | FLAG_SET | FLAG_SEED | FLAG_TZ | FLAG_WORKLOAD |
              FLAG_OUTPUT | FLAG_FROM | FLAG_TO,
    .flags =
        (const struct flag[]){
            {"--policy", "P", "a policy to simulate and draw; repeatable", true},
            {"--user", "NAME", "draw only this user's jobs; repeatable", true},
            {"--at", "TIME", "the instant of the plot of nodes; default: the busiest", false},
            PLOT_EXPERIMENT_FLAGS,
            {"--kind", "KIND", "in place of the first operand", false},
            {"--format", "F", "png, svg, pdf or csv, where -o does not tell; default: png", false},
            {"--csv", NULL, "also write the numbers behind each picture, beside it", false},
            {"-o", "PATH", "FILE.png, FILE.svg, FILE.pdf, FILE.csv or FOLDER/", false},
            {0},
        },
    .run = run_plot,
    .print_more_help = list_kinds,
};
