#include "real/agent/gpu_listing.h"

#include "base/numbers.h"
#include "base/textfile.h"

/* The most processes that one GPU's `busy` names. */
#define NAMED_MAX 3

/* Cuts a line in three. The last field may itself hold commas. */
static bool split(char *line, char *fields[3])
{
    char *first = strchr(line, ',');
    char *second = first ? strchr(first + 1, ',') : NULL;

    if (!second)
        return false;
    *first = *second = '\0';
    fields[0] = textfile_trim(line);
    fields[1] = textfile_trim(first + 1);
    fields[2] = textfile_trim(second + 1);
    return true;
}

/* "00000000:3B:00.0" */
static bool parse_address(const char *text, uint64_t *address)
{
    static const char after[] = "::.";

    *address = 0;
    for (size_t i = 0; i < sizeof after; i++) {
        char *end;
        unsigned long part = strtoul(text, &end, 16);

        if (end == text || *end != after[i] || part > (i == 0 ? UINT32_MAX : UINT8_MAX))
            return false;
        *address = *address << 8 | part;
        text = end + 1;
    }
    return true;
}

static int compare_cards(const void *a, const void *b)
{
    return COMPARE(((const struct card *)a)->address, ((const struct card *)b)->address);
}

bool gpu_listing_read_cards(char *text, card_list *cards, struct error *err)
{
    for (char *line; (line = textfile_next_line(&text));) {
        struct card card = {0};
        char *fields[3];

        if (!*textfile_trim(line))
            continue;
        error_set(err, "nvidia-smi printed \"%.200s\", not a GPU's UUID, address and name", line);
        if (!split(line, fields) || strncmp(fields[0], "GPU-", 4) != 0 ||
            !parse_address(fields[1], &card.address))
            return false;
        if (cards->count == GPUS_MAX)
            return FAIL(err, "nvidia-smi lists more than %d GPUs", GPUS_MAX);
        card.uuid = fields[0];
        card.gpu = json_object();
        wire_set_text(card.gpu, "uuid", fields[0]);
        wire_set_text(card.gpu, "model", fields[2]);
        ARRAY_PUSH(*cards, card);
    }
    ARRAY_SORT(*cards, compare_cards);
    return true;
}

static void add_process(struct card *card, const char *pid, const char *name,
                        owner_namer *owner_name)
{
    const char *before = wire_text(card->gpu, "busy", "");
    char *busy;

    if (++card->processes > NAMED_MAX + 1)
        return;
    if (card->processes > NAMED_MAX) {
        busy = xasprintf("%s and more", before);
    } else {
        char *owner = owner_name(pid);

        busy = xasprintf("%s%sprocess %.20s (%.80s) of %s", before, *before ? ", " : "", pid, name,
                         owner);
        free(owner);
    }
    wire_set_text(card->gpu, "busy", busy);
    free(busy);
}

/* A user chooses a process's name, line feeds and all. So what follows a process and is not one
 * belongs to its name, and must not make the whole node fail its check.
 */
bool gpu_listing_read_processes(char *text, card_list *cards, owner_namer *owner_name,
                                struct error *err)
{
    bool has_process = false;

    for (char *line; (line = textfile_next_line(&text));) {
        char *fields[3];

        if (!*textfile_trim(line) || strcmp(line, "No running processes found") == 0)
            continue;
        error_set(err, "nvidia-smi printed \"%.200s\", not a process on one of its GPUs", line);
        if (split(line, fields)) {
            ARRAY_EACH (card, *cards) {
                if (strcmp(card->uuid, fields[0]) == 0) {
                    add_process(card, fields[1], fields[2], owner_name);
                    has_process = true;
                }
            }
        }
        if (!has_process)
            return false;
    }
    return true;
}
