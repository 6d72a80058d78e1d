/* What the command line says of any plot: whose jobs it shows, and where they came from. */
#include <inttypes.h>
#include <stdio.h>

#include "base/suggest.h"
#include "base/text.h"
#include "cli/plot_kinds.h"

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
