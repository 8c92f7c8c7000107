// Matrix products.
#pragma once

#include "blas/fusion.h"

struct problem;

// C = alpha A B + beta C, wherever C is stored. C's columns are contiguous. No size is zero, unless
// it is k where the rest is more than scaling. A and B may have any structure, and any formats of
// one arithmetic; C has any type of their arithmetic.
typedef struct gemm_problem {
  scalar alpha, beta;
  view a, b, c;
  int64_t batch;
  fusion fusion;
  // If there is one, C is left alone unless an earlier step has made it nonzero.
  device_pointer predicate;
} gemm_problem;

static inline anyblas_type gemm_input_type(const gemm_problem *g) {
  return common_type(g->a.type, g->b.type);
}

// Whether it is within what BLAS itself knows.
static inline bool is_classic_gemm(const gemm_problem *g) {
  const anyblas_type type = gemm_input_type(g);
  return !g->predicate.type && !is_fused(&g->fusion) && is_number(type) &&
         (g->c.type == type || g->c.type == arithmetic_type(type));
}

struct problem ab_gemm_problem(scalar alpha, view a, view b, scalar beta, view c, int64_t batch);

// The same, for a problem that may have a fusion.
struct problem ab_fused_gemm_problem(const gemm_problem *given);
