/* A site: the machines, the people and the policy. Plain data, which readers fill and the core
 * borrows. Everything refers to everything else by index.
 */
#pragma once

#include "base/intern.h"
#include "policies/conditions.h"
#include "policies/settings.h"

/* A node's devices are the bits of one word. */
#define NODE_GPUS_MAX 64
#define ROOT_ASSOCIATION 0

/* What OAR's -p compares. The column's type decides whether it compares as a number. */
struct property {
    const char *name; /* Lower case. */
    const char *value;
    bool is_number;
};

typedef ARRAY(struct property) property_list;

struct gpu_type {
    const char *name; /* "gpu" where the site gives no type. */
    double speed;     /* Work done a second; positive. */
    bool speed_is_set;
};

/* One GPU. Its index on the node is its place in the node's list. */
struct device {
    uint32_t type;
    property_list properties;
};

struct node {
    const char *name;
    text_list aliases;
    int64_t cpus;
    int64_t mem_mib; /* 0 where it is not known. */
    uint32_t weight; /* Lighter nodes are used first. */
    text_list features;
    property_list properties;
    ARRAY(struct device) devices;
};

/* What a job gets when it does not say. 0 means not set. */
struct job_defaults {
    int64_t limit_s;
    int64_t mem_per_node_mib;
    int64_t mem_per_cpu_mib;
    int64_t mem_per_gpu_mib;
    int64_t cpus_per_gpu;
};

/* A Slurm partition or an OAR queue. */
struct partition {
    const char *name;
    id_list nodes; /* Ascending. */
    bool is_default;
    bool besteffort;              /* Its jobs are besteffort jobs. */
    bool whole_nodes;             /* Its jobs get their nodes to themselves. */
    int64_t tier;                 /* Higher tiers are served first. */
    int64_t priority;             /* For the partition factor. */
    int64_t max_limit_s;          /* May be TIME_NEVER. */
    struct job_defaults defaults; /* Where not set, the site's. */
    bool has_billing;
    struct tres_weights billing;
};

struct qos {
    const char *name;
    int64_t priority;
    double usage_factor;
    int64_t grace_s;  /* For its jobs as victims; 0 for the policy's. */
    bool besteffort;  /* Its jobs are besteffort jobs. */
    bool cancels;     /* Its jobs are never requeued after preemption. */
    id_list preempts; /* The QOS that its jobs may preempt. */
};

/* An account, or one user in one account. A parent comes before its children. */
struct association {
    const char *name; /* The account's or the user's. */
    uint32_t parent;  /* ID_NONE for the root. */
    uint32_t user;    /* ID_NONE for an account. */
    int64_t shares;
    int64_t priority;
    uint32_t default_qos; /* ID_NONE: the parent's, and for the root the site's first. */
    bool is_default;      /* The one that its user's jobs go to when they name no account. */
};

enum limit_per {
    PER_JOB,
    PER_USER,
    PER_ACCOUNT, /* The account that a job's association is directly in. */
    PER_QOS,
    PER_ALL, /* One total for all the jobs that the limit covers. */
};

enum limit_measure {
    MEASURE_JOBS,
    MEASURE_GPUS,
    MEASURE_CPUS,
    MEASURE_MEM_MIB,
    MEASURE_NODES,
    MEASURE_TIME_S,     /* The time limit; but see limits.h for a job's own age. */
    MEASURE_GPU_TIME_S, /* GPUs times the time limit. */
    MEASURE_CPU_TIME_S,
};

enum limit_mode {
    LIMIT_HOLD,      /* The job waits. */
    LIMIT_ADVISE,    /* It runs, and the breach is counted. */
    LIMIT_REJECT,    /* It is refused at submission, where waiting jobs count too. */
    LIMIT_DEMOTE,    /* It may run as a besteffort job. */
    LIMIT_CONTENDED, /* It runs, and is killed if another user's job wants its place. */
    LIMIT_KILL,      /* It runs, and is killed at the next check. */
};

enum limit_jobs {
    COVERS_REGULAR, /* All but besteffort jobs. */
    COVERS_BESTEFFORT,
    COVERS_INTERACTIVE,
    COVERS_ALL,
};

struct time_range {
    sched_time from;
    sched_time until;
};

struct limit {
    const char *name;
    enum limit_per per;
    enum limit_measure measure;
    int64_t max;
    enum limit_mode mode;
    uint32_t gpu_type;   /* Only GPUs of this type count; ID_NONE for all. */
    bool untyped_evades; /* As in Slurm: only a request that names the type is checked. */

    /* The jobs that it covers. ID_NONE leaves a filter open. */
    enum limit_jobs jobs;
    uint32_t user;
    uint32_t association; /* This one and all below it. */
    uint32_t qos;
    uint32_t partition;

    /* Exempt users and jobs are not covered. During an exempt range nothing is enforced. */
    id_list exempt_users;
    id_list exempt_jobs; /* Job numbers. */
    ARRAY(struct time_range) exempt_times;
};

/* Priority points that an admin gives to a user's jobs, or to one job, for a time. */
struct boost {
    uint32_t user;       /* Or ID_NONE. */
    uint32_t job_number; /* Or ID_NONE. */
    int64_t points;
    struct time_range during;
};

/* Which scheduler's defaults the settings started from, and so whose request syntax its users type.
 */
enum scheduler_kind {
    SCHEDULER_NATIVE,
    SCHEDULER_SLURM,
    SCHEDULER_OAR,
};

/* A pair of the slurm.conf that the site was read from. An export builds on its lists, so that it
 * drops no item that evenq does not model.
 */
struct written_pair {
    const char *partition; /* "" for a general setting. */
    const char *key;
    const char *value;
};

struct site {
    struct intern strings; /* Owns every name in the site. */
    const char *name;
    enum scheduler_kind scheduler;
    ARRAY(struct gpu_type) gpu_types;
    ARRAY(struct node) nodes; /* Placement breaks ties in this order. */
    ARRAY(struct partition) partitions;
    ARRAY(struct qos) qos;
    struct intern users;
    ARRAY(struct association) associations;
    ARRAY(struct limit) limits;
    ARRAY(struct boost) boosts;
    struct job_defaults defaults;
    struct settings settings;
    struct conditions conditions;
    ARRAY(struct written_pair) written;
};

/* An empty site with the root association, and with settings that are zero but for the bounds
 * and periods, which make it a plain first-come, first-served scheduler.
 */
struct site *site_create(const char *name);
void site_destroy(struct site *site);

/* Each adder copies the name, gives neutral values to the rest and returns the index. It does not
 * look for an earlier entry of that name.
 */
uint32_t site_add_node(struct site *site, const char *name, int64_t cpus, int64_t mem_mib);
uint32_t site_add_partition(struct site *site, const char *name);
uint32_t site_add_qos(struct site *site, const char *name);
uint32_t site_add_account(struct site *site, uint32_t parent, const char *name);
uint32_t site_add_user(struct site *site, uint32_t account, const char *name);
uint32_t site_add_limit(struct site *site, const char *name);

/* Adds `count` GPUs to a node, and their type to the site if it is new. */
bool site_add_gpus(struct site *site, uint32_t node, const char *type, int64_t count,
                   struct error *err);

/* Each finder returns ID_NONE when there is no such thing. Linear. */
uint32_t site_find_node(const struct site *site, const char *name_or_alias);
uint32_t site_find_gpu_type(const struct site *site, const char *name); /* In any letter case. */
uint32_t site_find_partition(const struct site *site, const char *name);
uint32_t site_find_qos(const struct site *site, const char *name);
uint32_t site_find_account(const struct site *site, const char *name);
uint32_t site_find_limit(const struct site *site, const char *name);

/* The user's association in `account`; for ID_NONE, their default one or else their first. */
uint32_t site_find_association(const struct site *site, uint32_t user, uint32_t account);

/* Gives a site without partitions one of all its nodes, and one without QOS "normal", and makes the
 * first partition the default if none is. Readers call it last.
 */
void site_complete(struct site *site);

uint32_t site_default_partition(const struct site *site);
uint32_t site_default_qos(const struct site *site, uint32_t association);

/* Sums of what nodes have or jobs take. */
struct totals {
    int64_t nodes;
    int64_t cpus;
    int64_t mem_mib;
    int64_t gpus;
};

struct totals site_totals(const struct site *site);

/* The node's devices of one type, or all of them for ID_NONE. */
uint64_t node_gpus(const struct node *node, uint32_t type);

void limit_clear(struct limit *limit);

/* Whether the association is `ancestor`, or lies below it. */
bool site_is_within(const struct site *site, uint32_t association, uint32_t ancestor);
