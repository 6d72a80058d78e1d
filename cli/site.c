/* evenq site: lists the presets, shows one site, or says how to export one. */
#include <inttypes.h>

#include "base/drafts.h"
#include "base/outfile.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/site_how.h"
#include "cli/table.h"
#include "policies/config/load.h"
#include "policies/config/presets.h"
#include "policies/config/settings_table.h"

static void put_json_text(FILE *out, const char *before, const char *text)
{
    char *json = text_json(text);

    fprintf(out, "%s%s", before, json);
    free(json);
}

static void put_json_setting(void *context, const char *key, const char *value)
{
    bool is_first = strcmp(key, settings_table[0].key) == 0;

    put_json_text(context, is_first ? "\n    " : ",\n    ", key);
    put_json_text(context, ": ", value);
}

static void put_json_warnings(FILE *out, const struct notes *notes)
{
    static const char *const kinds[] = {[NOTE_OTHER] = "other",
                                        [NOTE_NOT_MODELLED] = "not_modelled",
                                        [NOTE_GUESSED] = "guessed",
                                        [NOTE_TRAP] = "trap"};
    uint32_t count = intern_count(&notes->texts);

    for (uint32_t id = 0; id < count; id++) {
        put_json_text(
            out, id ? ",\n    {\"kind\": " : "\n    {\"kind\": ", kinds[notes->kinds.items[id]]);
        put_json_text(out, ", \"text\": ", intern_text(&notes->texts, id));
        fputs(id + 1 < count ? "}" : "}\n  ", out);
    }
}

static void put_json(FILE *out, const struct site *site, const struct notes *notes)
{
    put_json_text(out, "{\n  \"name\": ", site->name);
    put_json_text(out, ",\n  \"scheduler\": ", scheduler_names[site->scheduler]);
    fputs(",\n  \"nodes\": [", out);
    ARRAY_EACH (node, site->nodes) {
        fputs(node == site->nodes.items ? "\n" : ",\n", out);
        put_json_text(out, "    {\"name\": ", node->name);
        fprintf(out, ", \"cpus\": %" PRId64 ", \"mem_mib\": %" PRId64 ", \"gpus\": %zu}",
                node->cpus, node->mem_mib, node->devices.count);
    }
    fputs("\n  ],\n  \"settings\": {", out);
    site_each_setting(site, put_json_setting, out);
    fputs("\n  },\n  \"warnings\": [", out);
    put_json_warnings(out, notes);
    fputs("]\n}\n", out);
}

static void put_assignment(void *out, const char *key, const char *value)
{
    char *line = xasprintf("%s=%s", key, value);
    char *printable = text_printable(line);

    fprintf(out, "%s\n", printable);
    free(printable);
    free(line);
}

static void put_yaml(FILE *out, const struct options *options, const struct site *site)
{
    bool is_changed =
        options->sets.count || (options->policy && strcmp(options->policy, "site") != 0);
    const char *as_written = is_changed ? NULL : site_preset_text(options->site);
    char *text = as_written ? xstrdup(as_written) : site_to_yaml(site);

    fputs(text, out);
    free(text);
}

static enum status show_site(const struct options *options, struct notes *notes, struct error *err)
{
    struct site *site = inputs_load_site(options, options->policy, NULL, notes, err);
    struct outfile file;
    bool ok = site && outfile_open(&file, options->output ? options->output : "-", err);

    if (ok) {
        if (options->json)
            put_json(file.stream, site, notes);
        else if (options_value(options, "--settings"))
            site_each_setting(site, put_assignment, file.stream);
        else
            put_yaml(file.stream, options, site);
        /* Unlike other commands, this one may replace its input: --set then edits a site. */
        ok = outfile_commit(&file, err) && drafts_publish(err);
    }
    site_destroy(site);
    return ok ? STATUS_DONE : STATUS_FAILED;
}

/* Adds the preset to the table, or prints it as a member of a JSON list. */
static void list_preset(const struct embedded_file *preset, bool as_json, struct table *table)
{
    struct error err;
    struct site *site = site_load(preset->name, NULL, &err);

    INVARIANT(site);

    struct totals totals = site_totals(site);
    const char *comment = preset->text + strlen("# ");
    char *about = xstrndup(comment, strcspn(comment, "\n"));

    if (as_json) {
        put_json_text(
            stdout, preset == site_presets ? "\n  {\"name\": " : ",\n  {\"name\": ", preset->name);
        put_json_text(stdout, ", \"scheduler\": ", scheduler_names[site->scheduler]);
        put_json_text(stdout, ", \"about\": ", about);
        printf(", \"nodes\": %" PRId64 ", \"gpus\": %" PRId64 "}", totals.nodes, totals.gpus);
    } else {
        table_add_all(table, preset->name, scheduler_names[site->scheduler], NULL);
        table_add(table, "%" PRId64, totals.nodes);
        table_add(table, "%" PRId64, totals.gpus);
        table_add(table, "%s", about);
    }
    free(about);
    site_destroy(site);
}

static void list_presets(bool as_json)
{
    struct table table = {.alignment = "llrrl"};

    if (as_json)
        fputs("{\"presets\": [", stdout);
    else
        table_add_all(&table, "preset", "scheduler", "nodes", "GPUs", "about", NULL);
    for (const struct embedded_file *preset = site_presets; preset->name; preset++)
        list_preset(preset, as_json, &table);
    if (as_json)
        fputs("\n]}\n", stdout);
    else
        table_flush(&table);
    table_clear(&table);
}

static enum status show_how(const struct options *options, const char *scheduler, struct error *err)
{
    const char *script = site_export_script(scheduler);

    if (!script) {
        error_set(err, "--how: \"%s\" is not a scheduler", scheduler);
        error_hint(err, "give slurm or oar");
        return STATUS_USAGE;
    }
    if (options->given.count > 1) {
        error_set(err, "--how goes with no other flag");
        error_hint(err, "run: evenq site --how %s", scheduler);
        return STATUS_USAGE;
    }
    fputs(script, stdout);
    return STATUS_DONE;
}

static enum status run(const struct options *options, struct notes *notes, struct error *err)
{
    if (options_value(options, "--how"))
        return show_how(options, options_value(options, "--how"), err);
    if (options->site)
        return show_site(options, notes, err);
    if (options->policy || options->sets.count || options->output ||
        options_value(options, "--settings")) {
        error_set(err, "these flags need a site");
        error_hint(err, "add --site, such as --site unibo");
        return STATUS_USAGE;
    }
    list_presets(options->json);
    return STATUS_DONE;
}

const struct command command_site = {
    .name = "site",
    .summary = "list the presets, or show a site as YAML",
    .details = "With --site, prints that site as evenq understands it, and warns of what it left "
               "out,\nof what it guessed, and of known traps.\nA preset is printed as written, "
               "each value marked documented or assumed.\n",
    .example = "evenq site --site /etc/slurm/slurm.conf -o mine.yaml",
    .shared = FLAG_SITE | FLAG_POLICY | FLAG_SET | FLAG_TZ | FLAG_JSON | FLAG_OUTPUT,
    .flags =
        (const struct flag[]){
            {"--how", "slurm|oar", "print the commands that export a site and its history", false},
            {"--settings", NULL, "list every setting and limit, as --set takes them", false},
            {"-o", "PATH", "write it to this file", false},
            {0},
        },
    .run = run,
};
