#include "blas/problem.h"

problem ab_fused_gemm_problem(const gemm_problem *given) {
  if (is_empty(&given->c) || given->batch == 0) return ab_nothing();
  const bool has_product = !is_zero(given->alpha) && given->a.cols > 0;
  if (!has_product && is_classic_gemm(given))
    return ab_scale_problem(given->beta, given->c, given->batch);

  problem p = {PROBLEM_GEMM, .gemm = *given};
  gemm_problem *g = &p.gemm;
  if (given->c.row_stride != 1) {
    g->a = ab_transposed(given->b);
    g->b = ab_transposed(given->a);
    g->c = ab_transposed(given->c);
    g->fusion = ab_transposed_fusion(given->fusion);
  }
  if (!has_product) {
    g->alpha = ZERO;
    g->a.cols = g->b.rows = 0;
    g->a.buffer = g->b.buffer = NULL; // no one has checked those of empty matrices
    g->fusion.vectors[ROW_SCALE] = g->fusion.vectors[COL_SCALE] = (device_pointer){0};
  }
  return p;
}

problem ab_gemm_problem(scalar alpha, view a, view b, scalar beta, view c, int64_t batch) {
  return ab_fused_gemm_problem(&(gemm_problem){alpha, beta, a, b, c, .batch = batch});
}
