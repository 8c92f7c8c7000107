// What all kernels for y = alpha A x + beta y share on the host.
#pragma once

#include "plan/planner.h"

#include "gemv/params.h"

#define GEMV_FILES                                                                                 \
  "gemv/params.h", "gemm/sums.cl", "gemm/fusion.cl", "gemv/band.cl", "gemv/schedule.cl"

extern const solver ab_trmv_by_gemv, ab_symv_tiled, ab_symv_cpu, ab_gemv_teams, ab_gemv_cpu,
    ab_gemv_direct;

static inline bool gemv_needs_extras(const gemv_problem *g) {
  return is_fused(&g->fusion) || g->alpha.on_device || g->beta.on_device;
}

// A kernel's jobs: blocks of rows, each over `slices` parts of its columns.
typedef struct blocking {
  int64_t block_rows, slices;
} blocking;

int64_t ab_gemv_job_count(const gemv_problem *g, blocking b);

// Whether the kernel will have wide indices.
bool ab_is_wide_gemv(step_draft *s, const gemv_problem *g, blocking b);

// Adds the defines and binds the operands that kernels/gemv/schedule.cl takes.
gemv_params ab_gemv_params(step_draft *s, const gemv_problem *g, blocking b);

void ab_define_gemv_types(step_draft *s, const view *a, const view *x);

// Adds one step that writes each slice's product to the next item of g->y.
typedef const char *gemv_mainloop(planner *p, const gemv_problem *g, const int values[],
                                  int64_t slices);

// Runs a mainloop on up to `slices` parts of the columns side by side, then adds up the parts.
const char *ab_plan_gemv_sliced(planner *p, const gemv_problem *g, const int values[],
                                int64_t slices, gemv_mainloop *mainloop);

// y = alpha (the sum of `count` slices) + beta y
const char *ab_join_gemv_slices(planner *p, const gemv_problem *g, const view *slices,
                                int64_t count);
