#include "tests/config/loading.h"

#define GPU(id, host, index, more)                                                                 \
    "{\"resource_id\": " #id ", \"network_address\": \"" host "\", \"gpuid\": " #index             \
    ", \"mem\": 64, \"cpuset\": \"0\", " more "}"
#define ALIVE "\"state\": \"Alive\""
#define ONE_GPU "[" GPU(1, "h", 0, ALIVE) "]"
#define QUEUES(scheduler)                                                                          \
    "besteffort\n\tpriority = 0\n\tscheduler = " scheduler "\n\tstate = Active\n"                  \
    "default\n\tpriority = 2\n\tscheduler = " scheduler "\n\tstate = Active\n"

static const struct property *property(const property_list *properties, const char *name)
{
    static const struct property absent = {"", "absent", false};

    ARRAY_EACH (each, *properties) {
        if (strcmp(each->name, name) == 0)
            return each;
    }
    return &absent;
}

Test(oar, gpus_go_by_resource_id_and_hosts_by_text)
{
    const struct site *site = round_trip(load_text("{\"10\": " GPU(
        10, "h2", 0,
        ALIVE
        ", \"gpumodel\": \"big\", \"GpuMem\": 12000") ",\n"
                                                      " \"9\": " GPU(
                                                          9, "h2", 1,
                                                          ALIVE
                                                          ", \"gpumodel\": \"small\", \"GpuMem\": "
                                                          "4000") ",\n"
                                                                  " \"11\": " GPU(11, "h10", 0,
                                                                                  ALIVE) "}"));
    const struct node *node = &site->nodes.items[1];
    const struct device *devices = node->devices.items;

    cr_expect_str_eq(node->name, "h2");
    cr_expect(node->cpus == 0 && node->mem_mib == 65536);
    cr_expect_str_eq(site->gpu_types.items[devices[0].type].name, "small");
    cr_expect_str_eq(property(&devices[0].properties, "gpuid")->value, "1");
    cr_expect_str_eq(property(&devices[1].properties, "resource_id")->value, "10");
    cr_expect(property(&devices[1].properties, "gpumem")->is_number);
    cr_expect_str_eq(property(&devices[1].properties, "mem")->value, "absent");
    cr_expect_str_eq(property(&node->properties, "cpuset")->value, "0");
    cr_expect_not(property(&node->properties, "cpuset")->is_number);
    cr_expect(partition_named(site, "besteffort")->besteffort);
    expect_has(all_notes(), "stock queues are assumed");
}

Test(oar, an_export_without_types_gets_its_numbers_back)
{
    const struct site *site = load_text(
        "[{\"resource_id\": \"1\", \"network_address\": \"h\", \"gpumem\": \"4037\", " ALIVE "}]");

    cr_expect(property(&site->nodes.items[0].properties, "gpumem")->is_number);
    cr_expect_not(property(&site->nodes.items[0].properties, "state")->is_number);
    expect_has(all_notes(), "every value as text");
}

Test(oar, cores_become_cpus_and_may_share_a_gpu)
{
    const struct site *site = load_text(
        "[{\"id\": 1, \"network_address\": \"c\", \"core\": 1, \"gpu\": null, " ALIVE "},\n"
        " {\"id\": 2, \"network_address\": \"c\", \"core\": 2, \"gpu\": 0, " ALIVE "},\n"
        " {\"id\": 3, \"network_address\": \"g\", \"core\": 3, \"gpu\": 7, " ALIVE "},\n"
        " {\"id\": 4, \"network_address\": \"g\", \"core\": 4, \"gpu\": 7, " ALIVE "},\n"
        " {\"id\": 5, \"network_address\": \"\", \"type\": \"vlan\", " ALIVE "}]");

    cr_expect(node_named(site, "c")->cpus == 2 && node_named(site, "c")->devices.count == 0);
    cr_expect(node_named(site, "g")->cpus == 2 && node_named(site, "g")->devices.count == 1);
    expect_has(all_notes(), "resources of type vlan");
}

Test(oar, resources_out_of_service_become_outages)
{
    const struct site *site = load_text("[" GPU(1, "a", 0, ALIVE) ",\n" GPU(
        2, "a", 1, "\"state\": \"Dead\"") ",\n" GPU(3, "b", 0, ALIVE ", \"drain\": \"YES\"") "]");
    const struct outage *outages = site->conditions.outages.items;

    cr_assert_eq(site->conditions.outages.count, 2);
    cr_expect(outages[0].node == 0 && outages[0].gpus == 2 && outages[0].until == TIME_NEVER);
    cr_expect(outages[1].node == 1 && outages[1].gpus == 0);
    expect_has(all_notes(), "1 of a's resources");
}

Test(oar, the_fifo_scheduler_has_no_karma_window_of_jobs_or_quotas)
{
    scratch_file("n", ONE_GPU);
    scratch_file("q", QUEUES("oar_sched_gantt_with_timesharing"));
    scratch_file("c", "DB_BASE_PASSWD=\"secret\"\nSCHEDULER_JOB_SECURITY_TIME=\"10\" # short\n"
                      "SCHEDULER_FAIRSHARING_MAX_JOB_PER_USER=30\n"
                      "SCHEDULER_GANTT_HOLE_MINIMUM_TIME=300\n");
    scratch_file("z", "$Gantt_quotas->{'*'}->{'*'}->{'*'}->{'/'} = 4;\n");

    const struct site *site = load_folder();

    expect_setting(site, "priority.order", "fifo");
    expect_setting(site, "backfill.max_user_jobs", "all");
    expect_setting(site, "backfill.security_time", "10s");
    cr_expect_eq(site->limits.count, 0);
    cr_expect_eq(partition_named(site, "default")->tier, 2);
    cr_expect(partition_named(site, "default")->is_default);
    expect_has(all_notes(), "has no quotas");
    expect_has(all_notes(), "not modelled: SCHEDULER_GANTT_HOLE_MINIMUM_TIME=300\n");
    cr_expect_null(strstr(all_notes(), "secret"));
}

Test(oar, quotas_become_rules)
{
    scratch_file("n", ONE_GPU);
    scratch_file("q", QUEUES("oar_sched_gantt_with_timesharing_and_fairsharing_and_quotas"));
    scratch_file("z", "$Gantt_quotas->{'default'}->{'*'}->{'*'}->{'/'} = [-1, 3, -1] ;\n"
                      "$Gantt_quotas->{'*'}->{'*'}->{'*'}->{'ana'} = [8, -1, 200]; # her own\n"
                      "$Gantt_quotas->{'*'}->{'*'}->{'besteffort'}->{'*'} = 15;\n"
                      "$Gantt_quotas->{'*'}->{'p1'}->{'*'}->{'*'} = 6;\n"
                      "$Gantt_quotas->{'*'}->{'*'}->{'deploy'}->{'*'} = 1;\n");

    const struct site *site = round_trip(load_folder());

    expect_setting(site, "priority.order", "karma");
    expect_setting(site, "limits.user_jobs", "3");
    expect_setting(site, "limits.user_jobs.partition", "default");
    expect_setting(site, "limits.user_gpus@ana.user", "ana");
    expect_setting(site, "limits.user_gpu_time@ana", "8d8h");
    expect_setting(site, "limits.all_gpus@besteffort.jobs", "besteffort");
    expect_setting(site, "limits.all_gpus@p1.account", "p1");
    cr_expect_eq(site->limits.count, 5);
    expect_has(all_notes(), "not modelled: line 5");
}

Test(oar, mistakes_give_place_and_cause)
{
    const char *const cases[][2] = {
        {"{\"1\": {\"network_address\": \"h\", " ALIVE "}", "not valid JSON"},
        {"[{\"network_address\": \"h\", " ALIVE "}]", "no resource_id"},
        {"SCHEDULER_JOB_SECURITY_TIME=soon\n", "lab.txt:1: SCHEDULER_JOB_SECURITY_TIME: "},
        {"default\n priority = high\n scheduler = s\n", "lab.txt:2: "},
        {"\n$Gantt_quotas->{'*'}->{'*'} = 3;\n", "lab.txt:2: not a quota"},
        {"SCHEDULER_TIMEOUT=30\n", "oarnodes -J"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_has(text_error(cases[i][0]), cases[i][1]);
}

Test(oar, refuses_a_node_name_that_a_site_file_could_not_hold)
{
    expect_has(load_error(data_path("fuzz/oar_site/bad-two-names")),
               "bad-two-names: \"a,b\" cannot be a node's name (a name has 1 to 237 bytes");
    expect_has(load_error(data_path("fuzz/oar_site/bad-long-name")), "cannot be a node's name");
}

Test(oar, the_period_of_karma_is_named_as_a_guess)
{
    scratch_file("nodes", ONE_GPU);
    scratch_file("queues", QUEUES("oar_sched_gantt_with_timesharing"));
    load_folder();
    cr_expect_null(strstr(all_notes(), "karma"));
    scratch_file("queues", QUEUES("oar_sched_gantt_with_timesharing_and_fairsharing"));
    load_folder();
    expect_has(all_notes(), "karma moves every 1h unless you set karma.period");
}
