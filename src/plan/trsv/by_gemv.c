// A solve as small ones along the diagonal. After each, a product that uses the whole device takes
// its terms from the rows that remain.
#include "plan/trsv/launch.h"

enum { BLOCK };

static int64_t usual_block(const planner *p) { return p->setting.device->is_cpu ? 1024 : 256; }

static bool suits(const planner *p, const problem *whole) {
  return p->setting.device->compute_units > 1 && row_width(&whole->trsv.a) > 2 * usual_block(p);
}

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  (void)whole;
  values[BLOCK] = (int)usual_block(p);
  return rank == 0;
}

static view part_of(view vector, int64_t first, int64_t count) {
  return ab_slice(vector, first, 0, count, 1);
}

static const char *plan_blocks(planner *p, const problem *whole, const int values[]) {
  const trsv_problem *t = &whole->trsv;
  const int64_t n = t->a.rows;

  const bool lower = is_lower(&t->a);
  for (int64_t done = 0; done < n;) {
    // Blocks start on multiples of their size, which keeps the products aligned.
    const int64_t first = lower ? done : (n - done - 1) / values[BLOCK] * values[BLOCK];
    const int64_t count = min64(values[BLOCK], n - first);
    const view x = part_of(t->x, first, count);
    TRY_PLAN(ab_plan(p, ab_trsv_problem(ab_diagonal_block(t->a, first, count), x)));
    done += count;
    const int64_t reached = min64(n - done, t->a.below + t->a.above);
    const int64_t top = lower ? done : first - reached;
    TRY_PLAN(ab_plan(p, ab_gemv_problem(MINUS_ONE, ab_slice(t->a, top, first, reached, count), x,
                                        ONE, part_of(t->x, top, reached), 1)));
  }
  return NULL;
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  const trsv_problem *t = &whole->trsv;
  if (t->a.rows <= values[BLOCK]) return "the triangle is a single block";
  return rounds_unknowns(t, 0) ? ab_solve_in_float(p, t, plan_blocks, values)
                               : plan_blocks(p, whole, values);
}

const solver ab_trsv_by_gemv = {.name = "trsv_by_gemv",
                                .parameters = {{"block", 1, 1 << 16, RUN_TIME}},
                                .suits = suits,
                                .suggest = suggest,
                                .plan = plan};
