// trsm halves the triangle, which leaves most of the work to GEMM, down to blocks that one kernel
// solves by substitution. No block is ever inverted: that would lose backward stability.
#include "plan/level3/one_column.h"
#include "plan/level3/triangle.h"

typedef const char *leaf_solver(planner *p, const problem *leaf, const int values[]);

static const char *solve(planner *p, const problem *whole, int64_t leaf_order,
                         leaf_solver *solve_leaf, const int values[]) {
  const triangular_problem *t = &whole->triangular;
  if (t->a.rows <= leaf_order) return solve_leaf(p, whole, values);
  const halves h = ab_halve(t, leaf_order);
  problem half = ab_trsm_problem(t->alpha, h.first.a, h.first.b, t->batch);
  TRY_PLAN(solve(p, &half, leaf_order, solve_leaf, values));
  TRY_PLAN(ab_plan(
      p, ab_gemm_problem(MINUS_ONE, h.coupling, h.first.b, t->alpha, h.second.b, t->batch)));
  half = ab_trsm_problem(ONE, h.second.a, h.second.b, t->batch);
  return solve(p, &half, leaf_order, solve_leaf, values);
}

// ---- On a GPU: kernels/trsm/rows.cl

static bool suits_gpu(const planner *p, const problem *whole) {
  (void)whole;
  return !p->setting.device->is_cpu;
}

static const char *plan_rows(planner *p, const problem *whole, const int values[]) {
  return solve(p, whole, values[ORDER], ab_plan_by_rows, values);
}

static const solver rows = {"trsm_rows", ROWS_PARAMETERS, suits_gpu, ab_suggest_by_rows, plan_rows};

// ---- On a CPU: kernels/trsm/cpu.cl

enum { LANES = ORDER + 1, VECTORS };

static bool suits_cpu(const planner *p, const problem *whole) { return !suits_gpu(p, whole); }

static bool suggest_cpu(const planner *p, const problem *whole, int rank, int values[]) {
  const anyblas_type type = whole->triangular.b.type;
  values[ORDER] = type == ANYBLAS_C64 ? 64 : 128;
  values[LANES] = ab_native_lanes(p->setting.device, type);
  values[VECTORS] = p->setting.device->vector_bytes >= 64 && !is_complex(type) ? 4 : 2;
  return rank == 0;
}

static const char *leaf_on_cpu(planner *p, const problem *leaf, const int values[]) {
  const triangular_problem *t = &leaf->triangular;
  static const kernel_files files = {"trsm_cpu", {TRIANGLE_FILES, "lib/lanes.cl", "trsm/cpu.cl"}};
  // Each group copies the triangle, so there are only as many as there are cores.
  const int64_t grain = values[VECTORS] * values[LANES] / (is_complex(t->b.type) ? 2 : 1);
  const int64_t groups = ceil_div(p->setting.device->compute_units, t->batch);
  return ab_launch_on_triangle(p, &files, t, round_up(ceil_div(t->b.cols, groups), grain), 1);
}

static const char *plan_cpu(planner *p, const problem *whole, const int values[]) {
  return solve(p, whole, values[ORDER], leaf_on_cpu, values);
}

static const solver cpu = {
    "trsm_cpu",
    {{"order", 4, 128, POWER_OF_TWO}, {"lanes", 4, 16, POWER_OF_TWO}, {"vectors", 1, 4, 0}},
    suits_cpu,
    suggest_cpu,
    plan_cpu};

// ---- Anywhere: kernels/trsm/direct.cl

static const char *plan_direct(planner *p, const problem *whole, const int values[]) {
  return solve(p, whole, 32, ab_plan_by_columns, values);
}

static const solver direct = {"trsm_direct",
                              {{"columns", 1, 256, POWER_OF_TWO}},
                              .suggest = ab_suggest_by_columns,
                              .plan = plan_direct};

const family ab_trsm_family = {"trsm", {&ab_trsm_as_trsv, &rows, &cpu, &direct}};
