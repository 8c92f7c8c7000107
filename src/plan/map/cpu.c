// The walks of one work-item a group: kernels/map/lines.cl and squares.cl.
#include "plan/copy.h"
#include "plan/map/launch.h"

enum { LANES };

// ---- Lines

enum { DEPTH = LANES + 1, STRETCH };

static bool suggest_lines(const planner *p, const problem *whole, int rank, int values[]) {
  const map_problem m = ab_simplest_map(p, &whole->map);
  const bool tuned = rank == 0 && p->setting.device->is_cpu;
  values[LANES] = tuned ? ab_native_lanes(p->setting.device, ab_map_arithmetic(&m)) : 2;
  values[DEPTH] = tuned ? 2 : 1;
  values[STRETCH] = p->setting.device->is_cpu ? 1 << 16 : 64;
  return rank < 2;
}

// A strided vector would keep every column from vector instructions, so it is copied if there is
// room. Short of this many elements, the launch costs more than it saves.
enum { LEAST_ELEMENTS_TO_GATHER = 1 << 14 };
static const char *gather_factors(planner *p, map_problem *m) {
  const view *y = &m->operands[0];
  if (!p->setting.device->is_cpu || !ab_is_rank_update(m) || y->row_stride != 1 || y->cols < 4 ||
      y->rows * y->cols < LEAST_ELEMENTS_TO_GATHER)
    return NULL;
  for (view *v = m->operands + 1; v < m->operands + ab_map_operand_count(m->operation); v += 2) {
    if (v->row_stride == 1 || ab_copy_bytes(v, COLUMN_ORDER, v->rows, 1, 1) > ab_scratch_left(p))
      continue;
    const bool was_conjugated = v->conjugated;
    v->cols = 1;
    TRY_PLAN(ab_plan_copy(p, v, v->type, COLUMN_ORDER, 1));
    v->cols = y->cols;
    v->col_stride = 0;
    // A rank-2 update has each vector twice, and binds its buffer once.
    if (m->operation == MAP_RANK_2) {
      view *twin = m->operands + ab_map_operand_count(m->operation) - (v - m->operands);
      const bool conjugated = twin->conjugated != was_conjugated;
      *twin = ab_transposed(*v);
      twin->conjugated = conjugated;
    }
  }
  return NULL;
}

static const char *plan_lines(planner *p, const problem *whole, const int v[]) {
  static const kernel_files files = {"map", {MAP_FILES, "map/lines.cl", "map/entry.cl"}};
  map_problem m = ab_simplest_map(p, &whole->map);
  TRY_PLAN(gather_factors(p, &m));
  const view *y = &m.operands[0];
  const bool sequential = ab_map_is_sequential(&m);
  // A 16-bit element that is updated again and again stays in a register, through a single launch.
  const bool holds_outputs = sequential && is_16_bit(y->type);
  const int64_t height = min64(y->rows, holds_outputs ? y->rows
                                        : sequential  ? MOST_SERIAL_TERMS
                                                      : v[STRETCH]);
  map_params params;
  step_draft *s = ab_begin_map(p, &files, &m, height, ceil_div(v[STRETCH], height), 1, &params);
  if (holds_outputs) ab_define(s, "holds_outputs", 1);
  s->in_order = sequential && height < y->rows;
  s->cycles *= cycles_to_gather(1);
  params.is_contiguous = ab_map_is_contiguous(p, &m, 1);
  return ab_end_step(p, s, &params, sizeof params);
}

const solver ab_map_lines = {.name = "map_lines",
                             .parameters = {{"lanes", 2, 16, POWER_OF_TWO},
                                            {"depth", 1, 8, 0},
                                            {"stretch", 1, 1 << 24, RUN_TIME}},
                             .suggest = suggest_lines,
                             .plan = plan_lines};

// ---- Squares

enum { PATCH_ROWS = LANES + 1, PATCH_COLS };

static bool can_transpose_squares(const map_problem *m) {
  const view *y = &m->operands[0], *x = &m->operands[1];
  return (m->operation == MAP_AXPBY || m->operation == MAP_COPY) && ab_map_has_vector_types(m) &&
         y->row_stride == 1 && !y->packing && (x->row_stride == 1 || x->col_stride == 1);
}

static bool suits_squares(const planner *p, const problem *whole) {
  const view *y = &whole->map.operands[0];
  if (!p->setting.device->is_cpu || min64(y->rows, y->cols) < 16) return false;
  const map_problem m = ab_simplest_map(p, &whole->map);
  return ab_map_input_is_awkward(&m);
}

static bool suggest_squares(const planner *p, const problem *whole, int rank, int values[]) {
  const map_problem m = ab_simplest_map(p, &whole->map);
  values[LANES] = ab_native_lanes(p->setting.device, ab_map_arithmetic(&m));
  values[PATCH_ROWS] = values[PATCH_COLS] = 128;
  return rank == 0;
}

static const char *plan_squares(planner *p, const problem *whole, const int v[]) {
  static const kernel_files files = {
      "map", {MAP_FILES, "lib/transpose_avx.cl", "map/squares.cl", "map/entry.cl"}};
  const map_problem m = ab_simplest_map(p, &whole->map);
  if (!can_transpose_squares(&m)) return "it only copies and adds matrices with contiguous lines";
  map_params params;
  step_draft *s = ab_begin_map(p, &files, &m, v[PATCH_ROWS], v[PATCH_COLS], 1, &params);
  ab_define(s, "depth", v[LANES] / (is_complex(ab_map_arithmetic(&m)) ? 2 : 1));
  return ab_end_step(p, s, &params, sizeof params);
}

const solver ab_map_squares = {.name = "map_squares",
                               .parameters = {{"lanes", 2, 16, POWER_OF_TWO},
                                              {"patch_rows", 16, 4096, POWER_OF_TWO | RUN_TIME},
                                              {"patch_cols", 16, 4096, POWER_OF_TWO | RUN_TIME}},
                               .suits = suits_squares,
                               .suggest = suggest_squares,
                               .plan = plan_squares};
