/* There may be millions of rows, and printf would take longer than the simulation. So the cells
 * that rows share (a user, a holding, a state) are made once, and only numbers are formatted here.
 */
#include "sim/jobs_csv.h"

#include <inttypes.h>

#include "base/text.h"
#include "sim/metrics.h"

#define BUFFER_SIZE ((size_t)256 * 1024)
#define DIGITS_MAX 20
/* Numbers are written so many digits at a time. */
#define GROUP_DIGITS 4
#define GROUP_END 10000

struct writer {
    FILE *stream;
    char *buffer;
    size_t used;
    char groups[GROUP_END * GROUP_DIGITS]; /* "0000", "0001" and so on. */
};

/* Finished cells, each followed by its separator. */
struct piece {
    char *text;
    size_t length;
};

typedef ARRAY(struct piece) piece_list;

static void flush(struct writer *writer)
{
    fwrite(writer->buffer, 1, writer->used, writer->stream);
    writer->used = 0;
}

static inline void put_bytes(struct writer *writer, const char *bytes, size_t length)
{
    if (length > BUFFER_SIZE - writer->used) {
        flush(writer);
        fwrite(bytes, 1, length, writer->stream);
        return;
    }
    memcpy(writer->buffer + writer->used, bytes, length);
    writer->used += length;
}

static inline void put_piece(struct writer *writer, const piece_list *pieces, uint32_t id)
{
    put_bytes(writer, pieces->items[id].text, pieces->items[id].length);
}

static void list_groups(struct writer *writer)
{
    for (int value = 0; value < GROUP_END; value++) {
        for (int i = GROUP_DIGITS, rest = value; i-- > 0; rest /= 10)
            writer->groups[value * GROUP_DIGITS + i] = (char)('0' + rest % 10);
    }
}

/* Returns the end of the digits. May write up to three bytes beyond it. */
static inline char *write_number(const char *groups, char *at, uint64_t value)
{
    uint64_t lower[DIGITS_MAX / GROUP_DIGITS];
    size_t count = 0;

    for (; value >= GROUP_END; value /= GROUP_END)
        lower[count++] = value % GROUP_END;

    size_t zeros = (size_t)(value < 1000) + (value < 100) + (value < 10);

    memcpy(at, groups + value * GROUP_DIGITS + zeros, GROUP_DIGITS);
    for (at += GROUP_DIGITS - zeros; count > 0; at += GROUP_DIGITS)
        memcpy(at, groups + lower[--count] * GROUP_DIGITS, GROUP_DIGITS);
    return at;
}

/* A cell and its comma. TIME_NONE, like any negative number, leaves the cell empty. */
static inline void put_number(struct writer *writer, int64_t number)
{
    if (BUFFER_SIZE - writer->used <= DIGITS_MAX)
        flush(writer);

    char *cell = writer->buffer + writer->used;
    char *end = number < 0 ? cell : write_number(writer->groups, cell, (uint64_t)number);

    *end = ',';
    writer->used += (size_t)(end - cell) + 1;
}

/* Takes over `text`. */
static void add_piece(piece_list *pieces, char *text)
{
    ARRAY_PUSH(*pieces, (struct piece){text, strlen(text)});
}

static void free_pieces(piece_list *pieces)
{
    ARRAY_EACH (piece, *pieces)
        free(piece->text);
    ARRAY_FREE(*pieces);
}

static char *text_cell(const char *text)
{
    char *safe = text_csv(text);
    char *cell = xasprintf("%s,", safe);

    free(safe);
    return cell;
}

static char *holding_cells(const struct history *history, const struct holding *holding,
                           bool lacks_gpus)
{
    char *nodes =
        text_csv(holding->nodes == ID_NONE ? "" : intern_text(&history->texts, holding->nodes));
    char gpus[DIGITS_MAX + 1] = "";

    if (!lacks_gpus || holding->gpus > 0)
        snprintf(gpus, sizeof gpus, "%" PRId64, holding_amount(holding, RESOURCE_GPUS));

    char *cells =
        xasprintf("%s,%" PRId64 ",%" PRId64 ",%s,", nodes, holding_amount(holding, RESOURCE_CPUS),
                  holding_amount(holding, RESOURCE_MEM_MIB), gpus);

    free(nodes);
    return cells;
}

static void put_job_id(struct writer *writer, const struct workload *workload,
                       const struct workload_job *job)
{
    if (job->id_form == ID_PLAIN) {
        put_number(writer, job->number);
        return;
    }

    char buffer[JOB_LABEL_SIZE];
    const char *label = workload_job_label(workload, job, buffer);
    char *safe = text_is_plain_csv(label) ? NULL : text_csv(label);

    put_bytes(writer, safe ? safe : label, strlen(safe ? safe : label));
    put_bytes(writer, ",", 1);
    free(safe);
}

void jobs_csv_write(FILE *stream, const struct workload *workload, const struct history *history)
{
    struct writer writer = {.stream = stream, .buffer = xcalloc(BUFFER_SIZE, 1)};
    piece_list users = {0};
    piece_list holdings = {0};
    piece_list gpuless_holdings = {0}; /* The same, for jobs whose source does not tell GPUs. */
    piece_list states = {0};

    list_groups(&writer);
    for (uint32_t id = 0; id < intern_count(&workload->users); id++)
        add_piece(&users, text_cell(intern_text(&workload->users, id)));
    for (uint32_t id = 0; id < intern_count(&history->holdings); id++) {
        const struct holding *holding = intern_bytes(&history->holdings, id);

        add_piece(&holdings, holding_cells(history, holding, false));
        if (workload->gpus_unknown)
            add_piece(&gpuless_holdings, holding_cells(history, holding, true));
    }
    for (enum job_state state = 0; state < STATE_COUNT; state++)
        add_piece(&states, xasprintf("%s\n", job_state_name(state)));

    fputs("job,attempt,user,submit,start,end,nodes,cpus,mem_mib,gpus,state\n", stream);
    ARRAY_EACH (attempt, history->attempts) {
        const struct workload_job *job = &workload->jobs.items[attempt->job];
        const piece_list *cells =
            workload_lacks_gpus_of(workload, job) ? &gpuless_holdings : &holdings;

        INVARIANT(job->user < users.count && attempt->holding < cells->count);
        put_job_id(&writer, workload, job);
        put_number(&writer, attempt->number);
        put_piece(&writer, &users, job->user);
        put_number(&writer, attempt->submit);
        put_number(&writer, attempt->start);
        put_number(&writer, attempt->end);
        put_piece(&writer, cells, attempt->holding);
        put_piece(&writer, &states, attempt->state);
    }
    flush(&writer);
    free(writer.buffer);
    free_pieces(&users);
    free_pieces(&holdings);
    free_pieces(&gpuless_holdings);
    free_pieces(&states);
}
