#include "plan/lapack/panel.h"

int64_t ab_first_part(const int values[], int64_t count) {
  return max64(ceil_div(count, values[WIDTH]) / values[PARTS], 1) * values[WIDTH];
}

step_draft *ab_begin_lapack_step(planner *p, const kernel_files *files, const view *a,
                                 int64_t groups, int group_size) {
  step_draft *s = ab_begin_step(p, files, groups, group_size);
  ab_define_arithmetic(s, a->type);
  ab_define(s, "by_columns", a->row_stride == 1);
  ab_define(s, "shares_outputs", 1);
  return s;
}

panel_params ab_panel_params(step_draft *s, const lapack_problem *whole, const view *a,
                             int64_t first) {
  const view *factors = whole->tau.type ? &whole->tau : &whole->pivots;
  ab_define_parameters(s);
  s->cycles =
      cycles_to_stream(a->type, (double)(a->rows * whole->batch) * (double)(a->cols * a->cols));
  panel_params params = {.a = ab_output(s, "a", a),
                         .rows = a->rows,
                         .cols = a->cols,
                         .batch = whole->batch,
                         .groups_an_item = 1,
                         .first = first};
  if (factors->type) {
    const view own = ab_trailing(*factors, first, 0);
    params.factors = ab_output(s, "factors", &own);
  }
  if (whole->info.type) params.info = ab_output_pointer(s, "info", pointer_to(&whole->info));
  return params;
}

void ab_share_panel(const planner *p, step_draft *s, const factorization *f, int64_t groups_an_item,
                    panel_params *params) {
  params->groups_an_item = groups_an_item;
  ab_define(s, "relays", groups_an_item > 1);
  if (groups_an_item == 1) return;
  params->board = ab_output_pointer(s, "board", pointer_to(&f->board));
  ab_define(s, "most_polls", p->setting.device->is_cpu ? INT32_MAX : 1 << 25); // some seconds
  s->cycles = 0; // groups that wait for each other must be in one launch
}

// A CPU's driver may give two groups to one thread, unless it has threads to spare.
int64_t ab_most_relaying_groups(const planner *p) {
  const device_facts *device = p->setting.device;
  return ab_groups_can_wait(p) ? clamp64(device->compute_units - device->is_cpu, 1, 255) : 1;
}

const char *ab_take_cleared_board(planner *p, int64_t bytes, int64_t batch, view *board) {
  TRY_PLAN(ab_take_scratch(p, RAW8, bytes, 1, batch, board));
  return ab_plan(p, ab_scale_problem(ZERO, ab_columns_as(*board, ANYBLAS_F32), batch));
}

const char *ab_take_board(planner *p, factorization *f, int64_t groups_an_item) {
  if (groups_an_item <= 1) return NULL;
  if (groups_an_item > ab_most_relaying_groups(p) / f->of->batch)
    return "its panel needs more work-groups than can wait for each other";
  const int64_t bytes = 2 * groups_an_item * (BOARD_KEY_WORDS + BOARD_ROW_WORDS) * 8;
  return ab_take_cleared_board(p, bytes, f->of->batch, &f->board);
}

bool ab_has_warp_instructions(const planner *p, int group_size) {
  return !p->setting.portable && p->setting.device->ptx_level >= 80 && group_size >= 32;
}

int64_t ab_panel_registers(const planner *p) {
  return clamp64(next_power_of_two(p->setting.device->registers) / 2, 32, 128);
}

bool ab_suggest_small_team(const planner *p, const lapack_problem *f, int values[]) {
  const int64_t most_width = min64(ab_panel_registers(p) * 4 / type_size(f->a.type), 64);
  const int64_t team = max64(next_power_of_two(f->a.rows - f->first), 4);
  const int64_t most_group = min64(p->setting.device->max_group_size, 256);
  const int64_t cols = f->a.cols - f->first;
  values[STRIP] = cols <= 4 ? 4 : 8;
  values[WIDTH] = (int)min64(round_up(cols, values[STRIP]), most_width);
  values[TEAM] = (int)min64(team, most_group);
  values[GROUP] = (int)clamp64(128, values[TEAM], most_group);
  if (team > 32) values[GROUP] = values[TEAM];
  return team <= most_group;
}

const char *ab_check_rows_fit(const planner *p, const view *a, int team_lines, const int v[]) {
  if (v[WIDTH] % v[STRIP] || v[STRIP] % 4) return "its strips do not divide its panel into packets";
  if (v[TEAM] > v[GROUP]) return "its team exceeds its work-group";
  const int64_t lines = (int64_t)v[GROUP] / v[TEAM] * team_lines * (v[WIDTH] + 8);
  const int64_t staged = a->row_stride == 1 ? 0 : v[GROUP] * (v[STRIP] + 3L);
  const int64_t bytes = (lines + staged) * type_size(a->type) + 20L * v[GROUP];
  return bytes > p->setting.device->local_bytes ? "its rows exceed local memory" : NULL;
}

bool ab_suggest_streamed(const planner *p, const problem *whole, int rank, int values[]) {
  const device_facts *device = p->setting.device;
  const view *a = &whole->lapack.a;
  const int64_t group = device->is_cpu ? 1 : 1024 >> 2 * rank;
  values[GROUP] = group < 64 ? 1 : (int)group;
  values[CHUNK] =
      device->is_cpu ? (int)min64(4L * device->vector_bytes / type_size(a->type), 32) : 4;
  values[CHUNK] = (int)next_power_of_two(max64(values[CHUNK], 1));
  values[WIDTH] = device->is_cpu ? 32 : 16;
  while (device->has_watchdog && values[WIDTH] > 1 &&
         a->rows / values[GROUP] * values[WIDTH] * values[WIDTH] > MOST_SERIAL_TERMS)
    values[WIDTH] /= 2;
  values[PARTS] = 2;
  return rank < (device->is_cpu ? 1 : 4);
}

const char *ab_check_streamed_group(const planner *p, int group_size) {
  if (group_size == 1) return NULL;
  if (group_size < 16) return "a work-group has one item, or at least 16";
  return 20L * group_size > p->setting.device->local_bytes ? "its sums exceed local memory" : NULL;
}
