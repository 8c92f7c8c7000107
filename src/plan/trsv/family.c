#include "plan/trsv/launch.h"

static const char *plan_direct(planner *p, const problem *whole, const int values[]) {
  static const kernel_files files = {"trsv_direct", {TRSV_FILES, "trsv/direct.cl"}};
  (void)values;
  const trsv_problem lower = ab_as_lower(&whole->trsv);
  return ab_plan_one_group(p, &lower, &files, 1, 1 << 21);
}

const solver ab_trsv_direct = {.name = "trsv_direct", .plan = plan_direct};

const family ab_trsv_family = {
    "trsv", {&ab_trsv_relay, &ab_trsv_by_gemv, &ab_trsv_group, &ab_trsv_cpu, &ab_trsv_direct}};
