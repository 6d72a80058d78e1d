/* Descriptions of synthetic workloads. */
#include "workloads/description.h"
#include "tests/fuzz/harness.h"
#include "workloads/generate.h"

#define GENERATED_JOBS 20
#define GENERATING_USERS_MAX 200

static void generate_few(struct description *description)
{
    int64_t users = 0;

    ARRAY_EACH (group, description->groups)
        users += group->users;
    if (users > GENERATING_USERS_MAX)
        return;
    amount_override(&description->amount, GENERATED_JOBS, 0);

    struct site *site = sample_site(users % 2 ? SCHEDULER_OAR : SCHEDULER_SLURM);
    struct notes notes = {0};
    struct error err = {0};
    struct workload *workload = generate(description, site, 0, &notes, &err);

    if (explained(workload, &err))
        play(site, workload, (struct window){.until = DAY_S});
    workload_destroy(workload);
    notes_clear(&notes);
    site_destroy(site);
}

bool fuzz_description(struct bytes input)
{
    char *text = bytes_text(input);
    struct error err = {0};
    struct description *description = description_parse(text, "input", &err);

    free(text);
    if (!explained(description, &err))
        return false;

    char *written = description_to_yaml(description);
    struct description *copy = description_parse(written, "written", &err);

    require(copy, &err);
    generate_few(description);
    description_destroy(copy);
    description_destroy(description);
    free(written);
    return true;
}
