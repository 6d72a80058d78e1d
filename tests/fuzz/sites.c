/* Sites and policies, in YAML and in a scheduler's own files. */
#include "policies/config/load.h"
#include "tests/fuzz/harness.h"

#define FILES_MAX 8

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
        exercise_site(site);

    struct site *changed = sample_site(site ? site->scheduler : SCHEDULER_SLURM);
    bool is_policy = explained(site_apply_policy(changed, path, &notes, &err), &err);
    bool ok = site || is_policy;

    if (is_policy)
        exercise_site(changed);
    site_destroy(changed);
    site_destroy(site);
    notes_clear(&notes);
    free(first);
    return ok;
}
