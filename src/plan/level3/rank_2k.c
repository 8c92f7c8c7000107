// syr2k and her2k, as GEMMs with a triangular output.
#include "plan/planner.h"

static view mirror_of(const gemm_problem *g, view v) {
  return g->c.diagonal == DIAGONAL_REAL ? ab_conjugated(ab_transposed(v)) : ab_transposed(v);
}

static const char *plan_twice(planner *p, const problem *whole, const int values[]) {
  (void)values;
  const gemm_problem *g = &whole->gemm;
  const scalar alpha = {g->alpha.re, g->c.diagonal == DIAGONAL_REAL ? -g->alpha.im : g->alpha.im};
  TRY_PLAN(ab_plan(p, ab_gemm_problem(g->alpha, g->a, g->b, g->beta, g->c, 1)));
  return ab_plan(p, ab_gemm_problem(alpha, mirror_of(g, g->b), mirror_of(g, g->a), ONE, g->c, 1));
}

static bool has_16_bit_output(const planner *p, const problem *whole) {
  (void)p;
  return is_16_bit(whole->gemm.c.type);
}

// One product, [A B^T] [B; A^T], so that a 16-bit C is rounded once.
static const char *plan_joined(planner *p, const problem *whole, const int values[]) {
  (void)values;
  const gemm_problem *g = &whole->gemm;
  if (is_complex(g->a.type)) return "it takes only real types";
  const int64_t n = g->a.rows, k = g->a.cols;
  view three;
  TRY_PLAN(ab_take_scratch(p, g->a.type, n, 3 * k, 1, &three));
  for (int i = 0; i < 3; i++) {
    const view part = i == 1 ? ab_transposed(g->b) : g->a;
    TRY_PLAN(ab_plan(p, ab_axpby_problem(ONE, part, ZERO, ab_slice(three, 0, i * k, n, k), 1)));
  }
  const view left = ab_slice(three, 0, 0, n, 2 * k), right = ab_slice(three, 0, k, n, 2 * k);
  return ab_plan(p, ab_gemm_problem(g->alpha, left, ab_transposed(right), g->beta, g->c, 1));
}

static const solver joined = {"rank_2k_joined", .suits = has_16_bit_output, .plan = plan_joined};
static const solver twice = {"rank_2k_twice", .plan = plan_twice};

const family ab_rank_2k_family = {"rank_2k", {&joined, &twice}};
