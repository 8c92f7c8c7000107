#include "plan/copy.h"
#include "plan/level3/triangle.h"

static const char *plan_panel(planner *p, problem part, solver_plan *plan, const int values[]) {
  triangular_problem *t = &part.triangular;
  const view b = t->b;
  TRY_PLAN(ab_plan_copy(p, &t->b, ANYBLAS_F32, b.cols > 1 ? SOURCE_ORDER : COLUMN_ORDER, t->batch));
  // The caller's math mode is for f32 operands. Splitting keeps a matrix unit in use, with the
  // accuracy of float.
  const math_mode callers = p->setting.math;
  p->setting.math = MATH_SPLIT;
  const char *reason = plan(p, &part, values);
  p->setting.math = callers;
  return reason ? reason : ab_plan(p, ab_axpby_problem(ONE, t->b, ZERO, b, t->batch));
}

const char *ab_plan_in_float(planner *p, const problem *whole, solver_plan *plan,
                             const int values[]) {
  const triangular_problem *t = &whole->triangular;
  const int64_t order = t->b.rows, kept = p->scratch_in_use;
  const int64_t room = ab_scratch_left(p) / 2; // the rest is for the products
  view wide = t->b;
  wide.type = ANYBLAS_F32;
  int64_t items = t->batch, width = t->b.cols;
  while (items > 1 && ab_copy_bytes(&wide, SOURCE_ORDER, order, width, items) > room)
    items = ceil_div(items, 2);
  while (width > 1 && ab_copy_bytes(&wide, SOURCE_ORDER, order, width, items) > room)
    width = round_up(ceil_div(width, 2), width > 128 ? 64 : 1);
  ab_allow_steps_for(p, order * t->b.cols * t->batch);
  const size_t before = p->step_count;
  const size_t panels = (size_t)(ceil_div(t->batch, items) * ceil_div(t->b.cols, width));

  for (int64_t item = 0; item < t->batch; item += items)
    for (int64_t col = 0; col < t->b.cols; col += width) {
      const view b =
          ab_slice(ab_from_item(t->b, item), 0, col, order, min64(width, t->b.cols - col));
      const triangular_problem panel = {t->alpha, ab_from_item(t->a, item), b,
                                        min64(items, t->batch - item)};
      TRY_PLAN(plan_panel(p, (problem){whole->kind, .triangular = panel}, plan, values));
      p->scratch_in_use = kept;
      if (!item && !col) TRY_PLAN(ab_check_step_count(p, panels * (p->step_count - before)));
    }
  return NULL;
}
