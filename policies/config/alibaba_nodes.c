#include "policies/config/alibaba_nodes.h"

#include <strings.h>

#include "base/sizes.h"
#include "base/textfile.h"
#include "policies/config/site_names.h"

#define MILLI 1000

enum column {
    COLUMN_NAME,
    COLUMN_CPU_MILLI,
    COLUMN_MEMORY_MIB,
    COLUMN_GPUS,
    COLUMN_MODEL,
    COLUMN_COUNT,
};

/* No value of this list holds a separator or a quote. */
static size_t split(char *line, const char *cells[COLUMN_COUNT])
{
    size_t count = 0;

    for (; line && count < COLUMN_COUNT; count++) {
        char *cell = textfile_trim(strsep(&line, ",;\t"));

        cell += *cell == '"';
        cell[strcspn(cell, "\"")] = '\0';
        cells[count] = cell;
    }
    return line && line[strspn(line, ",;\t ")] ? count + 1 : count;
}

static bool add_node(struct site *site, struct intern *names, char *line, struct error *err)
{
    const char *cells[COLUMN_COUNT];
    int64_t cpu_milli;
    int64_t mem_mib;
    int64_t gpus;

    if (split(line, cells) != COLUMN_COUNT || !*cells[COLUMN_NAME]) {
        error_set(err, "the row is not a name, three numbers and a GPU model");
        error_hint(err, "write it like openb-node-0228,128000,786432,8,G3");
        return false;
    }
    if (strcasecmp(cells[COLUMN_NAME], "total") == 0) {
        error_set(err, "this is a row of totals, not a node");
        error_hint(err, "remove it");
        return false;
    }
    if (!integer_parse(cells[COLUMN_CPU_MILLI], MILLI, (int64_t)CPUS_MAX * MILLI, &cpu_milli,
                       err) ||
        !integer_parse(cells[COLUMN_MEMORY_MIB], 0, MEM_MIB_MAX, &mem_mib, err) ||
        !integer_parse(cells[COLUMN_GPUS], 0, NODE_GPUS_MAX, &gpus, err))
        return false;
    if (intern_add_text(names, cells[COLUMN_NAME]) < site->nodes.count)
        return FAIL(err, "the node %.80s is there twice", cells[COLUMN_NAME]);
    if (!site_check_new_node(site, cells[COLUMN_NAME], err))
        return false;

    uint32_t node = site_add_node(site, cells[COLUMN_NAME], cpu_milli / MILLI, mem_mib);

    return !gpus ||
           site_add_gpus(site, node, *cells[COLUMN_MODEL] ? cells[COLUMN_MODEL] : "gpu", gpus, err);
}

bool alibaba_nodes_read(struct import *import, const struct site_file *file)
{
    struct intern names = {0};
    char *rest = file->text;
    bool is_below_header = false;
    size_t number = 0;
    bool ok = true;

    if (import->keeps_machines) {
        error_set(import->err, "%s: lists nodes, and holds no policy", file->path);
        error_hint(import->err, "give it to --site");
        return false;
    }
    for (char *line; ok && (line = textfile_next_line(&rest));) {
        number++;
        if (strcasestr(line, "cpu_milli"))
            is_below_header = true;
        else if (is_below_header && line[strspn(line, ",;\t \"")])
            ok = add_node(import->site, &names, line, import->err);
    }
    if (!ok)
        error_locate(import->err, "%s:%zu", file->path, number);
    import_guess(import, "it lists only nodes, so the policy is evenq's default");
    import_end_file(import, file->path);
    intern_clear(&names);
    return ok;
}
