#include "plan/level3/triangle.h"

static triangular_problem diagonal_block(const triangular_problem *t, int64_t at, int64_t order) {
  triangular_problem block = *t;
  block.a = ab_slice(t->a, at, at, order, order);
  // A block of one element has lost its structure.
  block.a.below = t->a.below;
  block.a.above = t->a.above;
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

const char *ab_launch_on_triangle(planner *p, const kernel_files *files,
                                  const triangular_problem *t, int64_t width, int group_size) {
  // An upper triangle, read from its far corner, is a lower one.
  view a = t->a, b = t->b;
  if (!is_lower(&a)) {
    a = ab_transposed(upside_down(ab_transposed(upside_down(a))));
    b = upside_down(b);
  }
  const int64_t groups_an_item = ceil_div(b.cols, width);
  step *s = ab_begin_step(p, files, groups_an_item * t->batch, group_size);
  ab_define_parameters(s);
  ab_define(s, "number_type", arithmetic_type(b.type));
  ab_define(s, "storage_type", b.type);
  ab_pass_input(s, &a);
  ab_pass_output(s, &b);
  ab_pass_number(s, t->alpha, b.type);
  ab_pass_long8(s, (int64_t[8]){b.rows, b.cols, groups_an_item, width});
  return ab_end_step(p, s);
}

bool ab_suggest_by_columns(const planner *p, const problem *whole, int rank, int values[]) {
  (void)whole;
  values[0] = rank == 0 && !p->setting.device->is_cpu ? 64 : 1;
  return rank < 2;
}

const char *ab_plan_by_columns(planner *p, const problem *whole, const int values[]) {
  static const kernel_files trmm = {"trmm_direct", {TRIANGLE_FILES, "trsm/direct.cl"}},
                            trsm = {"trsm_direct", {TRIANGLE_FILES, "trsm/direct.cl"}};
  return ab_launch_on_triangle(p, whole->kind == PROBLEM_TRMM ? &trmm : &trsm, &whole->triangular,
                               values[0], values[0]);
}

bool ab_suggest_by_rows(const planner *p, const problem *whole, int rank, int values[]) {
  const triangular_problem *t = &whole->triangular;
  const device_facts *device = p->setting.device;
  const int64_t size = type_size(arithmetic_type(t->b.type));
  // With compute units to spare, narrow groups finish sooner, and tall ones save launches.
  const bool few_columns = t->b.cols * t->batch <= 8L * device->compute_units;
  values[ORDER] = (int)clamp64(next_power_of_two(t->a.rows), 32, few_columns ? 256 : 128) >> rank;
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
  return ab_launch_on_triangle(p, whole->kind == PROBLEM_TRMM ? &trmm : &trsm, t, v[WIDTH],
                               v[ORDER]);
}

bool ab_suggest_by_panels(const planner *p, const problem *whole, int rank, int values[]) {
  const anyblas_type type = whole->triangular.b.type;
  values[ORDER] = type == ANYBLAS_C64 ? 64 : 128;
  values[LANES] = ab_native_lanes(p->setting.device, type);
  values[VECTORS] = p->setting.device->vector_bytes >= 64 && !is_complex(type) ? 4 : 2;
  return rank == 0;
}

const char *ab_plan_by_panels(planner *p, const problem *whole, const int v[]) {
  static const kernel_files trmm = {"trmm_cpu", {TRIANGLE_FILES, "lib/lanes.cl", "trsm/cpu.cl"}},
                            trsm = {"trsm_cpu", {TRIANGLE_FILES, "lib/lanes.cl", "trsm/cpu.cl"}};
  const triangular_problem *t = &whole->triangular;
  if (t->a.rows > v[ORDER]) return "the triangle has more rows than a panel";
  // Each group copies the triangle, so there are only as many as there are cores.
  const int64_t grain = v[VECTORS] * v[LANES] / (is_complex(t->b.type) ? 2 : 1);
  const int64_t groups = ceil_div(p->setting.device->compute_units, t->batch);
  return ab_launch_on_triangle(p, whole->kind == PROBLEM_TRMM ? &trmm : &trsm, t,
                               round_up(ceil_div(t->b.cols, groups), grain), 1);
}
