/* A host range multiplies what is said of a node, so a short file can stand for a huge site. */
#include <stdio.h>

#include "tests/config/loading.h"

#define YAML_NODES "nodes:\n  n[1-100000]:\n    cpus: 1\n"
#define CONF_NODES "NodeName=n[1-100000] CPUs=1"

/* `head`, and then `count` times `before`, a running number and `after`. */
static const char *repeated(const char *head, const char *before, const char *after, int count)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    cr_assert_not_null(out);
    fputs(head, out);
    for (int i = 1; i <= count; i++)
        fprintf(out, "%s%d%s", before, i, after);
    fclose(out);
    return kept(text);
}

Test(bounds, one_more_than_five_million_of_a_kind_is_refused_with_its_place)
{
    static const struct {
        const char *head, *before, *after, *place, *cause;
    } cases[] = {
        {YAML_NODES "    features: ", "f", ",", ":3:", "5000000 features, aliases and"},
        {YAML_NODES "    properties:\n", "      p", ": 1\n",
         ":3:", "5000000 features, aliases and"},
        {YAML_NODES "    gpus:\n      properties:\n", "        p", ": 1\n",
         ":5:", "5000000 features"},
        {YAML_NODES "partitions:\n", "  p", ": {}\n", ":55:", "5000000 pairs of a partition"},
        {YAML_NODES "outages:\n", "  - {nodes: all, from: ", "}\n", ":55:", "5000000 outages"},
        {YAML_NODES "code:\n", "  u", ": all\n", ":55:", "5000000 pairs of a user"},
        {CONF_NODES " Features=", "f", ",", ":1:", "5000000 features"},
        {CONF_NODES "\n", "PartitionName=p", " Nodes=ALL\n",
         ":52:", "5000000 pairs of a partition"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *error =
            text_error(repeated(cases[i].head, cases[i].before, cases[i].after, 51));

        expect_has(error, cases[i].place);
        expect_has(error, cases[i].cause);
    }
}

Test(bounds, five_million_features_are_allowed)
{
    const struct site *site = load_text(repeated(YAML_NODES "    features: ", "f", ",", 50));

    cr_expect_eq(node_named(site, "n100000")->features.count, 50);
}

Test(bounds, a_long_default_line_counts_for_each_line_after_it)
{
    const char *defaults = repeated("NodeName=DEFAULT", " Weight=", "", 5000);

    expect_has(text_error(repeated(defaults, "\nNodeName=n", "", 1001)),
               ":1002: NodeName: the site has more than 5000000 values");
}

Test(bounds, the_rows_of_listings_add_up)
{
    scratch_file("sinfo", repeated("NODELIST|PARTITION\n", "n[1-40000]|p", "\n", 126));
    expect_has(load_error(scratch_path("sinfo")),
               "sinfo:127: NODELIST: the site has more than 5000000");
}

Test(bounds, slurm_s_events_add_up)
{
    scratch_file("slurm.conf", CONF_NODES);
    scratch_file("events", repeated("NodeName|TimeStart|TimeEnd|State\n", "n[1-100000]|170000000",
                                    "|Unknown|DOWN\n", 51));
    expect_has(load_error(scratch_path("")),
               "events:52: NodeName: the site has more than 5000000 outages");
}

Test(bounds, oar_s_queues_add_up)
{
    const char *queues = repeated("", "q", "\n  priority = 1\n  scheduler = s\n", 51);

    expect_has(policy_error(load_text(YAML_NODES), scratch_file("queues", queues)),
               "queues: the site has more than 5000000 pairs of a queue");
}

Test(bounds, a_node_that_is_listed_again_takes_no_more_room)
{
    const char *const texts[] = {
        repeated("nodes:\n  n[1-100]: {cpus: 1}\npartitions:\n  p:\n    nodes: ", "all,n", ",",
                 100),
        repeated("NodeName=n[1-100]\nPartitionName=p Nodes=", "ALL,n", ",", 100),
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const id_list *nodes = &partition_named(load_text(texts[i]), "p")->nodes;

        cr_expect_eq(nodes->count, 100);
        cr_expect_lt(nodes->capacity, 1000, "all 10,100 were held at once");
    }
}
