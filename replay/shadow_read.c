#include "replay/shadow_read.h"

#include "base/textfile.h"

sched_time shadow_read_config(char *text, struct notes *notes)
{
    sched_time boot_time = 0;
    struct error ignored;

    for (char *line; (line = textfile_next_line(&text));) {
        const char *key = textfile_trim(strsep(&line, "="));

        if (line && strcmp(key, "BOOT_TIME") == 0 &&
            !time_parse(textfile_trim(line), &boot_time, &ignored))
            boot_time = 0;
        if (line && strcmp(key, "PrivateData") == 0 && strstr(line, "jobs"))
            notes_add(notes, "this Slurm shows other users' jobs only to its operators and admins "
                             "(PrivateData); run as one, or the figures mean nothing");
    }
    if (boot_time == 0)
        notes_add_as(
            notes, NOTE_GUESSED,
            "scontrol shows no BOOT_TIME, so priorities are taken to change at round times");
    return boot_time;
}

bool shadow_read_queue(char *text, queue_listing *queue, struct error *err)
{
    for (char *line; (line = textfile_next_line(&text));) {
        const char *job = textfile_trim(strsep(&line, "|"));

        if (line)
            ARRAY_PUSH(*queue, (struct queue_row){job, textfile_trim(line)});
        else if (*job)
            return FAIL(err, "squeue printed \"%.200s\", not a job and its reason", job);
    }
    return true;
}
