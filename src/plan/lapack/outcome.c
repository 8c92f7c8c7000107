#include "plan/lapack/outcome.h"

const char *ab_take_outcome(planner *p, const lapack_problem *f, outcome *o) {
  *o = (outcome){.info = f->info};
  TRY_PLAN(ab_take_scratch(p, real_type(f->a.type), OUTCOME_SCALARS, 1, 1, &o->scalars));
  for (int i = 0; i < OUTCOME_SCALARS; i++) {
    o->places[i].numerator = pointer_to(&o->scalars);
    o->places[i].numerator.offset += i;
  }
  return NULL;
}

const char *ab_find_outcome(planner *p, const outcome *o, const view *triangle) {
  static const kernel_files files = {"outcome", {PANEL_FILES, "lapack/outcome.cl"}};
  const view *a = triangle ? triangle : &o->scalars;
  step_draft *s = ab_begin_lapack_step(p, &files, a, 1, 1);
  const outcome_params params = {.a = ab_output(s, "a", a),
                                 .info = ab_output_pointer(s, "info", pointer_to(&o->info)),
                                 .scalars =
                                     ab_output_pointer(s, "scalars", pointer_to(&o->scalars)),
                                 .order = a->diagonal == DIAGONAL_UNIT ? 0 : a->cols,
                                 .checks_diagonal = triangle != NULL,
                                 .has_norms = o->has_norms};
  return ab_end_step(p, s, &params, sizeof params);
}

const char *ab_keep_on_success(planner *p, const outcome *o, view result, view output) {
  return ab_plan(p, ab_axpby_problem(outcome_scalar(o, SUCCEEDED), result,
                                     outcome_scalar(o, FAILED), output, 1));
}

int64_t ab_affordable_columns(const planner *p, anyblas_type type, int64_t rows, int64_t cols) {
  while (cols > 1 && ab_scratch_needed(type, rows, cols, 1) > ab_scratch_left(p) / 2)
    cols = round_up(ceil_div(cols, 2), cols > 128 ? 64 : 1);
  return cols;
}
