/* evenqd's command line. */
#pragma once

#include "real/controller/controller.h"

struct daemon_options {
    bool is_agent;
    bool is_local;
    bool wants_help;
    bool wants_version;
    const char *state;
    const char *controller_address;
    text_list seed_traces;
    struct controller_options controller; /* Its `trust` also serves an agent. */
    struct agent_options agent;
};

void daemon_options_print_help(void);

/* Borrows from `argv`. Call daemon_options_clear whatever the result. */
bool daemon_options_parse(int argc, char **argv, struct daemon_options *options, struct error *err);
void daemon_options_clear(struct daemon_options *options);
