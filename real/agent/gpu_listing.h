/* Reads what nvidia-smi prints. Both functions cut their text up in place. */
#pragma once

#include "real/wire/wire.h"

#define GPUS_MAX 255

struct card {
    uint64_t address; /* The domain, then a byte each for bus, device and function. */
    const char *uuid; /* As printed; borrowed from the text. */
    json_t *gpu;      /* Has `uuid`, `model`, and `busy` if it has any process. */
    int processes;
};

typedef ARRAY(struct card) card_list;

/* Lines of a UUID, an address and a name, into PCI order. The caller releases each card's `gpu`,
 * whatever the result.
 */
bool gpu_listing_read_cards(char *text, card_list *cards, struct error *err);

/* Whose the process is, in words that the caller frees. */
typedef char *owner_namer(const char *pid);

/* Lines of a GPU's UUID, a pid and the process's name. */
bool gpu_listing_read_processes(char *text, card_list *cards, owner_namer *owner_name,
                                struct error *err);
