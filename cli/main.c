/* The evenq program. It never calls setlocale, which keeps its output the same in every locale. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdio_ext.h>

#include "base/drafts.h"
#include "cli/help.h"
#include "cli/options.h"
#include "cli/places.h"

/* In the order of the help. */
static const struct command *const COMMANDS[] = {
    &command_history,
    &command_simulate,
    &command_validate,
    &command_compare,
    &command_sweep,
    &command_tune,
    &command_explain,
    &command_export,
    &command_site,
    &command_generate,
    &command_fit,
    &command_plot,
    &command_report,
    &command_shadow,
    &command_usage,
    &command_audit,
    NULL,
};

static enum status run(const struct invocation *invocation, struct notes *notes, struct error *err)
{
    const char *zone = options_value(&invocation->options, "--tz");

    if (invocation->wants_help && invocation->command) {
        help_print_command(invocation->command);
    } else if (invocation->wants_help) {
        help_print_overview(COMMANDS);
    } else if (invocation->wants_version) {
        puts("evenq " EVENQ_VERSION);
    } else if (zone && !time_zone_use(zone, err)) {
        error_locate(err, "--tz");
        return STATUS_FAILED;
    } else {
        return invocation->command->run(&invocation->options, notes, err);
    }
    return STATUS_DONE;
}

static bool flush_output(struct error *err)
{
    errno = 0;
    if (fflush(stdout) == 0 && !ferror(stdout))
        return true;
    error_set(err, "standard output: cannot write: %s", strerror(errno ? errno : EIO));
    error_hint(err, "the results are incomplete; send them to another place");
    return false;
}

int main(int argc, char **argv)
{
    struct invocation invocation;
    struct notes notes = {0};
    struct error err = {0};
    enum status status = STATUS_USAGE;

    /* Reaching a file size limit is then a write error, after which we clean up. */
    signal(SIGXFSZ, SIG_IGN);
    drafts_guard();
    if (invocation_parse(&invocation, COMMANDS, (const char *const *)argv + 1,
                         argc > 1 ? (size_t)argc - 1 : 0, &err))
        status = run(&invocation, &notes, &err);
    if (status == STATUS_DONE && !(places_fill(&invocation.options, &err) && flush_output(&err)))
        status = STATUS_FAILED;
    /* What is still to be printed would name files that are not there. */
    if (drafts_discard() > 0) {
        __fpurge(stdout);
        notes_add(&notes,
                  "none of this command's files is written, and earlier ones are unchanged");
    }
    print_notes(&notes);
    if (status != STATUS_DONE)
        print_error(&err);
    invocation_clear(&invocation);
    return (int)status;
}
