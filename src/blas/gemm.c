#include "blas/problem.h"

problem ab_gemm_problem(scalar alpha, view a, view b, scalar beta, view c, int64_t batch) {
  if (is_empty(&c) || batch == 0) return ab_nothing();
  if (is_zero(alpha) || a.cols == 0) return ab_scale_problem(beta, c, batch);
  if (ab_gemm_exchanges_inputs(&c))
    return (problem){PROBLEM_GEMM, .gemm = {alpha, beta, ab_transposed(b), ab_transposed(a),
                                            ab_transposed(c), batch, false}};
  return (problem){PROBLEM_GEMM, .gemm = {alpha, beta, a, b, c, batch, false}};
}
