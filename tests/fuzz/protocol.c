/* The daemon's protocol: each line is one for rig_say. */
#include "tests/fuzz/harness.h"
#include "tests/fuzz/rig.h"

bool fuzz_protocol(struct bytes input)
{
    struct rig *rig = rig_create((enum scheduler_kind)(input.size % 3));
    struct line_buffer lines = {0};
    size_t length;
    bool ok = true;

    /* In two pieces, as a socket may deliver it. */
    for (size_t half = 0; half < 2; half++) {
        line_buffer_add(&lines, input.data + half * (input.size / 2), (input.size + half) / 2);
        for (const char *line; (line = line_buffer_next(&lines, &length));) {
            const json_t *replies = rig_say(rig, line, length);

            for (size_t i = 0; i < json_array_size(replies); i++)
                ok &= !json_is_false(json_object_get(json_array_get(replies, i), "ok"));
        }
    }
    line_buffer_clear(&lines);
    rig_destroy(rig);
    return ok;
}
