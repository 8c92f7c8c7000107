#include "plan/level3/triangle.h"
#include "plan/trsv/launch.h"

static const char *plan_direct(planner *p, const problem *whole, const int values[]) {
  static const kernel_files files = {"trsv_direct", {TRSV_FILES, "trsv/direct.cl"}};
  const trsv_problem *t = &whole->trsv, lower = ab_as_lower(t);
  if (!rounds_unknowns(t, 1)) return ab_plan_one_group(p, &lower, &files, 1, MOST_SERIAL_TERMS);
  const plan_mark before = ab_mark_plan(p);
  if (!ab_solve_in_float(p, t, plan_direct, values)) return NULL;
  ab_rewind_plan(p, &before);
  return ab_solve_in_local_memory(p, &(triangular_problem){ONE, t->a, t->x, 1});
}

const solver ab_trsv_direct = {.name = "trsv_direct", .plan = plan_direct};

const family ab_trsv_family = {
    "trsv", {&ab_trsv_relay, &ab_trsv_by_gemv, &ab_trsv_group, &ab_trsv_cpu, &ab_trsv_direct}};
