/* Nodes and partitions that a listing describes piecemeal, gathered into lines of a slurm.conf. */
#pragma once

#include "policies/config/slurm_conf.h"

struct roster_entry {
    conf_line line;
    text_list members; /* A partition's nodes. */
};

/* Zeroed but for `conf` is empty. */
struct roster {
    struct conf *conf;  /* Keeps the strings, and gets the lines. */
    struct intern keys; /* "NodeName=NAME" or "PartitionName=NAME", numbered like `entries`. */
    size_t mentions;    /* Of nodes, by all the rows of sinfo so far. */
    ARRAY(struct roster_entry) entries;
};

/* The entry whose line starts with that pair, added if need be. Good until the next is added. */
struct roster_entry *roster_entry(struct roster *roster, struct conf_pair name);

bool roster_has(const struct roster *roster, const char *key, const char *name);

/* Appends the lines to the conf, and empties the roster. */
void roster_finish(struct roster *roster);
