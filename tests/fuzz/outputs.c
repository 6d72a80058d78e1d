/* What other programs print. The first line names the program: "squeue", "scontrol" for its
 * `show config`, or else nvidia-smi, whose GPUs and processes have a line of a form feed between
 * them.
 */
#include "base/textfile.h"
#include "real/agent/gpu_listing.h"
#include "replay/shadow.h"
#include "replay/shadow_read.h"
#include "tests/fuzz/harness.h"

static char *anyone(const char *pid)
{
    (void)pid;
    return xstrdup("ana");
}

static void require_can_be_sent(const json_t *gpu)
{
    struct error err;
    size_t length;
    char *line = wire_line(gpu, &length);
    json_t *copy = wire_parse(line, length, &err);

    require(copy, &err);
    INVARIANT(json_equal(gpu, copy) && wire_text(copy, "uuid", NULL) &&
              wire_text(copy, "model", NULL));
    json_decref(copy);
    free(line);
}

/* A GPU that passed for empty would be given to a job. */
static void require_shows_a_process(card_list *cards, const struct card *card)
{
    char *line = xasprintf("%s, 7, python\n", card->uuid);
    struct error err;

    require(gpu_listing_read_processes(line, cards, anyone, &err), &err);
    INVARIANT(wire_text(card->gpu, "busy", NULL));
    free(line);
}

static bool read_gpus(struct bytes input)
{
    char *inventory = bytes_text(bytes_cut(&input, "\f\n"));
    char *processes = bytes_text(input);
    card_list cards = {0};
    struct error err = {0};
    bool ok = explained(gpu_listing_read_cards(inventory, &cards, &err), &err) &&
              explained(gpu_listing_read_processes(processes, &cards, anyone, &err), &err);

    for (size_t i = 0; ok && i < cards.count; i++) {
        INVARIANT(i < GPUS_MAX && (i == 0 || cards.items[i - 1].address <= cards.items[i].address));
        require_can_be_sent(cards.items[i].gpu);
        require_shows_a_process(&cards, &cards.items[i]);
    }
    ARRAY_EACH (card, cards)
        json_decref(card->gpu);
    ARRAY_FREE(cards);
    free(processes);
    free(inventory);
    return ok;
}

static bool read_queue(char *text)
{
    queue_listing queue = {0};
    struct error err = {0};
    size_t rows = 0;

    for (const char *at = text; (at = strchr(at, '|')); at = strchrnul(at, '\n'))
        rows++;

    bool ok = explained(shadow_read_queue(text, &queue, &err), &err);

    INVARIANT(!ok || queue.count == rows);
    ARRAY_EACH (row, queue)
        INVARIANT(!strpbrk(row->job, "|\n") && !strchr(row->reason, '\n'));
    ARRAY_FREE(queue);
    return ok;
}

/* Counts as accepted if it has a boot time. */
static bool read_config(char *text)
{
    struct notes notes = {0};
    sched_time boot_time = shadow_read_config(text, &notes);

    INVARIANT(boot_time >= 0 && boot_time <= TIME_MAX);
    INVARIANT(boot_time > 0 || intern_count(&notes.texts) > 0);
    if (boot_time > 0) {
        struct site *site = sample_site(SCHEDULER_SLURM);

        run_prepare_site(site, sample_workload(), &notes);

        struct shadow shadow =
            shadow_judge(site, sample_workload(), (struct window){0}, boot_time, &notes);

        shadow_clear(&shadow);
        site_destroy(site);
    }
    notes_clear(&notes);
    return boot_time > 0;
}

/* Through a file, as shadowing does. */
static bool read_slurms(struct bytes input, bool (*read)(char *text))
{
    folder_reset();

    char *path = folder_write("output", input);
    struct error err = {0};
    char *text = textfile_read(path, &err);
    bool ok = explained(text, &err) && text && read(text);

    free(text);
    free(path);
    return ok;
}

bool fuzz_outputs(struct bytes input)
{
    char *program = bytes_text(bytes_cut(&input, "\n"));
    bool ok = strcmp(program, "squeue") == 0     ? read_slurms(input, read_queue)
              : strcmp(program, "scontrol") == 0 ? read_slurms(input, read_config)
                                                 : read_gpus(input);

    free(program);
    return ok;
}
