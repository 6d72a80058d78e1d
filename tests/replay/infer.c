#include "tests/replay/traces.h"

static struct site *infer(struct trace_result *result)
{
    struct site *site = trace_infer_site(result->workload, &result->notes, &result->err);

    cr_assert(site, "%s", result->err.message);
    trace_settle(result->workload, NULL, &result->notes);
    return site;
}

/* How many jobs fit nowhere on the site, among those that ran or of which that is not known. */
static size_t count_misfits(const struct workload *workload, const struct site *site)
{
    struct request_pool *pool = request_pool_create(site);
    size_t misfits = 0;

    ARRAY_EACH (job, workload->jobs) {
        const struct request *request =
            ask_compile(workload_ask(workload, job), job->flags & JOB_BESTEFFORT, site, pool, NULL);
        bool fits = job->flags & JOB_RUN_UNKNOWN;

        for (uint32_t i = 0; !request->refusal && i < request->alternative_count; i++)
            fits |= alternative_fits_site(site, &request->alternatives[i]);
        misfits += !fits;
    }
    request_pool_destroy(pool);
    return misfits;
}

Test(infer, an_swf_machine_is_one_node_of_max_procs_under_easy)
{
    struct trace_result *result = read_trace(data_path("cases/backfill-starves.txt"));
    struct site *site = infer(result);

    cr_assert_eq(site->nodes.count, 1);
    cr_expect(site->nodes.items[0].cpus == 4 && site->nodes.items[0].mem_mib == 0);
    cr_expect(site->settings.backfill.depth == 1 && site->settings.priority.order == ORDER_FIFO);
    cr_expect_eq(intern_count(&result->notes.texts), 0);
    site_destroy(site);
}

Test(infer, an_swf_log_without_max_procs_is_sized_by_its_peak)
{
    struct trace_result *result =
        read_trace_text("1 0 0 10 2 -1 -1 2 60 -1 1 1 1 -1 -1 -1 -1 -1\n"
                        "2 0 5 10 3 -1 -1 3 60 -1 1 1 1 -1 -1 -1 -1 -1\n");
    struct site *site = infer(result);

    cr_expect_eq(site->nodes.items[0].cpus, 5);
    cr_expect(notes_mention(&result->notes, "no MaxProcs"));
    site_destroy(site);
}

Test(infer, each_node_is_as_large_as_its_peak)
{
    struct trace_result *result = read_trace_text(
        "JobID|Partition|Submit|Start|End|NodeList|Constraints|AllocTRES\n"
        "1|gpu|1741000001|1741000010|1741000020|n10|fast|cpu=4,gres/gpu:a=1,mem=8G,node=1\n"
        "2|gpu|1741000001|1741000015|1741000030|n10||cpu=2,gres/gpu:b=2,mem=1G,node=1\n"
        "3|gpu|1741000001|1741000020|1741000030|n10|slow|fast|cpu=3,gres/gpu:a=1,mem=1G,node=1\n"
        "4|cpu|1741000001|1741000040|1741000040|n2||cpu=16,mem=2G,node=1\n");
    struct site *site = infer(result);
    const struct node *nodes = site->nodes.items;
    const struct partition *gpu = &site->partitions.items[site_find_partition(site, "gpu")];

    cr_assert_eq(site->nodes.count, 2);
    cr_expect_str_eq(nodes[0].name, "n2");
    cr_expect(nodes[0].cpus == 16 && nodes[0].devices.count == 0);
    cr_expect(nodes[1].cpus == 6 && nodes[1].mem_mib == 9216 && nodes[1].devices.count == 3);
    cr_expect_eq(bit_count(node_gpus(&nodes[1], site_find_gpu_type(site, "b"))), 2);
    cr_expect(nodes[1].features.count == 1 && strcmp(nodes[1].features.items[0], "fast") == 0);
    cr_expect(gpu->nodes.count == 1 && gpu->nodes.items[0] == 1);
    cr_expect_eq(site->scheduler, SCHEDULER_SLURM);
    cr_expect(notes_mention(&result->notes, "no --site"));
    site_destroy(site);
}

Test(infer, every_job_that_ran_fits_the_inferred_site)
{
    const char *paths[] = {
        data_path("sacct-mixed.txt"),
        data_path("oarstat-mixed.json.gz"),
        data_path("cases/typed-gpu.txt"),
        data_path("cases/mem-units.txt"),
        scratch_file("scenario", "submit,user,run,request\n0,ana,60,sbatch --gpus=titan_xp:2\n"
                                 "0,ben,60,sbatch -N 3 -c 8 -C fast -p long\n"),
    };

    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct trace_result *result = read_trace(paths[i]);
        struct site *site = infer(result);

        cr_expect_eq(count_misfits(result->workload, site), 0, "%s", paths[i]);
        cr_expect(notes_mention(&result->notes, "no --site"));
        site_destroy(site);
    }
}

Test(infer, oars_inventory_is_found_from_its_history)
{
    const size_t gpus[] = {4, 2, 2, 1, 8, 4};
    struct site *site = infer(read_trace(data_path("oarstat-mixed.json.gz")));

    cr_assert_eq(site->nodes.count, COUNT_OF(gpus));
    for (size_t i = 0; i < COUNT_OF(gpus); i++)
        cr_expect_eq(site->nodes.items[i].devices.count, gpus[i], "%s", site->nodes.items[i].name);
    cr_expect(site->partitions.items[site_find_partition(site, "besteffort")].besteffort);
    site_destroy(site);
}

Test(infer, refuses_a_node_name_that_a_stored_site_could_not_hold)
{
    struct trace_result *result = read_trace(data_path("fuzz/oarstat/good-odd-host"));

    cr_expect_null(trace_infer_site(result->workload, NULL, &result->err));
    cr_expect_str_eq(result->err.message,
                     "cannot infer a site from the trace: \"n[1\" cannot be a node's name");
}
