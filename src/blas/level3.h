// The Level 3 routines that are more than one GEMM.
#pragma once

#include "blas/gemm.h"

// B = alpha A B (trmm) or alpha A^-1 B (trsm), for a triangle A. B's rows or its columns are
// contiguous: the right-hand side is the left-hand side of the transposes. B has A's type or its
// arithmetic's.
typedef struct triangular_problem {
  scalar alpha;
  view a, b;
  int64_t batch;
} triangular_problem;

struct problem ab_trmm_problem(scalar alpha, view a, view b, int64_t batch);
struct problem ab_trsm_problem(scalar alpha, view a, view b, int64_t batch);

// C = alpha A B + its own transpose + beta C, in one triangle, held as the GEMM of the first term.
// The transpose is conjugated too if C is Hermitian.
struct problem ab_rank_2k_problem(scalar alpha, view a, view b, scalar beta, view c);
