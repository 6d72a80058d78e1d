#include "policies/config/site_files.h"

#include <dirent.h>
#include <errno.h>
#include <regex.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/textfile.h"
#include "policies/config/alibaba_nodes.h"
#include "policies/config/limit_rules.h"
#include "policies/config/oar_site.h"
#include "policies/config/slurm_site.h"

/* Larger files in a folder are traces and logs. */
#define SITE_FILE_MAX_BYTES (64 << 20)
/* How much of a file tells its kind. */
#define SAMPLE_BYTES (256 << 10)

#define PATTERNS_MAX 3

#define LINE "^[ \t]*"
/* In a header of any delimiter, so that one which sacctmgr never writes gets its reader's error. */
#define COLUMN(names) "^([a-z|;, \t\"]*[|;, \t])?\"?(" names ")\"?([|;, \t][a-z|;, \t\"]*)?$"
/* What tells a table from prose that has a column's name in it. */
#define TABLE "^[a-z \"]*\\|[a-z |\"]*$|^-+( -+)+ *$|^[a-z\"]+([;,\t][a-z\"][a-z \"]*)+$"
/* A row of sinfo -h that has GPUs. */
#define SINFO_ROW "^[a-z0-9][^#=:]*([ \t|][0-9:-]+)*[ \t|;]([a-z_]+:[^ |]*,)?gpu:[a-z0-9]"

/* A file is of the first kind for which each pattern matches some line. */
static const struct {
    enum site_file_kind kind;
    const char *patterns[PATTERNS_MAX];
} signatures[] = {
    {FILE_UNKNOWN,
     {"^([^#|]*\\|)* *JobID(Raw)? *(\\||$)|" COLUMN(
         "JobID|JobIDRaw|RawShares") "|^JobId=|^ *submission_?time "
                                     "*=|\"(Job_Id|job_user|submission_?time)\""}},
    {FILE_ALIBABA_NODES, {ALIBABA_NODES_HEADER}},
    {FILE_OARNODES, {OARNODES_JSON, "\"state\" *:"}},
    {FILE_OARNODES, {"^[ \t-]*network_address *:", "^[ \t-]*(state_num:|properties +:)"}},
    {FILE_SCONTROL,
     {LINE "(Configuration data as of|No reservations in the system|ReservationName=.*StartTime=|"
           "[^#]*(CPUTot|TotalNodes)=)"}},
    {FILE_SACCTMGR_DUMP, {LINE "(Cluster|Parent) +- +"}},
    {FILE_RESERVATION_LISTING, {COLUMN("TimeStart"), COLUMN("Name"), TABLE}},
    {FILE_EVENT_LISTING, {COLUMN("TimeStart"), COLUMN("NodeName"), TABLE}},
    {FILE_ASSOCIATION_LISTING, {COLUMN("Account"), COLUMN("User"), TABLE}},
    {FILE_QOS_LISTING,
     {COLUMN("Name"), COLUMN("Priority|Preempt|UsageFactor|(Max|Grp)[a-z]+"), TABLE}},
    {FILE_OAR_QUOTAS, {"^[ \t#]*\\$Gantt_quotas"}},
    {FILE_OAR_CONF, {LINE "(SCHEDULER|OARSUB|DB_BASE)_[A-Z_0-9]+ *="}},
    {FILE_OAR_QUEUES, {LINE "priority += ", LINE "scheduler += "}},
    {FILE_GRES_CONF, {"^([^#]*[ \t])?(Name=(gpu|mps|shard)|AutoDetect=)"}},
    {FILE_SLURM_CONF,
     {LINE "((NodeName|PartitionName|ClusterName|SlurmctldHost|ControlMachine|(Priority|Scheduler|"
           "Select|Preempt)[a-z]+) *=|Include +[^ :]+ *$)"}},
    {FILE_SINFO, {SINFO_HEADER "|" SINFO_ROW}},
};

bool site_text_matches(const char *text, const char *pattern)
{
    regex_t compiled;

    if (!pattern)
        return true;
    INVARIANT(regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NEWLINE | REG_NOSUB) == 0);

    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;

    regfree(&compiled);
    return found;
}

static bool matches_all(const char *text, const char *const patterns[PATTERNS_MAX])
{
    size_t i = 0;

    while (i < PATTERNS_MAX && site_text_matches(text, patterns[i]))
        i++;
    return i == PATTERNS_MAX;
}

static enum site_file_kind classify(const char *text)
{
    char *sample = xstrndup(text, SAMPLE_BYTES);
    size_t i = 0;

    while (i < COUNT_OF(signatures) && !matches_all(sample, signatures[i].patterns))
        i++;
    free(sample);
    return i < COUNT_OF(signatures) ? signatures[i].kind : FILE_UNKNOWN;
}

static bool open_lone_file(struct site_files *files, struct error *err)
{
    char *text = textfile_read(files->path, err);

    if (!text)
        return false;

    enum site_file_kind kind = classify(text);

    ARRAY_PUSH(files->all, (struct site_file){kind == FILE_UNKNOWN ? FILE_YAML : kind,
                                              xstrdup(files->path), text, NULL});
    return true;
}

static const char *find_obstacle(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0)
        return "it is a broken link, or out of reach";
    if (S_ISDIR(status.st_mode))
        return "it is a folder, and those inside a site's are not searched";
    if (!S_ISREG(status.st_mode))
        return "it is no plain file";
    if (status.st_size == 0)
        return "it is empty, so the command that wrote it may have failed";
    if (status.st_size > SITE_FILE_MAX_BYTES)
        return "it is over 64 MiB, which in a folder is taken for a trace or a log";
    return NULL;
}

/* Takes over `path`. */
static bool add_folder_entry(struct site_files *files, char *path, struct error *err)
{
    struct site_file file = {FILE_UNKNOWN, path, NULL, find_obstacle(path)};
    bool is_candidate = !file.obstacle;

    if (is_candidate)
        file.text = textfile_read(path, err);
    if (file.text)
        file.kind = classify(file.text);
    else if (is_candidate)
        file.obstacle = access(path, R_OK) == 0 ? "it is not text; unpack it if it is compressed"
                                                : "you have no permission to read it";
    ARRAY_PUSH(files->all, file);

    /* Keys and database passwords are often unreadable, but these must not be passed over. */
    return file.text || !is_candidate ||
           !starts_with_any(basename(path), ANY("slurm.conf", "gres.conf", "sacctmgr", "oar"));
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int compare_entries(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool open_folder(struct site_files *files, struct error *err)
{
    struct dirent **entries;
    int count = scandir(files->path, &entries, is_visible, compare_entries);
    const char *slash = files->path[strlen(files->path) - 1] == '/' ? "" : "/";
    bool ok = true;

    if (count < 0)
        return FAIL(err, "%s: cannot open: %s", files->path, strerror(errno));
    for (int i = 0; i < count; i++) {
        ok = ok && add_folder_entry(
                       files, xasprintf("%s%s%s", files->path, slash, entries[i]->d_name), err);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

/* Among files of one kind, the one that a scheduler would read ranks highest. */
static int rank(const struct site_file *file)
{
    static const char *const usual[] = {"slurm.conf", "gres.conf", "oar.conf",
                                        "scheduler_quotas.conf"};

    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (strcmp(basename(file->path), usual[i]) == 0)
            return 2;
    }
    return file->kind == FILE_SLURM_CONF &&
           site_text_matches(file->text, LINE "(ClusterName *=|SlurmctldHost *=|Include )");
}

static bool adds_up(enum site_file_kind kind)
{
    return kind >= FILE_SCONTROL && kind <= FILE_RESERVATION_LISTING;
}

static bool choose_file(struct site_files *files, enum site_file_kind kind, struct error *err)
{
    const struct site_file *best = NULL;
    const struct site_file *rival = NULL;

    ARRAY_EACH (file, files->all) {
        if (file->kind != kind || (best && rank(file) < rank(best)))
            continue;
        rival = best && rank(file) == rank(best) ? best : NULL;
        best = file;
    }
    files->of[kind] = best;
    if (!rival || adds_up(kind))
        return true;
    error_set(err, "%s and %s are the same kind of file", rival->path, best->path);
    error_hint(err, "keep only one of them in the folder");
    return false;
}

static bool choose_scheduler(struct site_files *files, struct error *err)
{
    bool has_slurm = false;
    bool has_oar = false;

    ARRAY_EACH (file, files->all) {
        has_slurm |= file->kind < FILE_OARNODES;
        has_oar |= file->kind >= FILE_OARNODES && file->kind < FILE_ALIBABA_NODES;
    }
    files->scheduler = has_oar ? SCHEDULER_OAR : SCHEDULER_SLURM;
    if (has_slurm && has_oar) {
        error_set(err, "%s: holds both Slurm's and OAR's files", files->path);
        error_hint(err, "give each scheduler a folder of its own");
        return false;
    }
    if (!has_slurm && !has_oar && files->of[FILE_ALIBABA_NODES])
        files->scheduler = SCHEDULER_NATIVE;
    else
        files->of[FILE_ALIBABA_NODES] = NULL;
    if (has_slurm || has_oar || files->of[FILE_ALIBABA_NODES] || files->of[FILE_YAML])
        return true;
    error_set(err, "%s: no file of Slurm's or OAR's is in this folder", files->path);
    error_hint(err, "`evenq site --how slurm` or `--how oar` prints the commands that write them");
    return false;
}

bool site_files_open(struct site_files *files, const char *path, struct error *err)
{
    struct stat status;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);

    *files = (struct site_files){.path = path};
    if (!(is_folder ? open_folder(files, err) : open_lone_file(files, err)))
        return false;
    for (enum site_file_kind kind = 0; kind < FILE_UNKNOWN; kind++) {
        if (!choose_file(files, kind, err))
            return false;
    }
    return choose_scheduler(files, err);
}

void site_files_close(struct site_files *files)
{
    ARRAY_EACH (file, files->all) {
        free(file->path);
        free(file->text);
    }
    ARRAY_FREE(files->all);
}

/* After a failure only an obstacle is worth a note, since it may be the cause. */
static void note_unused(const struct site_files *files, struct import *import, bool has_failed)
{
    ARRAY_EACH (file, files->all) {
        char *real = realpath(file->path, NULL);
        bool is_used = (real && intern_find_text(&import->included, real) != ID_NONE) ||
                       adds_up(file->kind) ||
                       (file->kind < FILE_UNKNOWN && files->of[file->kind] == file);
        const char *why = file->kind == FILE_UNKNOWN ? "it is no configuration that evenq knows"
                                                     : "another file of its kind was";

        if (!is_used && (file->obstacle || !has_failed))
            notes_add(import->notes, "%s: not read: %s", file->path,
                      file->obstacle ? file->obstacle : why);
        free(real);
    }
}

bool site_files_lack_nodes(const struct site_files *files, struct error *err)
{
    error_set(err, "%s: no node is described here", files->path);
    error_hint(err, "give a folder that also has %s",
               files->scheduler == SCHEDULER_OAR
                   ? "the output of `oarnodes -J`"
                   : "slurm.conf's NodeName lines, or the output of `scontrol show nodes`");
    return false;
}

bool site_files_read(const struct site_files *files, struct site *site, struct notes *notes,
                     struct error *err)
{
    struct import import = {
        .site = site, .keeps_machines = site->nodes.count > 0, .notes = notes, .err = err};
    bool is_oar = files->scheduler == SCHEDULER_OAR;
    const struct site_file *node_list = files->of[FILE_ALIBABA_NODES];
    bool ok = node_list ? alibaba_nodes_read(&import, node_list)
              : is_oar  ? oar_site_read(&import, files)
                        : slurm_site_read(&import, files);

    ok = ok && (site->nodes.count || site_files_lack_nodes(files, err));
    if (ok) {
        site_complete(site);
        limits_drop_labels(site);
    }
    note_unused(files, &import, !ok);
    import_clear(&import);
    return ok;
}
