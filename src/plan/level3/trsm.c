// trsm halves the triangle, which leaves most of the work to GEMM, down to blocks that one kernel
// solves by substitution. No block is ever inverted: that would lose backward stability.
#include "plan/level3/one_column.h"
#include "plan/level3/triangle.h"

static const char *solve(planner *p, const problem *whole, int64_t leaf_order,
                         solver_plan *solve_leaf, const int values[]) {
  const triangular_problem *t = &whole->triangular;
  if (t->a.rows <= leaf_order) return solve_leaf(p, whole, values);
  // Later rows need the unknowns of earlier ones before they are rounded.
  if (is_16_bit(t->b.type)) return ab_plan_in_float(p, whole, p->current->solver->plan, values);
  const halves h = ab_halve(t, leaf_order);
  problem half = ab_trsm_problem(t->alpha, h.first.a, h.first.b, t->batch);
  TRY_PLAN(solve(p, &half, leaf_order, solve_leaf, values));
  TRY_PLAN(ab_plan(
      p, ab_gemm_problem(MINUS_ONE, h.coupling, h.first.b, t->alpha, h.second.b, t->batch)));
  half = ab_trsm_problem(ONE, h.second.a, h.second.b, t->batch);
  return solve(p, &half, leaf_order, solve_leaf, values);
}

// ---- On a GPU: kernels/trsm/rows_solve.cl

static const char *plan_rows(planner *p, const problem *whole, const int values[]) {
  return solve(p, whole, values[ORDER], ab_plan_by_rows, values);
}

static const solver rows = {"trsm_rows", ROWS_PARAMETERS, is_on_gpu, ab_suggest_by_rows,
                            .plan = plan_rows};

// ---- On a CPU: kernels/trsm/cpu.cl

static const char *plan_cpu(planner *p, const problem *whole, const int values[]) {
  return solve(p, whole, values[ORDER], ab_plan_by_panels, values);
}

static const solver cpu = {"trsm_cpu", PANELS_PARAMETERS, is_on_cpu, ab_suggest_by_panels,
                           .plan = plan_cpu};

// ---- Anywhere: kernels/trsm/direct.cl

static const char *plan_direct(planner *p, const problem *whole, const int values[]) {
  if (!is_16_bit(whole->triangular.b.type)) return solve(p, whole, 32, ab_plan_by_columns, values);
  const plan_mark before = ab_mark_plan(p);
  const char *reason = ab_plan_in_float(p, whole, plan_direct, values);
  if (!reason) return NULL;
  const bool had_scratch = p->step_count > before.step_count;
  ab_rewind_plan(p, &before);
  const char *local_reason = ab_solve_in_local_memory(p, &whole->triangular);
  return local_reason && had_scratch ? reason : local_reason;
}

static const solver direct = {"trsm_direct",
                              {{"columns", 1, 256, POWER_OF_TWO}},
                              .suggest = ab_suggest_by_columns,
                              .plan = plan_direct};

const family ab_trsm_family = {"trsm", {&ab_trsm_as_trsv, &rows, &cpu, &direct}};
