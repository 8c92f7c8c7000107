// Making rotations: kernels/map/givens.cl and modified_givens.cl.
#include "plan/planner.h"

#define GIVENS_FILES "lib/number.cl", "lib/view.cl", "lib/rounded.cl"

static const char *plan(planner *p, const problem *whole, const int values[]) {
  static const kernel_files plain = {"givens", {GIVENS_FILES, "map/givens.cl"}},
                            modified = {"modified_givens",
                                        {GIVENS_FILES, "map/modified_givens.cl"}};
  (void)values;
  const givens_problem *g = &whole->givens;
  step *s = ab_begin_step(p, g->modified ? &modified : &plain, 1, 1);
  ab_define(s, "number_type", arithmetic_type(g->operands[0].type));
  ab_define(s, "x_type", g->operands[0].type);
  for (int i = 0; i < (g->modified ? 5 : 4); i++) ab_pass_output(s, &g->operands[i]);
  return ab_end_step(p, s);
}

static const solver givens_direct = {.name = "givens_direct", .plan = plan};

const family ab_givens_family = {"givens", {&givens_direct}};
