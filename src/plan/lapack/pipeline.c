#include "plan/lapack/pipeline.h"

enum {
  USUAL_GROUP = 256,
  // Each group reads every earlier column, which for a longer one takes more time than it saves.
  MOST_COLUMN_BYTES = 32 << 10,
  LEAST_ROWS = 65 // one group is done with fewer before a board could be cleared
};

int64_t ab_pipeline_width(const planner *p, const lapack_problem *f) {
  const int64_t rows = f->a.rows - f->first;
  const bool suits = !p->setting.device->is_cpu && ab_groups_can_wait(p) && f->batch == 1 &&
                     rows >= LEAST_ROWS && rows * type_size(f->a.type) <= MOST_COLUMN_BYTES;
  return suits ? USUAL_GROUP : 0;
}

bool ab_suits_pipeline(const planner *p, const problem *whole) {
  return ab_pipeline_width(p, &whole->lapack) > 0;
}

bool ab_suggest_pipeline(const planner *p, const problem *whole, int rank, int values[]) {
  const lapack_problem *f = &whole->lapack;
  const int64_t rows = next_power_of_two(f->a.rows - f->first), size = type_size(f->a.type);
  const bool is_tall = rows >= 16L * USUAL_GROUP;
  // Only floats leave a larger group enough registers.
  const int group = is_tall && size == 4 ? 2 * USUAL_GROUP : USUAL_GROUP;
  const int64_t item_rows = clamp64(rows / group, 2, 32);
  values[PIPELINE_GROUP] = group;
  values[PIPELINE_ITEM_ROWS] = (int)item_rows;
  values[PIPELINE_STRIP] =
      (int)clamp64(ab_panel_registers(p) * 4 / (item_rows * size), 1, is_tall ? 4 : 8);
  return rank == 0;
}

const char *ab_plan_pipeline(planner *p, const lapack_problem *f, const kernel_files *files,
                             const int v[]) {
  const view a = ab_trailing(f->a, f->first, f->first);
  const int group = v[PIPELINE_GROUP], strip = v[PIPELINE_STRIP];
  const int64_t size = type_size(a.type);
  if (!ab_groups_can_wait(p)) return "it needs work-groups that can wait for each other";
  if (f->batch > 1) return "it takes no batches";
  if (a.rows > (int64_t)group * v[PIPELINE_ITEM_ROWS]) return "the rows exceed its work-group's";
  if (a.cols > min64(a.rows, group) || strip > group) return "the panel is too wide for it";
  if ((strip + 2L) * v[PIPELINE_ITEM_ROWS] * size > 1024) return "it needs too many registers";
  if ((group + 32L) * strip * size + 20L * group > p->setting.device->local_bytes)
    return "its sums exceed local memory";

  view board;
  TRY_PLAN(ab_take_cleared_board(p, PIPELINE_PITCH(a.rows) * a.cols * size, 1, &board));
  step_draft *s = ab_begin_lapack_step(p, files, &a, ceil_div(a.cols, strip), group);
  s->fills_registers = true;
  ab_define(s, "team", group);
  const int half = v[PIPELINE_ITEM_ROWS] / 2;
  ab_define(s, "sure_rows", a.rows >= (int64_t)half * group ? half : 0);
  panel_params params = ab_panel_params(s, f, &a, f->first);
  params.board = ab_output_pointer(s, "board", pointer_to(&board));
  return ab_end_step(p, s, &params, sizeof params);
}
