#include "sim/testbed/sweep_file.h"

#include <errno.h>
#include <stdio.h>

#include "base/array.h"
#include "sim/testbed/metric.h"

static const char TABLES[] =
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;"
    "CREATE TABLE points (point INTEGER PRIMARY KEY, policy TEXT NOT NULL, name TEXT NOT NULL);"
    "CREATE TABLE settings (point INTEGER REFERENCES points, dimension INTEGER, key TEXT NOT NULL,"
    " value TEXT NOT NULL, PRIMARY KEY (point, dimension)) WITHOUT ROWID;";

static void fail(struct sweep_file *file)
{
    int code = sqlite3_errcode(file->db);

    if (file->has_failed)
        return;
    file->has_failed = true;
    error_set(&file->failure, "%s: %s", file->path,
              code == SQLITE_BUSY ? "another sweep is writing it" : sqlite3_errmsg(file->db));
    if (code == SQLITE_FULL || code == SQLITE_IOERR)
        error_hint(&file->failure, "make room, and run the same command again");
}

bool sweep_file_check(const struct sweep_file *file, struct error *err)
{
    if (file->has_failed)
        *err = file->failure;
    return !file->has_failed;
}

void sweep_file_execute(struct sweep_file *file, const char *format, ...)
{
    va_list values;

    va_start(values, format);
    char *sql = sqlite3_vmprintf(format, values);
    va_end(values);

    if (!file->has_failed && sqlite3_exec(file->db, sql, NULL, NULL, NULL) != SQLITE_OK)
        fail(file);
    sqlite3_free(sql);
}

static sqlite3_stmt *prepare(struct sweep_file *file, const char *format, va_list values)
{
    char *sql = sqlite3_vmprintf(format, values);
    sqlite3_stmt *query = NULL;

    if (!file->has_failed && sqlite3_prepare_v2(file->db, sql, -1, &query, NULL) != SQLITE_OK)
        fail(file);
    sqlite3_free(sql);
    return query;
}

sqlite3_stmt *sweep_file_query(struct sweep_file *file, const char *format, ...)
{
    va_list values;

    va_start(values, format);
    sqlite3_stmt *query = prepare(file, format, values);
    va_end(values);
    return query;
}

bool sweep_file_row(struct sweep_file *file, sqlite3_stmt *query)
{
    int status = query ? sqlite3_step(query) : SQLITE_DONE;

    if (status == SQLITE_ROW)
        return true;
    if (status != SQLITE_DONE)
        fail(file);
    sqlite3_finalize(query);
    return false;
}

int64_t sweep_file_number(struct sweep_file *file, const char *format, ...)
{
    va_list values;

    va_start(values, format);
    sqlite3_stmt *query = prepare(file, format, values);
    va_end(values);

    if (!sweep_file_row(file, query))
        return 0;

    int64_t number = sqlite3_column_int64(query, 0);

    sqlite3_finalize(query);
    return number;
}

static void connect_to(struct sweep_file *file, const char *path, int flags)
{
    /* SQLite takes some names for something else than files. */
    char *plain = path ? xasprintf("%s%s", path[0] == '/' ? "" : "./", path) : xstrdup(":memory:");

    *file = (struct sweep_file){.path = xstrdup(path ? path : "the sweep")};
    if (sqlite3_open_v2(plain, &file->db, flags, NULL) != SQLITE_OK)
        fail(file);
    free(plain);
}

#define META(key) "SELECT value FROM meta WHERE key = '" key "'"

static bool read_label(struct sweep_file *file, struct sweep_label *label, struct error *err)
{
    int64_t version = sweep_file_number(file, "PRAGMA user_version");

    *label = (struct sweep_label){0};
    if (sweep_file_number(file, "PRAGMA application_id") != SWEEP_APPLICATION_ID)
        return sweep_file_check(file, err) && FAIL(err, "%s: is not a sweep's file", file->path);
    if (version > SWEEP_VERSION) {
        error_set(err, "%s: is of format %lld, from a newer evenq; this one reads up to %d",
                  file->path, (long long)version, SWEEP_VERSION);
        error_hint(err, "use the evenq that wrote it, or a later one");
        return false;
    }
    for (sqlite3_stmt *row = sweep_file_query(file, META("digest")); sweep_file_row(file, row);)
        sqlite3_snprintf(sizeof label->digest, label->digest, "%s", sqlite3_column_text(row, 0));
    label->runs = sweep_file_number(file, META("runs"));
    label->shard = sweep_file_number(file, META("shard"));
    label->shards = sweep_file_number(file, META("shards"));
    return sweep_file_check(file, err) &&
           ((label->shard >= 1 && label->shard <= label->shards &&
             label->shards <= SWEEP_SHARDS_MAX) ||
            FAIL(err, "%s: is damaged: it does not say which shard it is", file->path));
}

bool sweep_file_open(struct sweep_file *file, const char *path, struct sweep_label *label,
                     struct error *err)
{
    connect_to(file, path, SQLITE_OPEN_READONLY);
    return read_label(file, label, err);
}

bool sweep_file_check_links(struct sweep_file *file, struct error *err)
{
    static const char *const links[][2] = {
        {"runs", "points"}, {"points", "runs"}, {"settings", "points"}};

    for (size_t i = 0; i < COUNT_OF(links); i++) {
        if (sweep_file_number(file,
                              "SELECT count(*) FROM %s WHERE point IS NULL"
                              " OR point NOT IN (SELECT point FROM %s)",
                              links[i][0], links[i][1]) > 0) {
            error_set(err, "%s: is damaged: its table %s has a point that its table %s lacks",
                      file->path, links[i][0], links[i][1]);
            error_hint(err, "remove the file, and run its evenq sweep again");
            return false;
        }
    }
    return sweep_file_check(file, err);
}

bool sweep_file_look(const char *path, const struct sweep_label *label, enum sweep_found *found,
                     struct error *err)
{
    struct sweep_file file;
    struct sweep_label there;
    struct error why;
    bool is_read = sweep_file_open(&file, path, &there, &why);
    bool is_newer = !is_read &&
                    sweep_file_number(&file, "PRAGMA application_id") == SWEEP_APPLICATION_ID &&
                    sweep_file_number(&file, "PRAGMA user_version") > SWEEP_VERSION;

    *found = SWEEP_NONE;
    if (is_read && !sweep_labels_match(&there, label))
        *found = SWEEP_OTHER;
    else if (is_read &&
             sweep_file_number(&file, "SELECT count(*) FROM runs") == sweep_label_runs(label))
        *found = SWEEP_SAME;
    sweep_file_close(&file);
    if (is_newer)
        *err = why;
    return !is_newer;
}

static void create_tables(struct sweep_file *file, const struct sweep_label *label)
{
    sqlite3_str *columns = sqlite3_str_new(file->db);
    sqlite3_str *means = sqlite3_str_new(file->db);

    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        sqlite3_str_appendf(columns, ", %s REAL", METRICS[metric].key);
        sqlite3_str_appendf(means, ", avg(%s) AS %s", METRICS[metric].key, METRICS[metric].key);
    }
    sweep_file_execute(
        file,
        "PRAGMA application_id = %d; PRAGMA user_version = %d; %s"
        "CREATE TABLE runs (run INTEGER PRIMARY KEY, id TEXT NOT NULL,"
        " point INTEGER NOT NULL REFERENCES points, seed INTEGER NOT NULL%s);"
        "CREATE INDEX runs_by_point ON runs (point);"
        "CREATE VIEW results AS SELECT point, policy, name, count(*) AS replicas%s"
        " FROM runs JOIN points USING (point) GROUP BY point;"
        "INSERT INTO meta VALUES ('digest', %Q), ('runs', %lld), ('shard', %lld), ('shards', %lld),"
        " ('version', %Q)",
        SWEEP_APPLICATION_ID, SWEEP_VERSION, TABLES, sqlite3_str_value(columns),
        sqlite3_str_value(means), label->digest, (long long)label->runs, (long long)label->shard,
        (long long)label->shards, EVENQ_VERSION);
    sqlite3_free(sqlite3_str_finish(columns));
    sqlite3_free(sqlite3_str_finish(means));
}

bool sweep_file_begin(struct sweep_file *file, const char *path, const struct sweep_label *label,
                      struct error *err)
{
    struct sweep_label found;

    connect_to(file, path, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    sweep_file_execute(file, "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE");
    if (sweep_file_number(file, "SELECT count(*) FROM sqlite_master") == 0)
        create_tables(file, label);
    if (!read_label(file, &found, err))
        return false;
    if (sweep_labels_match(&found, label))
        return true;
    error_set(err, "%s: is the unfinished part of another sweep", file->path);
    error_hint(err, "finish that one with its own command, remove the file, or give another -o");
    return false;
}

void sweep_file_begin_draft(struct sweep_file *file, const char *draft, const char *name,
                            const struct sweep_label *label)
{
    connect_to(file, draft, SQLITE_OPEN_READWRITE);
    if (name) {
        free(file->path);
        file->path = xstrdup(name);
    }
    sweep_file_execute(file, "PRAGMA journal_mode = OFF; BEGIN");
    create_tables(file, label);
}

bool sweep_file_finish(struct sweep_file *file, const char *path, struct error *err)
{
    /* The exclusive mode would keep SQLite's own journal beside the file. */
    sweep_file_execute(file, "COMMIT; PRAGMA journal_mode = MEMORY");
    return sweep_file_check(file, err) &&
           (!path || rename(file->path, path) == 0 ||
            FAIL(err, "%s: cannot write: %s", path, strerror(errno)));
}

void sweep_file_close(struct sweep_file *file)
{
    sqlite3_close(file->db);
    free(file->path);
    *file = (struct sweep_file){0};
}
