/* A site from Slurm's own files. Each function below the first reads one part of them. */
#pragma once

#include "policies/config/site_files.h"
#include "policies/config/slurm_conf.h"

bool slurm_site_read(struct import *import, const struct site_files *files);

/* Adds the nodes to a site that has none, in natural order of name. */
bool slurm_read_nodes(struct import *import, const struct conf *conf, const struct conf *gres);

/* The general settings: priorities, timers, preemption and job defaults. */
bool slurm_read_policy(struct import *import, const struct conf *conf);

/* `described` has the nodes of this slurm.conf, which may not be the site's. */
bool slurm_read_partitions(struct import *import, const struct conf *conf,
                           const struct site *described);

/* "CPU=1,Mem=0.25G,GRES/gpu=10". Billing's memory weight is for a MiB unless it has a unit. */
bool slurm_parse_weights(struct import *import, const char *list, bool is_billing,
                         struct tres_weights *weights);

/* Reads DefMemPerCPU and its like into `defaults`, and says whether the pair was one of them. */
bool slurm_read_job_default(struct import *import, const struct conf_pair *pair,
                            struct job_defaults *defaults, bool *is_one);

bool slurm_read_qos_listing(struct import *import, const struct site_file *file,
                            const struct conf *conf);
bool slurm_read_dump(struct import *import, const struct site_file *file);
bool slurm_read_association_listing(struct import *import, const struct site_file *file,
                                    const char *cluster);

/* Adds the outages of the listings of events and reservations, and of scontrol's `reservations`. */
bool slurm_read_outages(struct import *import, const struct site_files *files,
                        const struct conf *reservations, const char *cluster);

/* Adds the limits that one of sacctmgr's fields sets for a QOS or an association; the other is
 * ID_NONE. Any other field that has a value is gathered as not modelled.
 */
bool slurm_read_limit(struct import *import, uint32_t qos, uint32_t association, const char *field,
                      const char *value);

/* The field of sacctmgr that bounds what the rule measures, counted `per`; or NULL. */
const char *slurm_limit_field(const struct limit *limit, enum limit_per per, bool of_qos);

/* Lets an association's own limits replace those that it would inherit. */
void slurm_resolve_inheritance(struct import *import);

/* Puts a QOS's limits on all the jobs of a partition. */
void slurm_lend_qos_limits(struct import *import, uint32_t qos, uint32_t partition);

/* Notes each limit that Slurm would let another loosen. */
void slurm_note_overrides(struct import *import);
