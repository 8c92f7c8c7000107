// What the solvers for a layer's weights share: see blas/weights.h.
#pragma once

#include "plan/gemm/split_k.h"

// What comes before a kernel that takes weights as floats, from this reader.
#define VALUE_FILES(reader)                                                                        \
  "lib/lanes.cl", reader, "weights/block.cl", FORMAT_FILE, "weights/values.cl"
#define DOT_FILES(reader) GEMM_FILES, VALUE_FILES(reader), "weights/dots.cl"

enum { RUN = 32 }; // as in kernels/weights/block.cl
// Up to this many tokens, no weight is ever rounded.
enum { FEW_TOKENS = 16 };

extern const solver ab_weights_gathered, ab_weights_hopper, ab_weights_mma_staged, ab_weights_mma,
    ab_weights_expanded, ab_weights_teams, ab_weights_cpu_bytes, ab_weights_cpu, ab_weights_direct;

// For each matrix of weights, on average.
static inline int64_t ab_token_count(const gemm_problem *g) {
  return ceil_div(g->c.cols, max64(g->groups.count, 1));
}

// Whether B's columns are contiguous, aligned to 16 bytes, and in C's order.
bool ab_has_ready_tokens(const planner *p, const gemm_problem *g);

// Why a kernel cannot take both inputs by whole runs where they lie; null if it can.
const char *ab_check_runs(const planner *p, const gemm_problem *g);

// Adds the defines that kernels/weights/block.cl takes.
void ab_define_blocks(step_draft *s, anyblas_type type);

// Adds those too, and what ab_gemm_params() does.
gemm_params ab_weights_params(step_draft *s, const gemm_problem *g, const gemm_class *of, tiling t);

// Of a kernel that reads ready tokens, and writes C element by element.
static inline gemm_class ab_weights_class(const gemm_problem *g) {
  return (gemm_class){g->a.type, g->b.type, g->c.type, .a_along_k = true, .b_along_k = true};
}

// B = alpha A for each of `batch` items, where A's blocks lie along its rows.
const char *ab_plan_expansion(planner *p, const expand_problem *e, int64_t batch);
