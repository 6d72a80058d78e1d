/* A report's section of the configuration lines to apply. */
#include "cli/report.h"
#include "policies/config/export.h"

static void add_lines(struct page *page, const struct export *export)
{
    bool has_partitions = false;

    ARRAY_EACH (line, export->lines) {
        if (line == export->lines.items || strcmp(line[-1].file, line->file) != 0)
            page_say(page, PAGE_HEADING, "In %s", line->file);
        page_say(page, PAGE_CODE, "%s%s%s", line->text, line->was ? "  # was " : "",
                 line->was ? line->was : "");
        has_partitions |= line->partition && line->value;
    }
    if (has_partitions)
        page_say(page, PAGE_ASIDE, "\"...\" stands for the rest of that partition's line.");
    if (export->commands.count)
        page_say(page, PAGE_HEADING, "Commands");
    ARRAY_EACH (command, export->commands)
        page_say(page, PAGE_CODE, "%s", *command);
    ARRAY_EACH (note, export->notes)
        page_say(page, PAGE_ITEM, "Note: %s.", *note);
}

static void add_export(struct writer *writer, const struct dossier *dossier)
{
    struct export *export = export_create(dossier->own, dossier->wanted, dossier->own->scheduler);
    const char *title = export_scheduler_title(export->to);
    struct page *page = writer->page;

    if (export->lines.count || export->commands.count)
        page_say(page, PAGE_PLAIN,
                 "These changes take %s from the site's own policy to that of%s. Nothing has been "
                 "applied.",
                 title, dossier->wanted_flags);
    else
        page_say(page, PAGE_PLAIN, "Nothing changes in %s's configuration for%s.", title,
                 dossier->wanted_flags);
    if (export->commands.count && options_value(writer->options, "--anonymize"))
        page_say(page, PAGE_ASIDE, "Any names in the commands are the anonymous ones.");
    add_lines(page, export);
    if (export->gaps.count) {
        page_say(page, PAGE_HEADING, "What %s cannot express", title);
        page_say(page, PAGE_CAUTION,
                 "This report's tables and plots are of the whole policy, so with these lines the "
                 "result will differ. Given the same jobs, evenq export measures by how much.");
    }
    ARRAY_EACH (gap, export->gaps)
        page_say(page, PAGE_ITEM, "%s: wanted %s, gets %s. %s.", gap->key, gap->wanted, gap->gets,
                 gap->why);
    export_destroy(export);
}

void report_changes(struct writer *writer, const struct dossier *dossier)
{
    const struct comparison *comparison = dossier->compared.comparison;
    struct page *page = writer->page;

    page_section(page, "changes", "Configuration to apply");
    if (!*dossier->wanted_flags) {
        if (comparison)
            page_say(page, PAGE_PLAIN, "None: %s keeps its site's own policy.",
                     comparison->variants[dossier->featured].name);
        else
            page_say(page, PAGE_PLAIN, "None: this report is of the site's own policy.");
        return;
    }
    if (!comparison)
        page_say(page, PAGE_CAUTION,
                 "These settings were not compared with any others. To judge one, use --vary "
                 "KEY=A,B.");
    else if (!comparison_best(comparison))
        page_say(page, PAGE_CAUTION,
                 "The mean wait gives no clear reason for this change. Make it only if the other "
                 "figures do.");
    if (dossier->own->scheduler != SCHEDULER_NATIVE) {
        add_export(writer, dossier);
        return;
    }
    page_say(page, PAGE_PLAIN,
             "This site is not described as running Slurm or OAR. Add these flags to evenqd's, or "
             "give them to evenq export --to slurm (or oar) for that scheduler's lines.");
    page_say(page, PAGE_CODE, "%s", dossier->wanted_flags + 1);
}
