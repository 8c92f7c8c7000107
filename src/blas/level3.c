#include "blas/problem.h"

static problem triangular(problem_kind kind, triangular_problem t) {
  if (is_empty(&t.b) || t.batch == 0) return ab_nothing();
  if (is_zero(t.alpha)) return ab_scale_problem(ZERO, t.b, t.batch);
  return (problem){kind, .triangular = t};
}

problem ab_trmm_problem(scalar alpha, view a, view b, int64_t batch) {
  return triangular(PROBLEM_TRMM, (triangular_problem){alpha, a, b, batch});
}

problem ab_trsm_problem(scalar alpha, view a, view b, int64_t batch) {
  return triangular(PROBLEM_TRSM, (triangular_problem){alpha, a, b, batch});
}

problem ab_rank_2k_problem(scalar alpha, view a, view b, scalar beta, view c) {
  problem first_term = ab_gemm_problem(alpha, a, b, beta, c, 1);
  if (first_term.kind == PROBLEM_GEMM) first_term.kind = PROBLEM_RANK_2K;
  return first_term;
}
