/* There may be millions of rows, and printf would take longer than the simulation. So the cells
 * that rows share (a user, a holding, a state) are made once, and only numbers are formatted here.
 */
#include "sim/jobs_csv.h"

#include <endian.h>
#include <inttypes.h>

#include "base/text.h"
#include "sim/metrics.h"

#define BUFFER_SIZE ((size_t)256 * 1024)
#define DIGITS_MAX 20
#define GROUP 100000000 /* Numbers are written eight digits at a time. */

struct writer {
    FILE *stream;
    char *buffer;
    size_t used;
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

/* The eight digits of a number below GROUP, one to a byte, with the first in the lowest. Each step
 * divides all parts at once, by 100 and then by 10, through a multiplication and a shift.
 */
static inline uint64_t digits_of(uint32_t group)
{
    uint64_t parts = group / 10000 | (uint64_t)(group % 10000) << 32;
    uint64_t upper = parts * 10486 >> 20 & 0x7f0000007fU;

    parts = upper | (parts - 100 * upper) << 16;
    upper = parts * 103 >> 10 & 0xf000f000f000fU;
    return upper | (parts - 10 * upper) << 8;
}

/* Returns the end of the digits. Always writes eight bytes. */
static inline char *write_group(char *at, uint32_t group, bool keeps_zeros)
{
    uint64_t digits = digits_of(group);
    uint32_t zeros = keeps_zeros ? 0 : lowest_bit(digits | bit(56)) / 8;
    uint64_t text = htole64((digits | 0x3030303030303030U) >> 8 * zeros);

    memcpy(at, &text, sizeof text);
    return at + sizeof text - zeros;
}

static inline char *write_number(char *at, uint64_t value)
{
    if (value < 10) {
        *at = (char)('0' + value);
        return at + 1;
    }
    return value < GROUP
               ? write_group(at, (uint32_t)value, false)
               : write_group(write_number(at, value / GROUP), (uint32_t)(value % GROUP), true);
}

/* A cell and its comma. TIME_NONE, like any negative number, leaves the cell empty. */
static inline void put_number(struct writer *writer, int64_t number)
{
    if (BUFFER_SIZE - writer->used <= DIGITS_MAX)
        flush(writer);

    char *cell = writer->buffer + writer->used;
    char *end = number < 0 ? cell : write_number(cell, (uint64_t)number);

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
