#include "blas/problem.h"

problem ab_axpby_problem(scalar alpha, view x, scalar beta, view y, int64_t batch) {
  if (is_empty(&y) || batch == 0 || (is_zero(alpha) && is_one(beta))) return ab_nothing();
  if (y.cols > 1 && (y.rows == 1 || saturated_abs(y.row_stride) > saturated_abs(y.col_stride))) {
    x = ab_transposed(x);
    y = ab_transposed(y);
  }
  return (problem){PROBLEM_MAP, .map = {alpha, beta, x, y, batch}};
}

problem ab_scale_problem(scalar beta, view y, int64_t batch) {
  return ab_axpby_problem(ZERO, y, beta, y, batch);
}
