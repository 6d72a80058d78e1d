#include "tests/fuzz/harness.h"

#include <ftw.h>
#include <unistd.h>

#include "policies/config/load.h"
#include "policies/config/site_yaml.h"
#include "replay/trace.h"
#include "sim/summary_json.h"

/* Larger inputs are only read, since a run would be slow without being wrong. */
#define PLAYED_JOBS_MAX 200
#define PLAYED_NODES_MAX 200
#define WRITTEN_NODES_MAX 1000

static const char SITE[] =
    "nodes:\n"
    "  n[1-2]: {cpus: 8, mem: 64G, features: [fast, ib],\n"
    "           gpus: {type: a100, count: 4, properties: {gpumem: 40000}}}\n"
    "  n3: {cpus: 4, mem: 16G, gpus: [t4:1, v100:1], features: [ib], properties: {rack: r1}}\n"
    "  n4: {cpus: 16, mem: 32G}\n"
    "partitions:\n"
    "  main: {default: true, tier: 1}\n"
    "  short: {nodes: 'n[1-2]', max_time: 2h, tier: 1, defaults: {limit: 30m, mem_per_cpu: 2G}}\n"
    "  besteffort: {besteffort: true, tier: 0}\n"
    "qos: {normal: {}, high: {priority: 10}}\n"
    "accounts: {lab: {shares: 2, users: [ana, ben]}}\n"
    "limits: {user_gpus: 6}\n";

static const char JOBS[] = "submit,user,run,request\n"
                           "0,ana,600,sbatch -G 2 -t 20\n"
                           "0,ben,900,sbatch -c 2 --mem=1G --array=0-2%2\n"
                           "10,cy,700,oarsub -l gpuid=1 -t besteffort -t idempotent\n"
                           "20,ben,300,sbatch -N 2 --exclusive -t 10\n"
                           "30,ana,200,sbatch -d afterok:1 -t 2\n"
                           "40,cy,100,srun --gres=gpu:1\n";

static char *folder;

struct bytes bytes_cut(struct bytes *rest, const char *separator)
{
    const char *at = memmem(rest->data, rest->size, separator, strlen(separator));
    struct bytes head = {rest->data, at ? (size_t)(at - rest->data) : rest->size};
    size_t taken = head.size + (at ? strlen(separator) : 0);

    *rest = (struct bytes){rest->data + taken, rest->size - taken};
    return head;
}

char *bytes_text(struct bytes bytes)
{
    return xstrndup(bytes.data, bytes.size);
}

bool each_line(struct bytes input, bool (*read)(const char *line))
{
    bool ok = true;

    while (input.size) {
        char *line = bytes_text(bytes_cut(&input, "\n"));

        ok &= read(line);
        free(line);
    }
    return ok;
}

static int remove_inner(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind;
    return walk->level ? remove(path) : 0;
}

static void remove_folder(void)
{
    rmdir(folder_reset());
}

const char *folder_reset(void)
{
    if (!folder) {
        const char *parent = getenv("TMPDIR");

        folder = xasprintf("%s/evenq-fuzz-XXXXXX", parent ? parent : P_tmpdir);
        INVARIANT(mkdtemp(folder));
        atexit(remove_folder);
    }
    INVARIANT(nftw(folder, remove_inner, 4, FTW_DEPTH | FTW_PHYS) == 0);
    return folder;
}

char *folder_write(const char *name, struct bytes content)
{
    char *path = xasprintf("%s/%s", folder, name);
    FILE *file = fopen(path, "we");

    INVARIANT(file && fwrite(content.data, 1, content.size, file) == content.size);
    INVARIANT(fclose(file) == 0);
    return path;
}

bool explained(bool ok, struct error *err)
{
    INVARIANT(ok || err->message[0]);
    err->message[0] = '\0';
    return ok;
}

void require(bool ok, const struct error *err)
{
    if (!ok)
        fprintf(stderr, "refused: %s\n", err->message);
    INVARIANT(ok);
}

void require_same(const char *text, const char *other)
{
    if (strcmp(text, other) != 0)
        fprintf(stderr, "this:\n%s\nbecame:\n%s\n", text, other);
    INVARIANT(strcmp(text, other) == 0);
}

struct site *sample_site(enum scheduler_kind scheduler)
{
    static const char *const names[] = {
        [SCHEDULER_NATIVE] = "native", [SCHEDULER_SLURM] = "slurm", [SCHEDULER_OAR] = "oar"};
    char *text = xasprintf("scheduler: %s\n%s", names[scheduler], SITE);
    struct error err;
    struct yaml *root = yaml_parse(text, "sample", &err);
    struct site *site = root ? site_from_yaml(root, "sample", &err) : NULL;

    require(site, &err);
    yaml_destroy(root);
    free(text);
    return site;
}

const struct workload *sample_workload(void)
{
    static struct workload *workload;
    struct error err;

    if (!workload) {
        folder_reset();

        char *path = folder_write("jobs.csv", (struct bytes){JOBS, sizeof JOBS - 1});

        workload = trace_read((const char *[]){path}, 1, NULL, NULL, &err);
        require(workload, &err);
        free(path);
    }
    return workload;
}

void digest(const struct results *results)
{
    struct summary *summary = summary_create(results);

    json_decref(summary_to_json(summary));
    summary_destroy(summary);
}

void play(struct site *site, const struct workload *workload, struct window window)
{
    if (workload->jobs.count > PLAYED_JOBS_MAX || site->nodes.count > PLAYED_NODES_MAX)
        return;

    struct notes notes = {0};

    run_prepare_site(site, workload, &notes);

    struct run *run = run_simulate(site, workload, &(struct run_options){.window = window}, &notes);

    digest(&(struct results){workload, &run->history, site, run, window});
    run_destroy(run);
    notes_clear(&notes);
}

void require_site_reads_back(const struct site *site)
{
    if (site->nodes.count > WRITTEN_NODES_MAX)
        return;

    struct error err;
    char *text = site_to_yaml(site);
    struct yaml *root = yaml_parse(text, "written", &err);
    struct site *copy = root ? site_from_yaml(root, "copy", &err) : NULL;

    if (!copy)
        fputs(text, stderr);
    require(copy, &err);

    char *again = site_to_yaml(copy);

    require_same(text, again);
    free(again);
    site_destroy(copy);
    yaml_destroy(root);
    free(text);
}

void exercise_site(struct site *site)
{
    require_site_reads_back(site);
    play(site, sample_workload(), (struct window){.until = HOUR_S});
}
