#include "plan/trsv/launch.h"

// A row costs at least as much as this many elements, since each must wait for the one before.
enum { LEAST_ROW_COST = 16, ROW_GRAIN = 64 };

trsv_problem ab_as_lower(const trsv_problem *t) {
  if (is_lower(&t->a)) return *t;
  return (trsv_problem){ab_reversed(t->a), ab_reversed(t->x)};
}

trsv_params ab_trsv_params(step_draft *s, const trsv_problem *t, int64_t rows_a_group) {
  ab_define_parameters(s);
  ab_define_gemv_types(s, &t->a, &t->x);
  s->cycles = cycles_to_stream(t->a.type, (double)t->a.rows * (double)row_width(&t->a));
  const view reversed = ab_reversed(t->a);
  return (trsv_params){.a = ab_input(s, "a", &t->a),
                       .x = ab_output(s, "x", &t->x),
                       .order = t->a.rows,
                       .rows_a_group = rows_a_group,
                       .by_rows = lies_by_rows(&t->a) || lies_by_rows(&reversed)};
}

const char *ab_plan_one_group(planner *p, const trsv_problem *t, const kernel_files *files,
                              int group_size, int64_t elements) {
  const int64_t row_cost = max64(row_width(&t->a), LEAST_ROW_COST);
  const int64_t rows = round_up(ceil_div(elements, row_cost), ROW_GRAIN);
  step_draft *s = ab_begin_step(p, files, ceil_div(t->a.rows, rows), group_size);
  s->in_order = true;
  const trsv_params params = ab_trsv_params(s, t, rows);
  return ab_end_step(p, s, &params, sizeof params);
}

// A long band goes window by window. Each needs only the unknowns of the one before.
const char *ab_solve_in_float(planner *p, const trsv_problem *t, solver_plan *plan,
                              const int values[]) {
  const int64_t n = t->x.rows, reach = t->a.below + t->a.above;
  int64_t length = n;
  if (ab_scratch_needed(ANYBLAS_F32, n, 1, 1) > ab_scratch_left(p))
    length = min64(max64(ab_scratch_left(p) / 16, max64(reach, ROW_GRAIN)), n);
  view windows, before = {.rows = 0};
  TRY_PLAN(ab_take_scratch(p, ANYBLAS_F32, length, 1, length < n ? 2 : 1, &windows));
  const int64_t kept = p->scratch_in_use;
  for (int64_t done = 0, first_before = 0; done < n; done += length) {
    const int64_t count = min64(length, n - done),
                  first = is_lower(&t->a) ? done : n - done - count;
    const view x = ab_slice(t->x, first, 0, count, 1);
    const view window = ab_slice(ab_from_item(windows, done / length % 2), 0, 0, count, 1);
    TRY_PLAN(ab_plan(p, ab_axpby_problem(ONE, x, ZERO, window, 1)));
    const view coupling = ab_slice(t->a, first, first_before, count, before.rows);
    TRY_PLAN(ab_plan(p, ab_gemv_problem(MINUS_ONE, coupling, before, ONE, window, 1)));
    const problem part = ab_trsv_problem(ab_diagonal_block(t->a, first, count), window);
    TRY_PLAN(plan(p, &part, values));
    p->scratch_in_use = kept;
    TRY_PLAN(ab_plan(p, ab_axpby_problem(ONE, window, ZERO, x, 1)));
    before = window;
    first_before = first;
  }
  return NULL;
}
