/* Sites, policies and settings. Whatever is accepted must run, and be written as YAML that reads
 * back the same.
 */
#include "policies/config/export.h"
#include "policies/config/load.h"
#include "policies/config/site_yaml.h"
#include "sim/inert.h"
#include "sim/testbed/goal.h"
#include "sim/testbed/variant.h"
#include "tests/fuzz/harness.h"

#define FILES_MAX 8
#define WRITTEN_NODES_MAX 1000

static void exercise(struct site *site)
{
    if (site->nodes.count > WRITTEN_NODES_MAX)
        return;

    struct error err;
    char *text = site_to_yaml(site);
    struct yaml *root = yaml_parse(text, "written", &err);
    struct site *copy = root ? site_from_yaml(root, "copy", &err) : NULL;

    if (!copy)
        fputs(text, stderr);
    require(copy, &err);

    char *again = site_to_yaml(copy);

    require_same(text, again);
    play(site, sample_workload(), (struct window){.until = HOUR_S});
    free(again);
    site_destroy(copy);
    yaml_destroy(root);
    free(text);
}

/* An Include must not lead out of the folder, so such a file loses its slashes. */
static char *write_confined(int number, struct bytes content)
{
    char name[] = {(char)('a' + number), '\0'};
    char *copy = xcalloc(content.size + 1, 1);
    size_t letters = 0;

    /* Without the NULs of UTF-16. */
    for (size_t i = 0; i < content.size; i++) {
        if (content.data[i])
            copy[letters++] = content.data[i];
    }

    bool includes = strcasestr(copy, "include");

    for (size_t i = 0; i < content.size; i++)
        copy[i] = (char)(includes && content.data[i] == '/' ? '_' : content.data[i]);

    char *path = folder_write(name, (struct bytes){copy, content.size});

    free(copy);
    return path;
}

/* A file, or a folder's files with form feeds between them: as a site, or else as a policy. */
bool fuzz_site(struct bytes input)
{
    sample_workload();

    const char *folder = folder_reset();
    char *first = write_confined(0, bytes_cut(&input, "\f"));
    const char *path = input.size ? folder : first;
    struct notes notes = {0};
    struct error err = {0};

    for (int number = 1; input.size && number < FILES_MAX; number++)
        free(write_confined(number, bytes_cut(&input, "\f")));

    struct site *site = site_load(path, &notes, &err);

    if (explained(site, &err))
        exercise(site);

    struct site *changed = sample_site(site ? site->scheduler : SCHEDULER_SLURM);
    bool is_policy = explained(site_apply_policy(changed, path, &notes, &err), &err);
    bool ok = site || is_policy;

    if (is_policy)
        exercise(changed);
    site_destroy(changed);
    site_destroy(site);
    notes_clear(&notes);
    free(first);
    return ok;
}

static bool read_dimension(const char *text, const struct site *site, struct error *err)
{
    struct study study = {.workload = (struct workload *)sample_workload(), .samples = 2};
    struct dimension dimension;
    struct notes notes = {0};
    bool ok = dimension_parse(text, &dimension, err);

    if (ok) {
        struct basis basis = {"sample", site_to_yaml(site)};
        char *change = dimension.steps ? dimension_step(&dimension, dimension.steps - 1)
                                       : dimension_at(&dimension, 0.5);
        struct point point = {.basis = &basis};

        ARRAY_PUSH(point.changes, change);
        ok = variant_check(&study, &point, &notes, err);
        point_clear(&point);
        free(basis.site_yaml);
    }
    dimension_clear(&dimension);
    notes_clear(&notes);
    return ok;
}

static bool read_setting(const char *line, struct site *site, struct notes *notes)
{
    struct error err = {0};
    struct goal goal = {0};
    bool ok;

    if (strncmp(line, "vary ", 5) == 0) {
        ok = read_dimension(line + 5, site, &err);
    } else if (strncmp(line, "keep ", 5) == 0) {
        ok = goal_add_bound(&goal, line + 5, &err);
        free(goal.bounds.items);
    } else if ((ok = site_set(site, line, &err))) {
        inert_note_assignment(site, line, notes);
    }
    return explained(ok, &err);
}

/* Each line is a value of --set, or after "vary " or "keep ", a dimension or a goal's bound. */
bool fuzz_settings(struct bytes input)
{
    enum scheduler_kind scheduler = (enum scheduler_kind)(input.size % 3);
    struct site *own = sample_site(scheduler);
    struct site *site = sample_site(scheduler);
    struct notes notes = {0};
    bool ok = true;

    while (ok && input.size) {
        char *line = bytes_text(bytes_cut(&input, "\n"));

        ok = read_setting(line, site, &notes);
        free(line);
    }
    if (ok) {
        export_destroy(export_create(own, site, SCHEDULER_SLURM));
        export_destroy(export_create(own, site, SCHEDULER_OAR));
        exercise(site);
    }
    notes_clear(&notes);
    site_destroy(site);
    site_destroy(own);
    return ok;
}
