/* Readers bound each time and duration, but an end, or a job's whole run, is a sum of several. */
#pragma once

#include "workloads/workload.h"

/* Fails, and names the job, if such a sum is over TIME_MAX. */
bool reach_check(const struct workload *workload, struct error *err);
