/* A scheduler's own files: one, or a folder of them, each known by its content. */
#pragma once

#include "base/notes.h"
#include "policies/site.h"

enum site_file_kind {
    FILE_SLURM_CONF,
    FILE_GRES_CONF,
    FILE_SACCTMGR_DUMP,
    FILE_QOS_LISTING,
    FILE_ASSOCIATION_LISTING,
    FILE_SCONTROL, /* Of this kind and the next three, every file is read. */
    FILE_SINFO,
    FILE_EVENT_LISTING,
    FILE_RESERVATION_LISTING,
    FILE_OARNODES,
    FILE_OAR_CONF,
    FILE_OAR_QUEUES,
    FILE_OAR_QUOTAS,
    FILE_ALIBABA_NODES,
    FILE_YAML, /* Any lone file that is none of the others. */
    FILE_UNKNOWN,
};

/* Patterns by which readers tell a kind's forms apart. */
#define SINFO_HEADER                                                                               \
    "^(([-A-Z_/()]*|S:C:T)[ \t|;,]+)*(NODELIST|NODE_ADDR|HOSTNAMES)"                               \
    "([ \t|;,][^:=]*(:C:T[^:=]*)?)?$"
#define OARNODES_JSON "\"network_address\" *:"
#define OARNODES_TEXT "^[ \t]*properties +:"

#define SINFO_COMMAND "sinfo -N -o '%N|%c|%m|%G|%f|%w|%P|%l'"

struct site_file {
    enum site_file_kind kind;
    char *path;
    char *text;           /* Readers may cut it up. */
    const char *obstacle; /* Why nothing could be made of a folder's file, or NULL. */
};

struct site_files {
    const char *path;
    enum scheduler_kind scheduler;
    ARRAY(struct site_file) all;
    const struct site_file *of[FILE_UNKNOWN]; /* The best of each kind, or NULL. */
};

/* Borrows `path`. Close `files` whatever the result. */
bool site_files_open(struct site_files *files, const char *path, struct error *err);
void site_files_close(struct site_files *files);

/* Whether a line matches the extended regular expression, in any letter case. */
bool site_text_matches(const char *text, const char *pattern);

/* Says that the files describe no node, and which would. Returns false. */
bool site_files_lack_nodes(const struct site_files *files, struct error *err);

/* Fills a site that has no nodes. In one that has, replaces the parts of the policy that the files
 * give, and keeps the machines. Notes each file that it did not use.
 */
bool site_files_read(const struct site_files *files, struct site *site, struct notes *notes,
                     struct error *err);
