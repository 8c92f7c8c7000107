#include "plan/gemv/launch.h"

// Slices start on multiples of this, which keeps any vector load aligned.
enum { SLICE_GRAIN = 32 };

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
