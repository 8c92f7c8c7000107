// Making rotations: kernels/map/givens.cl and modified_givens.cl.
#include "plan/map/launch.h"

#define GIVENS_FILES "map/params.h", "lib/rounded.cl"

static const char *plan(planner *p, const problem *whole, const int values[]) {
  static const kernel_files plain = {"givens", {GIVENS_FILES, "map/givens.cl"}},
                            modified = {"modified_givens",
                                        {GIVENS_FILES, "map/modified_givens.cl"}};
  (void)values;
  const givens_problem *g = &whole->givens;
  step_draft *s = ab_begin_step(p, g->modified ? &modified : &plain, 1, 1);
  ab_define_arithmetic(s, g->operands[0].type);
  ab_define(s, "x_type", g->operands[0].type);
  const view *v = g->operands;
  if (g->modified) {
    const modified_givens_params params = {ab_output(s, "d1", &v[0]), ab_output(s, "d2", &v[1]),
                                           ab_output(s, "x1", &v[2]), ab_input(s, "y1", &v[3]),
                                           ab_output(s, "param", &v[4])};
    return ab_end_step(p, s, &params, sizeof params);
  }
  const givens_params params = {
      ab_output_pointer(s, "a", pointer_to(&v[0])), ab_output_pointer(s, "b", pointer_to(&v[1])),
      ab_output_pointer(s, "c", pointer_to(&v[2])), ab_output_pointer(s, "s", pointer_to(&v[3]))};
  return ab_end_step(p, s, &params, sizeof params);
}

static const solver givens_direct = {.name = "givens_direct", .plan = plan};

const family ab_givens_family = {"givens", {&givens_direct}};
