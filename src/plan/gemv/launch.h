// What all kernels for y = alpha A x + beta y share on the host.
#pragma once

#include "plan/planner.h"

#define BAND_FILES "lib/number.cl", "lib/view.cl", "gemv/band.cl"
#define GEMV_FILES BAND_FILES, "gemv/schedule.cl"

extern const solver ab_trmv_by_gemv, ab_symv_tiled, ab_symv_cpu, ab_gemv_teams, ab_gemv_cpu,
    ab_gemv_direct;

// The most elements that one row holds, its mirror image apart.
static inline int64_t row_width(const view *a) { return min64(a->cols, a->below + a->above + 1); }

// A kernel's jobs: blocks of rows, each over `slices` parts of its columns.
typedef struct blocking {
  int64_t block_rows, slices;
} blocking;

int64_t ab_gemv_job_count(const gemv_problem *g, blocking b);

// Adds the defines and the arguments that kernels/gemv/schedule.cl takes.
void ab_pass_gemv(step *s, const gemv_problem *g, blocking b);
