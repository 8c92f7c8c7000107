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
} gemm_problem;

struct problem ab_gemm_problem(scalar alpha, view a, view b, scalar beta, view c, int64_t batch);
