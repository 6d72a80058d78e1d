/* evenq plot: pictures of the recorded history and of simulations. */
#include <stdio.h>

#include "base/suggest.h"
#include "cli/plot_experiments.h"
#include "cli/plot_files.h"

#define KIND_HINT "evenq plot --help lists the kinds; -o FOLDER/ draws all of them"

/* What the command line asks for. */
struct order {
    const struct plot_kind *kind; /* NULL for all. */
    text_list traces;             /* Borrowed from the operands. */
    struct plot_files files;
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
    if (order->kind || order->files.to_folder)
        return true;
    if (first)
        return refuse_kind(first, err);
    error_set(err, "no kind of plot is named");
    error_hint(err, KIND_HINT);
    return false;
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
        status = gather_runs(options, &subject, &sites, notes, err) &&
                         plot_files_write(&order->files, order->kind, &subject, notes, err)
                     ? STATUS_DONE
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

    if (status == STATUS_DONE &&
        !plot_files_write(&order->files, order->kind, &subject, notes, err))
        status = STATUS_FAILED;
    plot_subject_clear(&subject);
    return status;
}

static enum status run_plot(const struct options *given, struct notes *notes, struct error *err)
{
    struct order order = {0};
    struct options options = *given;
    struct inputs inputs;

    if (!plot_files_read(given, &order.files, err) || !read_kind(given, &order, err))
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
