// Matrix products.
#pragma once

#include "blas/view.h"

struct problem;

// C = alpha A B + beta C, wherever C is stored. No size is zero, and C's columns are
// contiguous. A and B have one type and may have any structure; C has theirs or their arithmetic's.
typedef struct gemm_problem {
  scalar alpha, beta;
  view a, b, c;
  int64_t batch;
  bool has_table; // each item's scalars and offsets are there, in place of these: see items.h
} gemm_problem;

// Whether ab_gemm_problem() turns C = A B into C^T = B^T A^T.
static inline bool ab_gemm_exchanges_inputs(const view *c) { return c->row_stride != 1; }

struct problem ab_gemm_problem(scalar alpha, view a, view b, scalar beta, view c, int64_t batch);
