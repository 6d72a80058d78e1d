#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/config/loading.h"

#define NODE "SelectType=select/cons_tres\nDefMemPerCPU=100\nNodeName=n1 CPUs=8 Gres=gpu:t4:2\n"
#define PARTITION "PartitionName=p Nodes=n1\n"
#define ENFORCED NODE "AccountingStorageEnforce=associations,limits\n"

Test(slurm, the_demo_folder_loads_without_a_warning)
{
    const struct site *site = load(DEMO_SITE);

    cr_expect_str_eq(site->name, "lab");
    cr_expect_eq(site_totals(site).gpus, 71);
    cr_expect_eq(node_named(site, "rlab1")->mem_mib, 1048576);
    cr_expect_eq(partition_named(site, "gpu")->max_limit_s, 7200);
    cr_expect_eq(site->settings.priority.order, ORDER_FIFO);
    cr_expect_eq(site->defaults.mem_per_cpu_mib, 2000);
    cr_expect_eq(association_of(site, "alice", "vision")->shares, 2);
    cr_expect_eq(association_of(site, NULL, "nlp")->parent, site_find_account(site, "research"));
    cr_expect_str_empty(all_notes());
}

Test(slurm, times_have_slurm_s_short_forms)
{
    const struct site *site = load(data_path("cases/mmss-limit.txt"));
    const int64_t seconds[] = {2700, 280800, 5400, 95400};

    for (size_t i = 0; i < COUNT_OF(seconds); i++)
        cr_expect_eq(site->partitions.items[i].max_limit_s, seconds[i]);
    site = load_text("NodeName=n CPUs=4\nPartitionName=e Nodes=n MaxTime=INFINITE\n");
    cr_expect_eq(site->partitions.items[0].max_limit_s, TIME_NEVER);
}

Test(slurm, nodes_take_defaults_ranges_includes_and_natural_order)
{
    scratch_file("nodes.conf", "nodename=DEFAULT sockets=2 corespersocket=4 realmemory=900\n"
                               "NodeName=n[10,9] Feature=big \\\n   Weight=3 # the new ones\n"
                               "NodeName=DEFAULT RealMemory=500 MemSpecLimit=100\n"
                               "NodeName=a NodeAddr=10.0.0.7 CPUs = 2 State=DRAIN\n");
    scratch_file("main", "ClusterName=c\nInclude /etc/nowhere/nodes.conf\n"
                         "NodeSet=bigs Feature=big\n"
                         "PartitionName=DEFAULT MaxTime=10\n"
                         "PartitionName=p Nodes=bigs\nPartitionName=q Nodes=ALL Default=YES\n");

    const struct site *site = load_folder();
    const struct node *nodes = site->nodes.items;

    cr_expect_str_eq(nodes[1].name, "n9");
    cr_expect(nodes[2].cpus == 8 && nodes[2].mem_mib == 900 && nodes[2].weight == 3);
    cr_expect(node_named(site, "10.0.0.7")->cpus == 2 && nodes[0].mem_mib == 400);
    cr_expect_eq(site->conditions.outages.items[0].node, 0);
    cr_expect_eq(partition_named(site, "p")->nodes.count, 2);
    cr_expect_eq(partition_named(site, "q")->max_limit_s, 600);
    cr_expect_eq(site_default_partition(site), 1);
    cr_expect_null(strstr(all_notes(), "nodes.conf"));
}

Test(slurm, a_node_overrides_a_default_that_is_spelt_otherwise)
{
    const struct site *site = load_text(
        "NodeName=DEFAULT Features=old SocketsPerBoard=2 CoresPerSocket=3\n"
        "NodeName=a Feature=new Sockets=4\nNodeName=DEFAULT CPUs=6\nNodeName=b Procs=2\n");

    cr_expect_str_eq(node_named(site, "a")->features.items[0], "new");
    cr_expect_eq(node_named(site, "a")->cpus, 12);
    cr_expect_eq(node_named(site, "b")->cpus, 2);
}

Test(slurm, an_include_may_be_named_after_the_cluster)
{
    scratch_file("lab-nodes.conf", "NodeName=n CPUs=7\n");
    scratch_file("slurm.conf", "ClusterName=lab\nInclude /etc/slurm/%c-nodes.conf\n");
    cr_expect_eq(node_named(load_folder(), "n")->cpus, 7);
}

Test(slurm, gpus_that_only_gres_conf_has_are_not_dropped_in_silence)
{
    scratch_file("slurm.conf", "NodeName=a Gres=gpu:1\nNodeName=b\n");
    scratch_file("gres.conf", "Name=gpu File=/dev/nvidia0\n");
    load_folder();
    cr_expect_null(strstr(all_notes(), "gres.conf lists"));
    scratch_file("gres.conf", "NodeName=a,b Name=gpu File=/dev/nvidia0\n");
    cr_expect_eq(site_totals(load_folder()).gpus, 1);
    expect_has(all_notes(), "gres.conf lists GPUs for b, which are left out");
    scratch_file("slurm.conf", "NodeName=c,d\n");
    scratch_file("gres.conf", "Name=gpu File=/dev/nvidia0\n");
    load_folder();
    expect_has(all_notes(), "gres.conf lists GPUs for c and others,");
}

Test(slurm, a_qos_that_requeues_where_the_cluster_cancels_is_noted)
{
    scratch_file("qos", "Name|Preempt|PreemptMode\nnormal|low|cluster\nlow||requeue\n");
    scratch_file("slurm.conf", NODE "PreemptType=preempt/qos\nPreemptMode=REQUEUE\n");
    load_folder();
    cr_expect_null(strstr(all_notes(), "PreemptMode"));
    scratch_file("slurm.conf", NODE "PreemptType=preempt/qos\nPreemptMode=CANCEL\n");
    load_folder();
    expect_has(all_notes(), "qos: not modelled: PreemptMode=requeue of low under");
}

Test(slurm, a_file_that_gives_nothing_is_noted_with_the_cause)
{
    scratch_file("nodes.txt", "");
    scratch_file("config.txt", "ClusterName=lab\n");
    expect_has(load_error(scratch_path("")), "no node is described");
    expect_has(all_notes(), "nodes.txt: not read: it is empty");

    scratch_file("config.txt", NODE);
    cr_assert_eq(truncate(scratch_file("large", ""), 65 << 20), 0);
    cr_assert_eq(truncate(scratch_file("zeros", ""), 9), 0);
    cr_assert_eq(mkdir(scratch_path("more"), 0700), 0);
    cr_assert_eq(symlink("nowhere", scratch_path("link")), 0);
    load_folder();
    expect_has(all_notes(), "large: not read: it is over 64 MiB");
    expect_has(all_notes(), "zeros: not read: it is not text");
    expect_has(all_notes(), "more: not read: it is a folder");
    expect_has(all_notes(), "link: not read: it is a broken link");
}

Test(slurm, gres_conf_gives_the_order_and_types_of_gpus)
{
    scratch_file("slurm.conf", "NodeName=a Gres=gpu:3,mps:100\nNodeName=b Gres=gpu:t4:1(S:0)\n");
    scratch_file("gres.conf", "NodeName=a Name=gpu Type=v100 File=/dev/nvidia0\n"
                              "NodeName=a,b Name=gpu Type=t4 File=/dev/nvidia[1-2]\n");

    const struct site *site = load_folder();

    cr_expect_eq(node_gpus(node_named(site, "a"), site_find_gpu_type(site, "t4")), 6);
    cr_expect_eq(node_named(site, "b")->devices.count, 1);
    expect_has(all_notes(), "slurm.conf:2: gres.conf lists other GPUs");
    expect_has(all_notes(), "Gres=mps");
}

Test(slurm, settings_arrive_in_evenq_s_units)
{
    const char *const cases[][3] = {
        {"PriorityDecayHalfLife=14-0", "fairshare.half_life", "14d"},
        {"PriorityCalcPeriod=1", "priority.period", "1m"},
        {"PriorityWeightAge=7\nPriorityWeightAge=9", "priority.age_weight", "9"},
        {"PriorityWeightAge=7", "priority.order", "multifactor"},
        {"PriorityWeightAge=7\nPriorityType=priority/basic", "priority.order", "fifo"},
        {"PriorityWeightTRES=GRES/gpu=7", "priority.order", "multifactor"},
        {"PriorityMaxAge=0", "priority.max_age", "1s"},
        {"PriorityFavorSmall=YES", "priority.favor_small", "true"},
        {"PriorityFlags=NO_FAIR_TREE", "fairshare.algorithm", "classic"},
        {"PriorityWeightTRES=Mem=200,GRES/gpu=-5", "priority.tres.gpu", "-5"},
        {"PriorityWeightTRES=Mem=200", "priority.tres.mem", "200"},
        {"SchedulerType=sched/builtin", "backfill.depth", "0"},
        {"SchedulerParameters=bf_window=4320", "backfill.window", "3d"},
        {"SchedulerParameters=bf_continue,bf_interval=120", "backfill.interval", "2m"},
        {"SchedulerParameters=bf_interval=-1", "backfill.depth", "0"},
        {"SchedulerParameters=bf_max_job_user=0", "backfill.max_user_jobs", "all"},
        {"SchedulerParameters=sched_min_interval=2000000", "main.gap", "2s"},
        {"SelectTypeParameters=CR_Core", "placement.schedule_memory", "false"},
        {"SelectTypeParameters=CR_CPU_Memory,CR_LLN", "placement.rule", "least_loaded"},
        {"PreemptType=preempt/partition_prio\nPreemptMode=CANCEL", "preempt.by", "tier"},
        {"PreemptType=preempt/qos\nPreemptMode=CANCEL", "preempt.mode", "cancel"},
        {"PreemptType=preempt/qos\nPreemptMode=OFF", "preempt.by", "none"},
        {"PartitionName=p OverSubscribe=FORCE:32", "placement.schedule_cpus", "false"},
        {"PartitionName=p OverSubscribe=FORCE:1", "placement.schedule_cpus", "true"},
        {"PartitionName=p MaxNodes=2", "limits.job_nodes", "2"},
        {"PartitionName=p TRESBillingWeights=\"Mem=0.125G\"", "billing.mem", "0.125"},
        {"PartitionName=p TRESBillingWeights=Mem=0.5", "billing.mem", "512"},
        {"PartitionName=p TRESBillingWeights=Mem=2T", "billing.mem", "0.001953125"},
        {"PartitionName=p TRESBillingWeights=GRES/gpu=2,GRES/gpu:t4=3", "billing.gpu.t4", "5"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_setting(load_text(kept(xasprintf(NODE "%s\n", cases[i][0]))), cases[i][1],
                       cases[i][2]);
}

Test(slurm, what_is_left_out_is_noted_and_plumbing_is_not)
{
    scratch_file("slurm.conf", NODE "SlurmctldPort=1\nLicenses=x:1\nTopologyPlugin=topology/none\n"
                                    "SchedulerParameters=defer\nPriorityWeightAeg=4\n"
                                    "PartitionName=p Nodes=n1 AllowGroups=staff Hidden=YES\n");
    scratch_file("notes.txt", "ask about the new rack\nand give each user an account\n");
    scratch_file("qos.txt",
                 "      Name   Priority  GraceTime \n---------- ---------- ----------\n");
    load_folder();
    expect_has(all_notes(), "slurm.conf: not modelled: Licenses; defer; PriorityWeightAeg; a "
                            "partition's AllowGroups\n");
    expect_has(all_notes(), "notes.txt: not read");
    expect_has(all_notes(), "qos.txt: the listing has no rows");
}

Test(slurm, qos_limits_become_rules)
{
    scratch_file("slurm.conf", ENFORCED PARTITION "PartitionName=d Nodes=n1 QOS=high\n");
    scratch_file("q", "Name|Priority|GraceTime|Preempt|PreemptMode|UsageFactor|GrpTRES|MaxWall|"
                      "MaxTRESPU|MaxSubmitPU|GrpWall|\n"
                      "high|9|00:00:00|normal|cluster|2.5|mem=1G|02:00:00|gres/gpu=4|||\n"
                      "normal|0|00:01:00||cancel|1.0|||gres/gpu=2,gres/gpu:t4=1|50|10:00|\n");

    struct site *site = load_folder();
    const struct qos *qos = site->qos.items;

    cr_expect(qos[0].priority == 9 && qos[0].usage_factor == 2.5 && qos[0].preempts.items[0] == 1);
    cr_expect(qos[1].grace_s == 60 && qos[1].cancels);
    cr_expect_eq(site_default_qos(site, ROOT_ASSOCIATION), 1);
    expect_setting(site, "limits.qos_mem@high", "1G");
    expect_setting(site, "limits.job_time@high", "2h");
    expect_setting(site, "limits.user_gpus@high", "4");
    expect_setting(site, "limits.user_gpus@d.partition", "d");
    expect_setting(site, "limits.user_gpus.t4.untyped_evades", "true");
    expect_setting(site, "limits.user_submitted", "50");
    expect_setting(site, "limits.user_submitted.mode", "reject");
    expect_has(all_notes(), "not modelled: GrpWall");

    size_t count = round_trip(site)->limits.count;

    expect_setting(site, "limits.user_gpus", "2");
    set(site, "limits.user_gpus=6");
    cr_expect_eq(site->limits.count, count, "the site's own cap is replaced");
}

Test(slurm, limits_that_slurm_does_not_enforce_are_left_out)
{
    scratch_file("slurm.conf", NODE PARTITION);
    scratch_file("q", "Name | MaxJobsPU\nnormal | 3\n|\n");
    cr_expect_eq(load_folder()->limits.count, 0);
    expect_has(all_notes(), "AccountingStorageEnforce");
}

Test(slurm, a_dump_gives_the_tree_and_lower_limits_replace_inherited_ones)
{
    scratch_file("slurm.conf", ENFORCED PARTITION);
    scratch_file("d",
                 "Cluster - 'c':Fairshare=1:MaxJobs=2:QOS='normal'\n"
                 "Parent - 'root'\n"
                 "Account - 'a':Description='x: Ann's':Fairshare=7:GrpTRES=cpu=64:DefaultQOS='b'\n"
                 "Account - 'z'\n"
                 "Parent - 'z'\nUser - 'j.doe':DefaultAccount='a':Fairshare=parent\n"
                 "Parent - 'a'\nUser - 'j.doe':DefaultAccount='a':Fairshare=3:MaxJobs=9\n");

    const struct site *site = round_trip(load_folder());

    cr_expect_eq(association_of(site, NULL, "a")->shares, 7);
    cr_expect_eq(association_of(site, NULL, "a")->default_qos, site_find_qos(site, "b"));
    cr_expect_eq(association_of(site, "j.doe", NULL)->shares, 3);
    expect_setting(site, "limits.all_cpus@a", "64");
    expect_setting(site, "limits.user_jobs", "2");
    expect_setting(site, "limits.user_jobs.exempt_users", "j.doe");
    expect_setting(site, "limits.user_jobs@j_doe.account", "a/j.doe");
    expect_has(all_notes(), "Fairshare=parent");
}

Test(slurm, an_association_listing_may_come_in_any_order)
{
    scratch_file("slurm.conf", ENFORCED PARTITION "ClusterName=c\n");
    scratch_file("l", "Cluster|Account|User|ParentName|Share|MaxJobs\n"
                      "other|x||root|1|\n"
                      "c|nlp|ana||4|5\nc|nlp||lab|2|5\nc|lab||root|3|5\nc|root|||1|\n");

    const struct site *site = load_folder();

    cr_expect_eq(association_of(site, "ana", "nlp")->shares, 4);
    cr_expect_eq(association_of(site, NULL, "nlp")->parent, site_find_account(site, "lab"));
    cr_expect_eq(site_find_account(site, "x"), ID_NONE);
    cr_expect_eq(site->limits.count, 1, "the rows below lab only repeat its limit");
    expect_has(all_notes(), "the rows of cluster other");
}

Test(slurm, mistakes_give_place_and_cause)
{
    const char *const cases[][2] = {
        {"ClusterName=c\n", "no node is described"},
        {"\nNodeName=n CPUs=x", "lab.txt:2: CPUs: "},
        {"NodeName=n[1-2]\nNodeName=n2", "lab.txt:2: NodeName: n2 is described twice"},
        {"NodeName=n[1-", "a bracket is not closed"},
        {"NodeName=n Gres=gpu:t4:many", "lab.txt:1: Gres: "},
        {"NodeName=n big", "lab.txt:1: expected KEY=VALUE"},
        {"NodeName=n\nPartitionName=p Nodes=m", "lab.txt:2: Nodes: the site has no node \"m\""},
        {"NodeName=n\nPartitionName=p\nPartitionName=p", "lab.txt:3: "},
        {"NodeName=n\nPriorityType=priority/multifactr", "did you mean priority/multifactor?"},
        {"NodeName=n\nPriorityCalcPeriod=0", "lab.txt:2: PriorityCalcPeriod: "},
        {"NodeName=n\nSchedulerParameters=bf_window=x", "SchedulerParameters: bf_window: "},
        {"NodeName=n\nInclude gone.conf", "lab.txt:2: Include: "},
        {"NodeName=n\nInclude lab.txt", "include each other"},
        {"NodeName=n Arch=x86_64\n   CPUAlloc=0 CPUTot=4\n", "lab.txt:1: NodeName: n has no Gres"},
        {"Name|Priority\nnormal|0|1\n", "lab.txt:2: the row has 3 fields"},
        {"Name,Priority\nnormal,0\n", "export it again with sacctmgr -P"},
        {"Parent - 'nowhere'\n", "lab.txt:1: the site has no account"},
        {"Account|User\nlab|ana\n", "lab.txt:2: the account that it is in has no row"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_has(text_error(cases[i][0]), cases[i][1]);
}

Test(slurm, two_files_of_one_kind_are_not_guessed_between)
{
    scratch_file("old.conf", NODE);
    scratch_file("new.conf", NODE);
    expect_has(load_error(scratch_path(".")), "are the same kind of file");
}

Test(recordings, every_site_loads_and_survives_writing)
{
    const char *const patterns[] = {"slurm/runs/*/site", "oar/runs/*/site",
                                    "public/conf/*/slurm.conf"};

    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        glob_t found;

        cr_assert_eq(glob(kept(xasprintf("%s/%s", shared_path("."), patterns[i])), 0, NULL, &found),
                     0);
        for (size_t path = 0; path < found.gl_pathc; path++)
            cr_expect_gt(site_totals(round_trip(load(found.gl_pathv[path]))).gpus, 0);
        globfree(&found);
    }
}

Test(slurm, a_lone_conf_that_stops_enforcing_limits_says_that_they_stay)
{
    scratch_file("slurm.conf", ENFORCED);
    scratch_file("qos", "Name|MaxTRESPU\nnormal|gres/gpu=1\n");

    struct site *site = load_folder();

    apply(site, scratch_path("slurm.conf"));
    cr_expect_null(strstr(all_notes(), "AccountingStorageEnforce"));
    apply(site, scratch_file("slurm.conf", NODE));
    expect_setting(site, "limits.user_gpus", "1");
    expect_has(all_notes(), "but the site's stay, such as user_gpus");
    apply(site, scratch_path(""));
    expect_setting(site, "limits.user_gpus", "absent");
}
