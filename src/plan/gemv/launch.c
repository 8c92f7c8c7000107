#include "plan/gemv/launch.h"

#include "plan/gemm/split_k.h"

int64_t ab_gemv_job_count(const gemv_problem *g, blocking b) {
  return ceil_div(g->a.rows, b.block_rows) * b.slices * g->batch;
}

void ab_define_gemv_types(step_draft *s, const view *a, const view *x) {
  ab_define_arithmetic(s, a->type);
  ab_define(s, "a_type", a->type);
  ab_define(s, "x_type", x->type);
}

bool ab_is_wide_gemv(step_draft *s, const gemv_problem *g, blocking b) {
  ab_note_index(s, max64(ab_gemv_job_count(g, b), 2 * (g->a.rows + g->a.cols)));
  ab_note_index(s, max64(ab_reach(&g->a), max64(ab_reach(&g->x), ab_reach(&g->y))));
  return ab_is_wide(s) || (s->unaligned_buffers && is_complex(g->a.type));
}

gemv_params ab_gemv_params(step_draft *s, const gemv_problem *g, blocking b) {
  ab_define_gemv_types(s, &g->a, &g->x);
  ab_define(s, "output_type", g->y.type);
  if (gemv_needs_extras(g)) ab_take_extras(s);
  const int64_t block_width = min64(g->a.cols, row_width(&g->a) + b.block_rows);
  const int64_t jobs = ab_gemv_job_count(g, b);
  ab_note_index(s, max64(jobs, 2 * (g->a.rows + g->a.cols)));
  s->cycles = cycles_to_stream(g->a.type, (double)(g->a.rows * g->batch) * (double)block_width *
                                              (is_mirrored(&g->a) ? 2 : 1));
  return (gemv_params){.a = ab_input(s, "a", &g->a),
                       .x = ab_input(s, "x", &g->x),
                       .y = ab_output(s, "y", &g->y),
                       .scalars = ab_alpha_beta(s, g->alpha, g->beta, g->a.type),
                       .fusion = ab_fusion_params(s, &g->fusion),
                       .rows = g->a.rows,
                       .cols = g->a.cols,
                       .block_rows = b.block_rows,
                       .blocks = ceil_div(g->a.rows, b.block_rows),
                       .slices = b.slices,
                       .slice_width = round_up(ceil_div(block_width, b.slices), DEPTH_GRAIN),
                       .jobs = jobs};
}

const char *ab_join_gemv_slices(planner *p, const gemv_problem *g, const view *slices,
                                int64_t count) {
  return ab_join_slices(
      p, &(gemm_problem){g->alpha, g->beta, g->a, g->x, g->y, g->batch, .fusion = g->fusion},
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
