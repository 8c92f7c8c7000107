// trsm halves the triangle, which leaves most of the work to GEMM, down to blocks that one kernel
// solves by substitution. No block is ever inverted: that would lose backward stability.
#include "plan/level3/triangle.h"

typedef const char *leaf_solver(planner *p, const triangular_problem *t, const int values[]);

static const char *solve(planner *p, const triangular_problem *t, int64_t leaf_order,
                         leaf_solver *solve_leaf, const int values[]) {
  if (t->a.rows <= leaf_order) return solve_leaf(p, t, values);
  halves h = ab_halve(t, leaf_order);
  TRY_PLAN(solve(p, &h.first, leaf_order, solve_leaf, values));
  TRY_PLAN(ab_plan(
      p, ab_gemm_problem(MINUS_ONE, h.coupling, h.first.b, t->alpha, h.second.b, t->batch)));
  h.second.alpha = ONE;
  return solve(p, &h.second, leaf_order, solve_leaf, values);
}

// ---- On a GPU: kernels/trsm/rows.cl

enum { ORDER, WIDTH, STRIP };

static bool suits_gpu(const planner *p, const problem *whole) {
  (void)whole;
  return !p->setting.device->is_cpu;
}

static bool suggest_rows(const planner *p, const problem *whole, int rank, int values[]) {
  const triangular_problem *t = &whole->triangular;
  const device_facts *device = p->setting.device;
  const int64_t size = type_size(arithmetic_type(t->b.type));
  values[ORDER] = (t->a.rows <= 32 ? 32 : t->a.rows <= 128 ? 128 : 256) >> rank;
  values[STRIP] = size == 16 ? 4 : 8;
  // Narrow groups finish sooner, as long as there are compute units to spare for them.
  const bool few_columns = t->b.cols <= 4 || t->b.cols * t->batch <= 8L * device->compute_units;
  values[WIDTH] = few_columns ? 4 : size * 32 > device->registers * 2L ? 8 : 16;
  return values[ORDER] >= 16;
}

static const char *leaf_by_rows(planner *p, const triangular_problem *t, const int values[]) {
  static const kernel_files files = {"trsm_rows", {TRIANGLE_FILES, "trsm/rows.cl"}};
  return ab_launch_on_triangle(p, &files, t, values[WIDTH], values[ORDER]);
}

static const char *plan_rows(planner *p, const problem *whole, const int v[]) {
  const int64_t size = type_size(arithmetic_type(whole->triangular.b.type));
  if (v[WIDTH] > v[ORDER] || v[STRIP] > v[ORDER]) return "its groups are too small for its strips";
  if (v[STRIP] * (2L * v[WIDTH] + v[STRIP]) * size > p->setting.device->local_bytes)
    return "its strips exceed local memory";
  return solve(p, &whole->triangular, v[ORDER], leaf_by_rows, v);
}

static const solver rows = {"trsm_rows",
                            {{"order", 16, 1024, POWER_OF_TWO},
                             {"width", 4, 32, POWER_OF_TWO},
                             {"strip", 2, 16, POWER_OF_TWO}},
                            suits_gpu,
                            suggest_rows,
                            plan_rows};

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

static const char *leaf_on_cpu(planner *p, const triangular_problem *t, const int values[]) {
  static const kernel_files files = {"trsm_cpu", {TRIANGLE_FILES, "lib/lanes.cl", "trsm/cpu.cl"}};
  // Each group copies the triangle, so there are only as many as there are cores.
  const int64_t grain = values[VECTORS] * values[LANES] / (is_complex(t->b.type) ? 2 : 1);
  const int64_t groups = ceil_div(p->setting.device->compute_units, t->batch);
  return ab_launch_on_triangle(p, &files, t, round_up(ceil_div(t->b.cols, groups), grain), 1);
}

static const char *plan_cpu(planner *p, const problem *whole, const int values[]) {
  return solve(p, &whole->triangular, values[ORDER], leaf_on_cpu, values);
}

static const solver cpu = {
    "trsm_cpu",
    {{"order", 4, 128, POWER_OF_TWO}, {"lanes", 4, 16, POWER_OF_TWO}, {"vectors", 1, 4, 0}},
    suits_cpu,
    suggest_cpu,
    plan_cpu};

// ---- Anywhere: kernels/trsm/direct.cl

static const char *leaf_by_columns(planner *p, const triangular_problem *t, const int values[]) {
  return ab_plan_by_columns(p, &(problem){PROBLEM_TRSM, .triangular = *t}, values);
}

static const char *plan_direct(planner *p, const problem *whole, const int values[]) {
  return solve(p, &whole->triangular, 32, leaf_by_columns, values);
}

static const solver direct = {"trsm_direct",
                              {{"columns", 1, 256, POWER_OF_TWO}},
                              .suggest = ab_suggest_by_columns,
                              .plan = plan_direct};

const family ab_trsm_family = {"trsm", {&rows, &cpu, &direct}};
