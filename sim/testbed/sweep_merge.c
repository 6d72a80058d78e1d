#include "base/outfile.h"
#include "sim/testbed/sweep.h"

#define MISSING_NAMED_MAX 20

struct merge {
    struct sweep_label label;
    const char *first;
    text_list paths; /* By shard; NULL for one that is missing. */
};

static bool admit(struct merge *merge, const char *path, struct error *err)
{
    struct sweep_file file;
    struct sweep_label label;
    bool ok = sweep_file_open(&file, path, &label, err);
    int64_t runs = sweep_file_number(&file, "SELECT count(*) FROM runs");

    ok = ok && sweep_file_check(&file, err) &&
         (runs != sweep_label_runs(&label) || sweep_file_check_links(&file, err));
    sweep_file_close(&file);
    if (!ok)
        return false;
    if (!merge->first) {
        merge->first = path;
        merge->label = label;
        ARRAY_EXTEND(merge->paths, (size_t)label.shards);
    }
    if (strcmp(label.digest, merge->label.digest) != 0 || label.shards != merge->label.shards ||
        label.runs != merge->label.runs) {
        error_set(err, "%s and %s are not parts of one sweep", merge->first, path);
        error_hint(err, "all shards need the same jobs, site, flags and version of evenq");
        return false;
    }
    if (runs != sweep_label_runs(&label)) {
        error_set(err, "%s: has %lld of its %lld runs", path, (long long)runs,
                  (long long)sweep_label_runs(&label));
        error_hint(err, "run that shard's command again, which goes on from there");
        return false;
    }
    merge->paths.items[label.shard - 1] = path;
    return true;
}

static bool check_whole(const struct merge *merge, struct error *err)
{
    sqlite3_str *list = sqlite3_str_new(NULL);
    int missing = 0;

    for (size_t i = 0; i < merge->paths.count; i++) {
        if (!merge->paths.items[i] && missing++ < MISSING_NAMED_MAX)
            sqlite3_str_appendf(list, "%s%d", missing > 1 ? ", " : "", (int)i + 1);
    }
    if (missing) {
        error_set(err, "%d of the %zu shards %s missing: %s%s", missing, merge->paths.count,
                  missing == 1 ? "is" : "are", sqlite3_str_value(list),
                  missing > MISSING_NAMED_MAX ? " and more" : "");
        error_hint(err, "run each with --shard I/%zu, and merge again", merge->paths.count);
    }
    sqlite3_free(sqlite3_str_finish(list));
    return missing == 0;
}

static void copy_shard(struct sweep_file *file, const char *path)
{
    sweep_file_execute(file,
                       "COMMIT; ATTACH '%s%q' AS shard; PRAGMA shard.locking_mode = NORMAL; BEGIN;"
                       "INSERT OR IGNORE INTO main.meta SELECT * FROM shard.meta;"
                       "INSERT OR IGNORE INTO main.points SELECT * FROM shard.points;"
                       "INSERT OR IGNORE INTO main.settings SELECT * FROM shard.settings;"
                       "INSERT OR IGNORE INTO main.runs SELECT * FROM shard.runs;"
                       "COMMIT; DETACH shard; BEGIN",
                       path[0] == '/' ? "" : "./", path);
}

/* Copying passes over a run whose number is taken. */
static bool check_copied(const struct merge *merge, struct sweep_file *file, struct error *err)
{
    int64_t runs = sweep_file_number(file, "SELECT count(*) FROM runs");

    if (!sweep_file_check(file, err))
        return false;
    if (runs == merge->label.runs)
        return true;
    error_set(err, "the shards are damaged: together they have %lld of the sweep's %lld runs",
              (long long)runs, (long long)merge->label.runs);
    error_hint(err, "remove them, and run each shard's command again");
    return false;
}

static bool write_merged(const struct merge *merge, const char *path, struct sweep_file *file,
                         struct error *err)
{
    struct outfile out = {0};

    if (path && !outfile_open(&out, path, err))
        return false;
    if (path && !out.temporary) {
        outfile_abandon(&out);
        return FAIL(err, "%s: a sweep needs a file of its own", path);
    }
    sweep_file_begin_draft(file, out.temporary, path, &merge->label);
    ARRAY_EACH (shard, merge->paths)
        copy_shard(file, *shard);
    if (check_copied(merge, file, err) && sweep_file_finish(file, NULL, err))
        return !path || outfile_commit(&out, err);
    outfile_abandon(&out);
    return false;
}

bool sweep_merge(const text_list *shards, const char *path, struct sweep_file *file,
                 struct notes *notes, struct error *err)
{
    struct merge merge = {0};
    enum sweep_found found = SWEEP_NONE;
    bool ok = true;

    *file = (struct sweep_file){0};
    ARRAY_EACH (shard, *shards)
        ok = ok && admit(&merge, *shard, err);
    merge.label.shard = merge.label.shards = 1;
    ok = ok && check_whole(&merge, err) &&
         (!path || sweep_file_look(path, &merge.label, &found, err)) &&
         write_merged(&merge, path, file, err);
    if (ok && found == SWEEP_OTHER)
        notes_add(notes, "%s held another sweep, which this one replaces", path);
    free(merge.paths.items);
    return ok;
}
