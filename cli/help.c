#include "cli/help.h"

#include <ctype.h>
#include <stdio.h>

#include "cli/options.h"
#include "cli/table.h"

void help_print_overview(const struct command *const *commands)
{
    struct table table = {.alignment = "ll", .indent = 2};

    printf("Usage: evenq COMMAND [TRACE...] [FLAG...]\n\n"
           "Try scheduling policies on a cluster's own history.\n\n"
           "Commands:\n");
    for (; *commands; commands++) {
        table_add(&table, "%s", (*commands)->name);
        table_add(&table, "%s", (*commands)->summary);
        table_skip(&table);
        table_add(&table, "$ %s", (*commands)->example);
    }
    table_flush(&table);
    printf("\nA TRACE is what sacct -P or oarstat -f -J printed, an SWF log, a scenario, a file\n"
           "that -o wrote, or any CSV with --columns; plain or gzipped. - is standard input.\n\n"
           "evenq COMMAND --help lists a command's flags; evenq --version gives the version.\n"
           "Exit status: 0 done, 1 bad input or work that failed, 2 wrong usage.\n");
}

void help_print_command(const struct command *command)
{
    struct table table = {.alignment = "ll", .indent = 2};
    flag_list flags = command_flags(command);

    printf("Usage: evenq %s%s%s [FLAG...]\n\n", command->name, command->operands ? " " : "",
           command->operands ? command->operands : "");
    printf("%c%s.\n", toupper((unsigned char)command->summary[0]), command->summary + 1);
    if (command->details)
        printf("\n%s", command->details);
    if (command->print_more_help)
        command->print_more_help();
    printf("\nFlags:\n");
    ARRAY_EACH (flag, flags) {
        table_add(&table, "%s %s", (*flag)->name, (*flag)->value ? (*flag)->value : "");
        table_add(&table, "%s", (*flag)->help);
    }
    table_add(&table, "-h, --help");
    table_add(&table, "print this help");
    table_flush(&table);
    printf("\nExample:\n  %s\n", command->example);
    free(flags.items);
}
