// Matrix products.
#pragma once

#include "blas/fusion.h"

struct problem;

// What packed inputs hold: see src/plan/gemm/words.c. Shared with kernels/gemm/sums.cl.
typedef enum word_format { NO_WORDS, WORDS_I8, WORDS_TF32, WORDS_SPLIT } word_format;

// C = alpha A B + beta C, wherever C is stored. C's columns are contiguous. No size is zero, unless
// it is k where the rest is more than scaling. A and B have one type and may have any structure;
// C has any type of their arithmetic.
typedef struct gemm_problem {
  scalar alpha, beta;
  view a, b, c;
  int64_t batch;
  bool has_table;    // each item's scalars and offsets are there, in place of these: see items.h
  word_format words; // if so, A and B are described as f16, with k counting pairs of bytes
  fusion fusion;
  anchor gate; // if there is one, C is left alone unless an earlier step has made it nonzero
} gemm_problem;

static inline anyblas_type gemm_sum_type(const gemm_problem *g) {
  return g->words == WORDS_I8 ? ANYBLAS_I32 : sum_type_of(g->a.type);
}

// Whether it is within what BLAS itself knows.
static inline bool is_classic_gemm(const gemm_problem *g) {
  return !g->words && !g->gate.type && !is_fused(&g->fusion) && is_number(g->a.type) &&
         (g->c.type == g->a.type || g->c.type == arithmetic_type(g->a.type));
}

// Whether ab_gemm_problem() turns C = A B into C^T = B^T A^T.
static inline bool ab_gemm_exchanges_inputs(const view *c) { return c->row_stride != 1; }

struct problem ab_gemm_problem(scalar alpha, view a, view b, scalar beta, view c, int64_t batch);

// The same, for a problem that may have a fusion.
struct problem ab_fused_gemm_problem(const gemm_problem *given);
