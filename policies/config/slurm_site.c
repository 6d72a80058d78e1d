#include "policies/config/slurm_site.h"

#include "policies/config/load.h"
#include "policies/config/site_names.h"
#include "policies/config/slurm_sources.h"
#include "policies/config/slurm_traps.h"

static const char *cluster_name(const struct conf *conf)
{
    const struct conf_pair *pair = conf_find(conf, "ClusterName");

    return pair && *pair->value ? pair->value : NULL;
}

static bool read_accounting(struct import *import, const struct site_files *files,
                            const struct conf *conf)
{
    const struct site_file *qos = files->of[FILE_QOS_LISTING];
    const struct site_file *dump = files->of[FILE_SACCTMGR_DUMP];
    const struct site_file *listing = files->of[FILE_ASSOCIATION_LISTING];
    struct site *site = import->site;

    /* Each file replaces the limits that one of its kind could have given. */
    for (uint32_t i = (uint32_t)site->limits.count; qos && i-- > 0;) {
        if (site->limits.items[i].association == ID_NONE)
            site_remove_limit(site, i);
    }
    if (dump || listing)
        site_remove_accounts(site);
    if (dump && listing)
        notes_add(import->notes, "%s: not read: the dump %s has the same associations",
                  listing->path, dump->path);
    if ((qos && !slurm_read_qos_listing(import, qos, conf)) ||
        (dump && !slurm_read_dump(import, dump)) ||
        (listing && !dump && !slurm_read_association_listing(import, listing, cluster_name(conf))))
        return false;
    if (dump || listing)
        slurm_resolve_inheritance(import);

    uint32_t normal = site_find_qos(site, "normal");
    struct association *root = &site->associations.items[ROOT_ASSOCIATION];

    if (root->default_qos == ID_NONE && normal != 0)
        root->default_qos = normal;
    return true;
}

static bool enforces_limits(const struct conf *conf)
{
    const struct conf_pair *enforce = conf_find(conf, "AccountingStorageEnforce");

    return conf_lists(enforce, "limits") || conf_lists(enforce, "safe") ||
           conf_lists(enforce, "all");
}

/* As a policy, a slurm.conf without sacctmgr's files leaves their limits alone. */
static void note_kept_limits(struct import *import, const struct conf *conf, const char *path)
{
    ARRAY_EACH (limit, import->site->limits) {
        if ((limit->qos == ID_NONE && limit->association == ID_NONE) || enforces_limits(conf))
            continue;
        notes_add(
            import->notes,
            "%s: AccountingStorageEnforce lacks \"limits\", but the site's stay, such as %s; to "
            "lift them, give it in a folder with sacctmgr's files",
            path, limit->name);
        return;
    }
}

static void drop_unenforced_limits(struct import *import, const struct conf *conf, const char *path)
{
    if (import->site->limits.count == 0 || enforces_limits(conf))
        return;
    notes_add(import->notes,
              "%s: AccountingStorageEnforce lacks \"limits\", so Slurm ignores sacctmgr's limits, "
              "and so does evenq",
              path);
    site_remove_limits(import->site);
}

static void note_missing_accounting(struct import *import, const char *path, bool has_qos_listing)
{
    const struct site *site = import->site;
    bool by_priority = site->settings.priority.order == ORDER_MULTIFACTOR;

    if (by_priority && site->settings.priority.fairshare_weight > 0 &&
        site->associations.count == 1)
        notes_add_as(
            import->notes, NOTE_GUESSED,
            "%s: no account tree is given, so all shares are equal; put it in a folder with "
            "the file that `sacctmgr dump CLUSTER` writes",
            path);
    if (site->qos.count <= 1 && !has_qos_listing &&
        (site->settings.preempt.by == PREEMPT_BY_QOS ||
         (by_priority && site->settings.priority.qos_weight > 0)))
        notes_add_as(
            import->notes, NOTE_GUESSED,
            "%s: no QOS is given, so none outranks or preempts another; put it in a folder "
            "with the output of `sacctmgr -P show qos`",
            path);
}

static bool read_settings(struct import *import, const struct site_files *files,
                          const struct slurm_sources *sources)
{
    if (!sources->has_settings) {
        if (!import->keeps_machines)
            import_guess(import, "Slurm's default settings, which serve jobs by arrival");
        return true;
    }
    if (files->of[FILE_QOS_LISTING] || files->of[FILE_SACCTMGR_DUMP] ||
        files->of[FILE_ASSOCIATION_LISTING])
        drop_unenforced_limits(import, &sources->conf, sources->path);
    else
        note_kept_limits(import, &sources->conf, sources->path);
    import_reset_policy(import, SCHEDULER_SLURM);
    return slurm_read_policy(import, &sources->conf);
}

/* Remembers the general settings and the partitions' as they were written. */
static void keep_written(struct site *site, const struct conf *conf)
{
    site->written.count = 0;
    ARRAY_EACH (line, conf->lines) {
        bool is_partition = conf_line_is(line, "PartitionName");

        if (conf_line_is_record(line) && !is_partition)
            continue;
        ARRAY_EACH (pair, *line) {
            struct written_pair kept = {
                .partition = intern_keep(&site->strings, is_partition ? line->items[0].value : ""),
                .key = intern_keep(&site->strings, pair->key),
                .value = intern_keep(&site->strings, pair->value),
            };

            ARRAY_PUSH(site->written, kept);
        }
    }
}

static void note_findings(struct import *import, const struct site_files *files,
                          const struct slurm_sources *sources)
{
    import_end_file(import, sources->path);
    slurm_note_overrides(import);
    if (!sources->has_settings)
        return;
    note_missing_accounting(import, sources->path, files->of[FILE_QOS_LISTING] != NULL);
    slurm_note_traps(import->site, &sources->conf, sources->path, import->notes);
}

/* sacctmgr's files are read through `apart`, so that they have notes of their own. */
static bool read_conf(struct import *import, struct import *apart, const struct site_files *files,
                      const struct slurm_sources *sources)
{
    const struct site_file *gres_file = files->of[FILE_GRES_CONF];
    const struct conf *conf = &sources->conf;
    struct site *site = import->site;
    struct site *described = import->keeps_machines ? site_create("") : site;
    struct conf gres = {0};

    import->site = described;

    bool ok = (!gres_file || conf_parse(&gres, gres_file->text, gres_file->path, import)) &&
              slurm_read_nodes(import, conf, &gres);

    import->site = site;
    ok = ok && (site->nodes.count || site_files_lack_nodes(files, import->err)) &&
         read_accounting(apart, files, conf) && read_settings(import, files, sources) &&
         slurm_read_partitions(import, conf, described);
    if (ok)
        note_findings(import, files, sources);
    if (ok && !import->keeps_machines)
        keep_written(site, conf);
    if (import->keeps_machines) {
        site_compare_machines(site, described, sources->path, import->notes);
        site_destroy(described);
    } else if (cluster_name(conf)) {
        site->name = intern_keep(&site->strings, cluster_name(conf));
    }
    conf_clear(&gres);
    return ok;
}

bool slurm_site_read(struct import *import, const struct site_files *files)
{
    struct import apart = {.site = import->site, .notes = import->notes, .err = import->err};
    struct slurm_sources sources;
    bool ok = slurm_sources_read(import, files, &sources);
    bool has_conf = sources.has_settings || sources.conf.lines.count;

    ok = ok &&
         (has_conf ? read_conf(import, &apart, files, &sources)
                   : read_accounting(&apart, files, &sources.conf)) &&
         (import->site->nodes.count == 0 ||
          slurm_read_outages(&apart, files, &sources.reservations, cluster_name(&sources.conf)));
    if (!has_conf && files->of[FILE_GRES_CONF])
        notes_add(import->notes, "%s: not read: it goes with a slurm.conf",
                  files->of[FILE_GRES_CONF]->path);
    slurm_sources_clear(&sources);
    import_clear(&apart);
    return ok;
}
