#include "blas/problem.h"

view ab_lower_part(view a, diagonal_rule diagonal) {
  a.above = 0;
  a.diagonal = diagonal;
  return a;
}

view ab_upper_part(view a, diagonal_rule diagonal) {
  return ab_transposed(ab_lower_part(ab_transposed(a), diagonal));
}

// With nothing to factor, info is still written.
static problem success(view info, int64_t batch) {
  if (batch != 1) info.rows = batch, info.row_stride = info.batch_stride, info.batch_stride = 0;
  return ab_fill_problem(&(cl_int){0}, info);
}

problem ab_getrf_problem(view a, view pivots, view info, int64_t batch) {
  if (is_empty(&a) || batch == 0) return success(info, batch);
  return (problem){PROBLEM_GETRF, .lapack = {a, .pivots = pivots, .info = info, .batch = batch}};
}

problem ab_potrf_problem(view a, view info, int64_t batch) {
  if (is_empty(&a) || batch == 0) return success(info, batch);
  return (problem){PROBLEM_POTRF, .lapack = {a, .info = info, .batch = batch}};
}

problem ab_geqrf_problem(view a, view tau) {
  if (is_empty(&a)) return ab_nothing();
  return (problem){PROBLEM_GEQRF, .lapack = {a, .tau = tau, .batch = 1}};
}

problem ab_laswp_problem(const lapack_problem *exchanges) {
  if (exchanges->a.cols == exchanges->skipped || is_empty(&exchanges->pivots) || !exchanges->batch)
    return ab_nothing();
  return (problem){PROBLEM_LASWP, .lapack = *exchanges};
}

problem ab_ormqr_problem(view a, view tau, bool is_adjoint, view c) {
  if (is_empty(&c) || is_empty(&tau)) return ab_nothing();
  return (problem){PROBLEM_ORMQR,
                   .lapack = {a, c, .tau = tau, .batch = 1, .is_reversed = is_adjoint}};
}

problem ab_lange_problem(anyblas_norm norm, view a, view result) {
  if (is_empty(&a)) return ab_scale_problem(ZERO, result, 1);
  const bool by_rows = norm == ANYBLAS_NORM_INFINITY;
  return (problem){PROBLEM_LANGE,
                   .lapack = {by_rows ? ab_transposed(a) : a, .info = result, .batch = 1,
                              .norm = by_rows ? ANYBLAS_NORM_ONE : norm}};
}

problem ab_driver_problem(const lapack_problem *operands) {
  const lapack_problem *f = operands;
  const bool has_info = f->info.type != 0;
  const bool only_solves =
      f->driver == DRIVER_GETRS || f->driver == DRIVER_POTRS || f->driver == DRIVER_GELS;
  // An empty system still has solutions, of zeros.
  const bool has_work = !is_empty(&f->a) || f->driver == DRIVER_GELS;
  if (!has_work || f->batch == 0 || (only_solves && is_empty(&f->b)))
    return has_info ? success(f->info, 1) : ab_nothing();
  return (problem){PROBLEM_DRIVER, .lapack = *f};
}
