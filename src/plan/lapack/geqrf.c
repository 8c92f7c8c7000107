// QR by Householder's reflectors.
#include "plan/lapack/pipeline.h"

// Applies the reflectors from `begin` to `cut` to the columns after them, up to `end`.
static const char *update(planner *p, const lapack_problem *f, int64_t begin, int64_t cut,
                          int64_t end) {
  const int64_t rows = f->a.rows - begin;
  return ab_plan(p, ab_ormqr_problem(ab_slice(f->a, begin, begin, rows, cut - begin),
                                     ab_rows(f->tau, begin, cut - begin), true,
                                     ab_slice(f->a, begin, cut, rows, end - cut)));
}

static const char *factor(planner *p, const factorization *f, int64_t begin, int64_t end) {
  while (end - begin > f->values[WIDTH]) {
    const int64_t cut = begin + ab_first_part(f->values, end - begin);
    TRY_PLAN(factor(p, f, begin, cut));
    TRY_PLAN(update(p, f->of, begin, cut, end));
    begin = cut;
  }
  return f->factor_panel(p, f, begin, end - begin);
}

static const char *factor_all(planner *p, const factorization *f) {
  TRY_PLAN(factor(p, f, 0, f->of->tau.rows));
  return update(p, f->of, 0, f->of->tau.rows, f->of->a.cols);
}

// ---- Block by block. Each is a problem of its own, so the solver changes as they get shorter.

static int64_t block_for(const planner *p) { return p->setting.device->is_cpu ? 128 : 256; }

static bool suits_blocked(const planner *p, const problem *whole) {
  return whole->lapack.a.cols > block_for(p);
}

static bool suggest_blocked(const planner *p, const problem *whole, int rank, int values[]) {
  (void)whole;
  values[0] = (int)block_for(p);
  return rank == 0;
}

static const char *plan_blocked(planner *p, const problem *whole, const int values[]) {
  const lapack_problem *f = &whole->lapack;
  if (f->a.cols <= min64(values[0], f->a.rows)) return "the matrix has only one block";
  for (int64_t first = 0; first < f->tau.rows; first += values[0]) {
    const int64_t count = min64(values[0], f->tau.rows - first);
    TRY_PLAN(ab_plan(p, ab_geqrf_problem(ab_columns(ab_trailing(f->a, first, first), 0, count),
                                         ab_rows(f->tau, first, count))));
    TRY_PLAN(update(p, f, first, first + count, f->a.cols));
  }
  return NULL;
}

static const solver blocked = {
    "geqrf_blocked", {BLOCK_PARAMETER}, suits_blocked, suggest_blocked, .plan = plan_blocked};

// ---- Where groups can wait for each other: kernels/lapack/geqrf_pipeline.cl

static const char *plan_pipeline(planner *p, const problem *whole, const int values[]) {
  static const kernel_files files = {
      "geqrf_pipeline",
      {PANEL_FILES, "lapack/householder.cl", "lapack/pipeline.cl", "lapack/geqrf_pipeline.cl"}};
  return ab_plan_pipeline(p, &whole->lapack, &files, values);
}

static const solver pipeline = {"geqrf_pipeline", PIPELINE_PARAMETERS, ab_suits_pipeline,
                                ab_suggest_pipeline, .plan = plan_pipeline};

// ---- On a GPU: kernels/lapack/geqrf_registers.cl

enum { ITEM_ROWS = GROUP + 1 };

static int64_t groups_for(int64_t rows, const int v[]) {
  return ceil_div(max64(rows - v[WIDTH], 1), (int64_t)v[GROUP] / v[WIDTH] * v[ITEM_ROWS]);
}

static int64_t local_bytes(anyblas_type type, const int v[]) {
  const int64_t vectors = (int64_t)v[GROUP] / v[WIDTH] * (v[ITEM_ROWS] + longest_packet(type));
  return (vectors + (v[WIDTH] + 6L) * v[WIDTH] + 2L * v[GROUP]) * type_size(type);
}

static const char *panel_in_registers(planner *p, const factorization *f, int64_t first,
                                      int64_t count) {
  static const kernel_files files = {
      "geqrf_registers",
      {PANEL_FILES, "lapack/board.cl", "lapack/householder.cl", "lapack/geqrf_registers.cl"}};
  const view a = ab_columns(ab_trailing(f->of->a, first, first), 0, count);
  const int64_t groups = groups_for(a.rows, f->values);
  step_draft *s = ab_begin_lapack_step(p, &files, &a, groups, f->values[GROUP]);
  s->fills_registers = true;
  ab_define(s, "width", f->values[WIDTH]);
  panel_params params = ab_panel_params(s, f->of, &a, first);
  ab_share_panel(p, s, f, groups, &params);
  return ab_end_step(p, s, &params, sizeof params);
}

// The taller the panel, the narrower it must be to fit.
static bool suggest_registers(const planner *p, const problem *whole, int rank, int values[]) {
  const view *a = &whole->lapack.a;
  if (rank >= 3) return false;
  values[PARTS] = 2;
  values[GROUP] = 256 >> rank;
  const int64_t most_rows = min64(ab_panel_registers(p) * 4 / type_size(a->type), 64);
  values[ITEM_ROWS] = (int)min64(most_rows, 32);
  values[WIDTH] = (int)clamp64(next_power_of_two(min64(a->rows, a->cols)), 4, 32);
  if (groups_for(a->rows, values) > ab_most_relaying_groups(p) / 2)
    values[ITEM_ROWS] = (int)most_rows;
  while (values[WIDTH] > 4 && (groups_for(a->rows, values) > ab_most_relaying_groups(p) ||
                               local_bytes(a->type, values) > p->setting.device->local_bytes))
    values[WIDTH] /= 2;
  return true;
}

static const char *plan_registers(planner *p, const problem *whole, const int v[]) {
  factorization f = {&whole->lapack, v, .factor_panel = panel_in_registers};
  const view *a = &f.of->a;
  if (!is_power_of_two(v[WIDTH]) || v[WIDTH] > min64(v[GROUP], 64))
    return "its width must be a power of two, up to 64 and to its work-group's size";
  if (local_bytes(a->type, v) > p->setting.device->local_bytes)
    return "its panel exceeds local memory";
  TRY_PLAN(ab_take_board(p, &f, groups_for(a->rows, v)));
  return factor_all(p, &f);
}

static const solver registers = {"geqrf_registers",
                                 {RECURSION_PARAMETERS(2), {"item_rows", 4, 128, POWER_OF_TWO}},
                                 is_on_gpu,
                                 suggest_registers,
                                 .plan = plan_registers};

// ---- Anywhere: kernels/lapack/geqrf_streamed.cl

static const char *panel_streamed(planner *p, const factorization *f, int64_t first,
                                  int64_t count) {
  static const kernel_files files = {"geqrf_streamed",
                                     {PANEL_FILES, "lapack/stream.cl", "lapack/householder.cl",
                                      "lapack/reflect.cl", "lapack/geqrf_streamed.cl"}};
  const view a = ab_columns(ab_trailing(f->of->a, first, first), 0, count);
  step_draft *s = ab_begin_lapack_step(p, &files, &a, 1, f->values[GROUP]);
  const panel_params params = ab_panel_params(s, f->of, &a, first);
  return ab_end_step(p, s, &params, sizeof params);
}

static bool suggest_streamed(const planner *p, const problem *whole, int rank, int values[]) {
  const bool exists = ab_suggest_streamed(p, whole, rank, values);
  values[WIDTH] = (int)ceil_div(values[WIDTH], 2);
  return exists;
}

static const char *plan_streamed(planner *p, const problem *whole, const int v[]) {
  TRY_PLAN(ab_check_streamed_group(p, v[GROUP]));
  return factor_all(p, &(factorization){&whole->lapack, v, .factor_panel = panel_streamed});
}

static const solver streamed = {
    "geqrf_streamed", {STREAMED_PARAMETERS}, .suggest = suggest_streamed, .plan = plan_streamed};

const family ab_geqrf_family = {"geqrf", {&blocked, &pipeline, &registers, &streamed}};
