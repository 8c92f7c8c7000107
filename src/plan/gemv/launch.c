#include "plan/gemv/launch.h"

#include "plan/gemm/launch.h"

int64_t ab_gemv_job_count(const gemv_problem *g, blocking b) {
  return ceil_div(g->a.rows, b.block_rows) * b.slices * g->batch;
}

void ab_pass_gemv(step *s, const gemv_problem *g, blocking b) {
  ab_define(s, "number_type", arithmetic_type(g->a.type));
  ab_define(s, "input_type", g->a.type);
  ab_define(s, "output_type", g->y.type);
  ab_pass_input(s, &g->a);
  ab_pass_input(s, &g->x);
  ab_pass_output(s, &g->y);
  ab_pass_number(s, g->alpha, g->a.type);
  ab_pass_number(s, g->beta, g->a.type);

  const int64_t block_width = min64(g->a.cols, row_width(&g->a) + b.block_rows);
  const int64_t slice_width = round_up(ceil_div(block_width, b.slices), SLICE_GRAIN);
  const int64_t jobs = ab_gemv_job_count(g, b);
  ab_pass_long8(s, (int64_t[8]){g->a.rows, g->a.cols, b.block_rows,
                                ceil_div(g->a.rows, b.block_rows), b.slices, slice_width, jobs});
  ab_note_index(s, max64(jobs, 2 * (g->a.rows + g->a.cols)));
}

const char *ab_join_gemv_slices(planner *p, const gemv_problem *g, const view *slices,
                                int64_t count) {
  return ab_join_slices(p, &(gemm_problem){g->alpha, g->beta, g->a, g->x, g->y, .batch = g->batch},
                        slices, count);
}

const char *ab_plan_gemv_sliced(planner *p, const gemv_problem *g, const int values[],
                                int64_t slices, gemv_mainloop *mainloop) {
  if (!is_whole_if_mirrored(&g->a)) return "it cannot take a part of a symmetric matrix";
  const anyblas_type sum_type = arithmetic_type(g->a.type);
  if (slices > 1)
    slices =
        min64(slices, ab_scratch_left(p) / ab_scratch_needed(sum_type, g->y.rows, 1, g->batch));
  if (slices <= 1) return mainloop(p, g, values, 1);

  gemv_problem parts = {ONE, ZERO, g->a, g->x, .batch = g->batch};
  TRY_PLAN(ab_take_scratch(p, sum_type, g->y.rows, 1, g->batch * slices, &parts.y));
  TRY_PLAN(mainloop(p, &parts, values, slices));
  return ab_join_gemv_slices(p, g, &parts.y, slices);
}
