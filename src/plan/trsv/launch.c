#include "plan/trsv/launch.h"

// A row costs at least as much as this many elements, since each must wait for the one before.
enum { LEAST_ROW_COST = 16, ROW_GRAIN = 64 };

trsv_problem ab_as_lower(const trsv_problem *t) {
  if (is_lower(&t->a)) return *t;
  return (trsv_problem){ab_reversed(t->a), ab_reversed(t->b), ab_reversed(t->x)};
}

void ab_pass_trsv(step *s, const trsv_problem *t, int64_t begin, int64_t end) {
  ab_define_parameters(s);
  ab_define(s, "number_type", arithmetic_type(t->a.type));
  ab_define(s, "input_type", t->a.type);
  ab_define(s, "b_type", t->b.type);
  ab_pass_input(s, &t->a);
  ab_pass_input(s, &t->b);
  ab_pass_output(s, &t->x);
  const view reversed = ab_reversed(t->a);
  const bool by_rows = lies_by_rows(&t->a) || lies_by_rows(&reversed);
  ab_pass_long8(s, (int64_t[8]){begin, end, t->a.rows, by_rows});
}

const char *ab_plan_one_group(planner *p, const trsv_problem *t, const kernel_files *files,
                              int group_size, int64_t elements) {
  const int64_t row_cost = max64(row_width(&t->a), LEAST_ROW_COST);
  const int64_t rows = round_up(ceil_div(elements, row_cost), ROW_GRAIN);
  for (int64_t begin = 0; begin < t->a.rows; begin += rows) {
    step *s = ab_begin_step(p, files, 1, group_size);
    ab_pass_trsv(s, t, begin, min64(begin + rows, t->a.rows));
    TRY_PLAN(ab_end_step(p, s));
  }
  return NULL;
}
