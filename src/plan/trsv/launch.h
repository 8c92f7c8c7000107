// What all kernels for x = A^-1 b share on the host.
#pragma once

#include "plan/gemv/launch.h"

#define TRSV_FILES BAND_FILES, "trsv/operands.cl"

extern const solver ab_trsv_relay, ab_trsv_by_gemv, ab_trsv_group, ab_trsv_cpu, ab_trsv_direct;

// The same solve with a lower triangle: an upper one is read from its end.
trsv_problem ab_as_lower(const trsv_problem *t);

// Adds the defines and the arguments that kernels/trsv/operands.cl takes, for the rows from `begin`
// to `end` in the order of substitution.
void ab_pass_trsv(step *s, const trsv_problem *t, int64_t begin, int64_t end);

// Solves with a single work-group, in launches that each read about `elements` of A. Longer ones
// could set off a display's watchdog.
const char *ab_plan_one_group(planner *p, const trsv_problem *t, const kernel_files *files,
                              int group_size, int64_t elements);
