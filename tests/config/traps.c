#include <jansson.h>

#include "tests/config/loading.h"
#include "tests/support/program.h"

/* Free of traps. A later line replaces a setting. */
#define SOUND                                                                                      \
    "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\nDefMemPerCPU=100\n"         \
    "PriorityType=priority/multifactor\nPriorityWeightFairshare=9\n"                               \
    "AccountingStorageTRES=gres/gpu\nAccountingStorageEnforce=limits\n"                            \
    "NodeName=n CPUs=8 RealMemory=900 Gres=gpu:t4:2\nNodeName=c CPUs=8\n"                          \
    "PartitionName=cpu Nodes=c MaxTime=60\n"                                                       \
    "PartitionName=p Nodes=n MaxTime=1-0 TRESBillingWeights=GRES/gpu:t4=8\n"

/* The traps that --json gives for the scratch folder, one a line. */
static const char *traps(void)
{
    json_t *root = json_loads(run_evenq("site --site . --json").out, 0, NULL);
    const json_t *warnings = json_object_get(root, "warnings");
    const char *text = "";

    cr_assert(json_is_array(warnings));
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const json_t *warning = json_array_get(warnings, i);

        if (strcmp(json_string_value(json_object_get(warning, "kind")), "trap") == 0)
            text = kept(
                xasprintf("%s%s\n", text, json_string_value(json_object_get(warning, "text"))));
    }
    json_decref(root);
    return text;
}

Test(traps, each_is_one_line_that_says_what_to_change)
{
    const struct {
        const char *conf, *qos, *cure;
    } cases[] = {
        {"", "|", NULL},
        {"PriorityWeightFairshare=0", "|", "set PriorityWeightFairshare"},
        {"PriorityType=priority/basic", "|", "set PriorityType=priority/multifactor"},
        {"PriorityType=priority/basic\nPriorityWeightFairshare=0", "|", NULL},
        {"PartitionName=q Nodes=n MaxTime=5 TRESBillingWeights=CPU=1", "|",
         "not billed in partition q,"},
        {"AccountingStorageTRES=cpu", "|", "add gres/gpu to AccountingStorageTRES"},
        {"SchedulerParameters=bf_window=1439", "|", "set bf_window=1440"},
        {"SchedulerParameters=bf_window=60\nSchedulerType=sched/builtin", "|", NULL},
        {"SchedulerParameters=bf_window=60", "01:00:00|", NULL},
        {"PartitionName=q Nodes=c", "|", "give it a MaxTime"},
        {"", "|gres/gpu:t4=1", "cap gres/gpu too"},
        {"", "|gres/gpu=1", NULL},
        {"", "|gres/gpu:t4=1,gres/gpu=1", NULL},
        {"", "|gres/gpu:t4=1,gres/gpu=2", "cap gres/gpu too, as low"},
        {"DefMemPerCPU=UNLIMITED", "|", "set DefMemPerCPU"},
        {"DefMemPerCPU=0", "|", NULL},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_file("slurm.conf", kept(xasprintf(SOUND "%s\n", cases[i].conf)));
        scratch_file("qos", kept(xasprintf("Name|MaxWall|MaxTRESPU\nnormal|%s\n", cases[i].qos)));

        const char *found = traps();

        if (!cases[i].cure) {
            cr_expect_str_empty(found);
            continue;
        }
        expect_has(found, cases[i].cure);
        cr_expect_eq(strchr(found, '\n'), strrchr(found, '\n'), "%s", found);
    }
}

/* Slurm 22.05 with this slurm.conf ran one of two such jobs, and both under DefMemPerCPU=0. */
Test(traps, with_no_default_a_job_takes_all_of_its_node_s_memory)
{
    const char *site = data_path("exports/site");

    scratch_file("jobs.csv",
                 "submit,user,run,request\n0,alice,100,sbatch -w c2\n0,alice,100,sbatch -w c2\n");

    const char *const flags[] = {"", "--set placement.all_memory_by_default=false"};

    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        struct outcome outcome =
            run_evenq("simulate jobs.csv --site '%s' --json %s", site, flags[i]);
        json_t *root = json_loads(outcome.out, 0, NULL);
        const json_t *longest = json_object_get(root, "wait_max_s");

        cr_assert_not_null(longest, "%s%s", outcome.out, outcome.err);
        cr_expect_eq(json_number_value(longest) >= 100, i == 0);
        json_decref(root);
    }
}
