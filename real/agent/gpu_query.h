/* One look at the GPUs. It has a process to itself, since nvidia-smi and the user database may both
 * hang.
 */
#pragma once

#include "real/agent/gpu_listing.h"

#define GPU_QUERY_FLAG "--gpus"

/* Answers on HELPER_SOCKET with `problem`, or with `gpus`: in PCI order, each with `uuid`, `model`,
 * `busy` if it has any process, and the `minor` of its device where the driver's folder gives it.
 * Kills its own process group after `limit_s`, in case no agent is left to do so.
 */
int gpu_query_main(const char *nvidia_smi, const char *driver, unsigned limit_s);
