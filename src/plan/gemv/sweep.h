// What the solvers over kernels/gemv/sweep.cl share.
#pragma once

#include "plan/gemv/launch.h"

#define SWEEP_FILES "lib/lanes.cl", "gemv/sweep.cl"

// Their first parameters.
enum { LANES, PANEL, STRETCH, PREFETCH, SWEEP_PARAMETER_COUNT };
#define SWEEP_PARAMETERS                                                                           \
  {"lanes", 4, 16, POWER_OF_TWO}, {"panel", 1, 16, 0}, {"stretch", 16, 4096, POWER_OF_TWO}, {      \
    "prefetch", 0, 1, 0                                                                            \
  }

// Rank 0 prefetches, with a builtin that not every compiler has. Rank 1, the last, does not.
bool ab_suggest_sweep(const planner *p, anyblas_type type, int rank, int values[]);

static inline bool can_sweep(const view *a) { return lies_by_rows(a) || lies_by_columns(a); }

// How many cores it pays to wake for `batch` matrices like this.
int64_t ab_sweeping_cores(const planner *p, const view *a, int64_t batch);
