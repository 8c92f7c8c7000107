// x = A x as an ordinary product into scratch, and a copy back.
#include "plan/gemv/launch.h"

enum { SMALLEST_BLOCK = 128 };

static bool suits(const planner *p, const problem *whole) {
  (void)p;
  return whole->gemv.in_place;
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  (void)values;
  const gemv_problem *g = &whole->gemv;
  if (!g->in_place) return "it is for triangular products";
  const int64_t n = g->a.rows;
  int64_t block = n;
  while (block > SMALLEST_BLOCK && ab_scratch_needed(g->x.type, block, 1, 1) > ab_scratch_left(p))
    block = ceil_div(block, 2);
  view product;
  TRY_PLAN(ab_take_scratch(p, g->x.type, block, 1, 1, &product));

  // In this order, no block needs an element of x that an earlier one replaced.
  for (int64_t done = 0; done < n; done += block) {
    product.rows = min64(block, n - done);
    const int64_t first = is_lower(&g->a) ? n - done - product.rows : done;
    const view rows = ab_slice(g->a, first, 0, product.rows, n);
    TRY_PLAN(ab_plan(p, ab_gemv_problem(ONE, rows, g->x, ZERO, product, 1)));
    const view part = ab_slice(g->x, first, 0, product.rows, 1);
    TRY_PLAN(ab_plan(p, ab_axpby_problem(ONE, product, ZERO, part, 1)));
  }
  return NULL;
}

const solver ab_trmv_by_gemv = {.name = "trmv_by_gemv", .suits = suits, .plan = plan};
