#include "plan/level3/triangle.h"

static triangular_problem diagonal_block(const triangular_problem *t, int64_t at, int64_t order) {
  triangular_problem block = *t;
  block.a = ab_diagonal_block(t->a, at, order);
  block.b = ab_slice(t->b, at, 0, order, t->b.cols);
  return block;
}

halves ab_halve(const triangular_problem *t, int64_t grain) {
  const int64_t order = t->a.rows, cut = ceil_div(order, grain) / 2 * grain, rest = order - cut;
  const triangular_problem top = diagonal_block(t, 0, cut), bottom = diagonal_block(t, cut, rest);
  return is_lower(&t->a) ? (halves){top, bottom, ab_slice(t->a, cut, 0, rest, cut)}
                         : (halves){bottom, top, ab_slice(t->a, 0, cut, cut, rest)};
}

static view upside_down(view v) {
  v.offset += (v.rows - 1) * v.row_stride;
  v.row_stride = -v.row_stride;
  return v;
}

// Each group takes `width` columns of B. An upper triangle, read from its far corner, is a lower
// one.
static step_draft *begin_step(planner *p, const kernel_files *files, const triangular_problem *t,
                              int64_t width, int group_size, triangle_params *params) {
  const bool lower = is_lower(&t->a);
  const view a = lower ? t->a : ab_reversed(t->a), b = lower ? t->b : upside_down(t->b);
  const int64_t groups_an_item = ceil_div(b.cols, width);
  step_draft *s = ab_begin_step(p, files, groups_an_item * t->batch, group_size);
  ab_define_arithmetic(s, b.type);
  ab_define(s, "a_type", a.type);
  ab_define(s, "b_type", b.type);
  s->cycles = cycles_to_stream(b.type, (double)(b.rows * b.cols * t->batch) * (double)b.rows / 2);
  *params = (triangle_params){.a = ab_input(s, "a", &a),
                              .b = ab_output(s, "b", &b),
                              .alpha = ab_number(t->alpha, b.type),
                              .order = b.rows,
                              .cols = b.cols,
                              .groups_an_item = groups_an_item,
                              .cols_a_group = width};
  return s;
}

static const char *add_step(planner *p, const kernel_files *files, const triangular_problem *t,
                            int64_t width, int group_size) {
  triangle_params params;
  step_draft *s = begin_step(p, files, t, width, group_size, &params);
  ab_define_parameters(s);
  return ab_end_step(p, s, &params, sizeof params);
}

const char *ab_solve_in_local_memory(planner *p, const triangular_problem *t) {
  static const kernel_files files = {"trsm_local", {TRIANGLE_FILES, "trsm/local.cl"}};
  const device_facts *device = p->setting.device;
  const int group = !device->is_cpu && device->max_group_size >= 256 ? 256 : 1;
  // Some drivers keep a little local memory for themselves.
  const int64_t ring = min64(device->local_bytes, 64 << 10) / 4 - 64, order = t->a.rows;
  const int64_t reach = clamp64(max64(t->a.below, t->a.above), 1, order);
  const int64_t most_terms = device->has_watchdog ? MOST_SERIAL_TERMS : INT32_MAX;
  if (reach >= ring || order * ceil_div(reach, group) > most_terms)
    return "to round each result once, a 16-bit solve of this order needs 4 bytes of scratch for "
           "each row";
  triangle_params params;
  step_draft *s = begin_step(p, &files, t, 1, group, &params);
  ab_define(s, "ring", ring);
  s->cycles *= cycles_to_gather(1);
  return ab_end_step(p, s, &params, sizeof params);
}

const char *ab_repair_product(planner *p, const triangular_problem *t, const view *source) {
  static const kernel_files files = {"trmm_repair", {TRIANGLE_FILES, "trsm/repair.cl"}};
  enum { GROUP = 128, COLUMNS = 8, MOST_TERMS_A_COLUMN = 1 << 21 };
  const int group =
      p->setting.device->max_group_size >= GROUP && !p->setting.device->is_cpu ? GROUP : 1;
  const int64_t order = t->a.rows, rows = round_up(ceil_div(MOST_TERMS_A_COLUMN, order), group);
  // Each block of rows is an item, all of them at the same place.
  triangular_problem blocks = *t;
  blocks.batch = ceil_div(order, rows);
  triangle_params params;
  step_draft *s = begin_step(p, &files, &blocks, COLUMNS, group, &params);
  ab_define(s, "columns", COLUMNS);
  s->cycles = (double)(order * t->b.cols) * (double)order;
  const view from = is_lower(&t->a) ? *source : upside_down(*source);
  params.source = ab_input(s, "source", &from);
  params.block_rows = min64(rows, order);
  return ab_end_step(p, s, &params, sizeof params);
}

bool ab_suggest_by_columns(const planner *p, const problem *whole, int rank, int values[]) {
  (void)whole;
  values[0] = rank == 0 && !p->setting.device->is_cpu ? 64 : 1;
  return rank < 2;
}

const char *ab_plan_by_columns(planner *p, const problem *whole, const int values[]) {
  static const kernel_files trmm = {"trmm_direct", {TRIANGLE_FILES, "trsm/direct.cl"}},
                            trsm = {"trsm_direct", {TRIANGLE_FILES, "trsm/direct.cl"}};
  const triangular_problem *t = &whole->triangular;
  if (whole->kind == PROBLEM_TRSM) return add_step(p, &trsm, t, values[0], values[0]);
  // A product may be of any order, so it goes up the rows in blocks.
  const int64_t order = t->a.rows, rows = max64(ceil_div(MOST_SERIAL_TERMS, order), order >> 13);
  for (int64_t end = order; end > 0; end -= rows) {
    triangle_params params;
    step_draft *s = begin_step(p, &trmm, t, values[0], values[0], &params);
    params.order = end;
    params.block_rows = min64(rows, end);
    s->cycles = cycles_to_gather((double)(params.block_rows * t->b.cols) * (double)end);
    TRY_PLAN(ab_end_step(p, s, &params, sizeof params));
  }
  return NULL;
}

bool ab_suggest_by_rows(const planner *p, const problem *whole, int rank, int values[]) {
  const triangular_problem *t = &whole->triangular;
  const device_facts *device = p->setting.device;
  const int64_t size = type_size(arithmetic_type(t->b.type));
  // With compute units to spare, narrow groups finish sooner, and tall ones save launches.
  const bool few_columns = t->b.cols * t->batch <= 8L * device->compute_units;
  // Where groups come in several waves, smaller ones leave fewer work-items idle, and more to GEMM.
  const bool has_waves = whole->kind == PROBLEM_TRSM && size == 8 &&
                         t->b.cols * t->batch >= 48L * device->compute_units;
  values[ORDER] = (int)clamp64(next_power_of_two(t->a.rows), 32,
                               few_columns ? 256
                               : has_waves ? 64
                                           : 128) >>
                  rank;
  values[WIDTH] = few_columns || t->b.cols <= 4 ? 4 : size * 16 > device->registers ? 8 : 16;
  values[STRIP] = size == 16 ? 4 : 8;
  return values[ORDER] >= 16;
}

const char *ab_plan_by_rows(planner *p, const problem *whole, const int v[]) {
  static const kernel_files trmm = {"trmm_rows",
                                    {TRIANGLE_FILES, "trsm/rows.cl", "trsm/rows_multiply.cl"}},
                            trsm = {"trsm_rows",
                                    {TRIANGLE_FILES, "trsm/rows.cl", "trsm/rows_solve.cl"}};
  const triangular_problem *t = &whole->triangular;
  if (t->a.rows > v[ORDER]) return "the triangle has more rows than a group has items";
  if (v[WIDTH] > v[ORDER] || v[STRIP] > v[ORDER]) return "its groups are too small for its strips";
  const int64_t size = type_size(arithmetic_type(t->b.type));
  const int64_t local_bytes = whole->kind == PROBLEM_TRMM
                                  ? v[ORDER] * (v[WIDTH] * size + 16)
                                  : v[STRIP] * (2L * v[WIDTH] + v[STRIP]) * size;
  if (local_bytes > p->setting.device->local_bytes) return "its rows exceed local memory";
  return add_step(p, whole->kind == PROBLEM_TRMM ? &trmm : &trsm, t, v[WIDTH], v[ORDER]);
}

bool ab_suggest_by_panels(const planner *p, const problem *whole, int rank, int values[]) {
  const anyblas_type type = whole->triangular.b.type;
  values[ORDER] = type == ANYBLAS_C64 ? 64 : 128;
  values[LANES] = ab_native_lanes(p->setting.device, type);
  values[VECTORS] = p->setting.device->vector_bytes >= 64 && !is_complex(type) ? 4 : 2;
  return rank == 0;
}

const char *ab_plan_by_panels(planner *p, const problem *whole, const int v[]) {
  static const kernel_files
      trmm = {"trmm_cpu", {TRIANGLE_FILES, "lib/lanes.cl", "lib/transpose_avx.cl", "trsm/cpu.cl"}},
      trsm = {"trsm_cpu", {TRIANGLE_FILES, "lib/lanes.cl", "lib/transpose_avx.cl", "trsm/cpu.cl"}};
  const triangular_problem *t = &whole->triangular;
  if (t->a.rows > v[ORDER]) return "the triangle has more rows than a panel";
  // Each group copies the triangle, so there are only as many as there are cores.
  const int64_t grain = v[VECTORS] * v[LANES] / (is_complex(t->b.type) ? 2 : 1);
  const int64_t groups = ceil_div(p->setting.device->compute_units, t->batch);
  return add_step(p, whole->kind == PROBLEM_TRMM ? &trmm : &trsm, t,
                  round_up(ceil_div(t->b.cols, groups), grain), 1);
}
