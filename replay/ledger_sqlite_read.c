#include <inttypes.h>
#include <sqlite3.h>
#include <stdio.h>

#include "replay/ledger_files.h"
#include "sim/store.h"

/* Where the file's header says that it keeps a write-ahead log, which a copy in memory cannot. */
#define FILE_FORMAT_AT 18
#define HEADER_SIZE 100

static bool refuse_damaged(sqlite3 *db, struct error *err)
{
    error_set(err, "cannot be read: %s", sqlite3_errmsg(db));
    error_hint(err, "copy the file again, or write it again from its trace");
    return false;
}

static const char *text_at(sqlite3_stmt *query, int column)
{
    const char *text = (const char *)sqlite3_column_text(query, column);

    return text ? text : "";
}

/* Prepares a query that has one row, and steps to it. Finalize it whatever the result. */
static bool ask(sqlite3 *db, const char *sql, sqlite3_stmt **query, struct error *err)
{
    return (sqlite3_prepare_v2(db, sql, -1, query, NULL) == SQLITE_OK &&
            sqlite3_step(*query) == SQLITE_ROW) ||
           refuse_damaged(db, err);
}

static bool check_identity(sqlite3 *db, struct error *err)
{
    sqlite3_stmt *query = NULL;
    bool ok = ask(db, "SELECT * FROM pragma_application_id, pragma_user_version", &query, err);

    if (ok && sqlite3_column_int(query, 0) != STORE_APPLICATION_ID) {
        ok = FAIL(err, "is a SQLite file, but not one that evenq's -o wrote");
        error_hint(err, "save its jobs with sqlite3 -csv -header, and name the columns with "
                        "--columns");
    }
    ok = ok && ledger_check_version(sqlite3_column_int(query, 1), err);
    sqlite3_finalize(query);
    return ok;
}

#define META(key) "(SELECT value FROM meta WHERE key = '" key "')"

static bool read_meta(sqlite3 *db, struct reading *reading, struct error *err)
{
    struct workload *workload = reading->workload;
    sqlite3_stmt *query = NULL;
    bool ok = ask(db, "SELECT " META("site") ", " META("site_yaml") ", " META("from"), &query, err);

    /* An inferred site is inferred again, with its warning. */
    if (ok && *text_at(query, 1) && strcmp(text_at(query, 0), "inferred") != 0)
        workload->stored_site = intern_keep(&workload->texts, text_at(query, 1));
    if (ok && *text_at(query, 2))
        notes_add(
            reading->notes,
            "%s: holds a window and the jobs that reached into it; for the window alone, give "
            "--from %" PRId64,
            input_name(reading->input), (int64_t)sqlite3_column_int64(query, 2));
    sqlite3_finalize(query);
    return ok;
}

/* Gives the ledger's columns, in order. The caller frees it. */
static char *rows_query(void)
{
    static const char *const tables[] = {
        [PART_JOB] = "jobs", [PART_ATTEMPT] = "attempts", [PART_REQUEST] = "requests"};
    char *sql = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&sql, &size);

    INVARIANT(out);
    fputs("SELECT ", out);
    for (const struct ledger_column *column = LEDGER_COLUMNS; column->name; column++) {
        if (column->part == PART_TRACE)
            fprintf(out, META("%s") ", ", ledger_sql_name(column));
        else
            fprintf(out, "%s.\"%s\", ", tables[column->part], ledger_sql_name(column));
    }
    fputs("requests.id FROM jobs LEFT JOIN requests ON requests.id = request_id"
          " LEFT JOIN attempts ON job_id = jobs.id",
          out);
    fclose(out);
    return sql;
}

static bool read_row(struct ledger_reader *reader, sqlite3_stmt *query, struct error *err)
{
    int at = 0;
    bool ok = true;

    for (; ok && LEDGER_COLUMNS[at].name; at++)
        ok = ledger_read_value(reader, &LEDGER_COLUMNS[at], text_at(query, at), err);
    if (ok && !*text_at(query, at)) {
        ok = FAIL(err, "its request_id is not in the table requests");
        error_hint(err, "undo the edit, or write the file again");
    }
    ok = ok && ledger_add_row(reader, err);
    if (!ok)
        error_locate(err, "the job with id %.20s", text_at(query, 0));
    return ok;
}

static bool read_rows(struct ledger_reader *reader, sqlite3 *db, struct error *err)
{
    char *sql = rows_query();
    sqlite3_stmt *query = NULL;
    int status = sqlite3_prepare_v2(db, sql, -1, &query, NULL);
    bool ok = true;

    reader->part++;
    while (ok && query && (status = sqlite3_step(query)) == SQLITE_ROW)
        ok = read_row(reader, query, err);
    ok = ok && (status == SQLITE_DONE || refuse_damaged(db, err));
    sqlite3_finalize(query);
    free(sql);
    return ok;
}

/* The file is read from memory, since it may come gzipped or through a pipe. */
bool ledger_sqlite_read(struct ledger_reader *reader, struct error *err)
{
    struct input *input = reader->reading->input;
    size_t size;
    unsigned char *bytes = input_bytes(input, &size);
    sqlite3 *db = NULL;

    if (size >= HEADER_SIZE)
        bytes[FILE_FORMAT_AT] = bytes[FILE_FORMAT_AT + 1] = 1;
    INVARIANT(sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) ==
              SQLITE_OK);
    /* A view in place of a table could run for ever. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);

    bool ok = (sqlite3_deserialize(db, "main", bytes, (int64_t)size, (int64_t)size,
                                   SQLITE_DESERIALIZE_READONLY) == SQLITE_OK ||
               refuse_damaged(db, err)) &&
              check_identity(db, err) && read_meta(db, reader->reading, err) &&
              read_rows(reader, db, err);

    sqlite3_close(db);
    free(bytes);
    if (!ok)
        error_locate(err, "%s", input_name(input));
    return ok;
}
