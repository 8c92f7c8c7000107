// LU with partial pivoting.
#include "plan/lapack/pipeline.h"

typedef struct range {
  int64_t begin, end;
} range;

// Gives the problem's other columns the row exchanges that those of `done` have had.
static const char *exchange_rows(planner *p, const lapack_problem *f, range done) {
  const int64_t count = done.end - done.begin;
  return ab_plan(
      p, ab_laswp_problem(&(lapack_problem){ab_trailing(f->a, 0, f->first),
                                            .pivots = ab_rows(f->pivots, done.begin, count),
                                            .batch = f->batch, .first = done.begin,
                                            .skip_from = done.begin - f->first, .skipped = count}));
}

// Eliminates the columns `done` from those after them, up to `end`.
static const char *update(planner *p, const lapack_problem *f, range done, int64_t end) {
  const int64_t count = done.end - done.begin, below = f->a.rows - done.end, cols = end - done.end;
  const view l11 = ab_lower_part(ab_diagonal_block(f->a, done.begin, count), DIAGONAL_UNIT);
  const view l21 = ab_slice(f->a, done.end, done.begin, below, count);
  const view u12 = ab_slice(f->a, done.begin, done.end, count, cols);
  const view a22 = ab_slice(f->a, done.end, done.end, below, cols);
  TRY_PLAN(ab_plan(p, ab_trsm_problem(ONE, l11, u12, f->batch)));
  return ab_plan(p, ab_gemm_problem(MINUS_ONE, l21, u12, ONE, a22, f->batch));
}

// Factors `cols`, and exchanges rows in all the problem's columns.
static const char *factor(planner *p, const factorization *f, range cols) {
  while (cols.end - cols.begin > f->values[WIDTH]) {
    const range left = {cols.begin, cols.begin + ab_first_part(f->values, cols.end - cols.begin)};
    TRY_PLAN(factor(p, f, left));
    TRY_PLAN(update(p, f->of, left, cols.end));
    cols.begin = left.end;
  }
  TRY_PLAN(f->factor_panel(p, f, cols.begin, cols.end - cols.begin));
  return exchange_rows(p, f->of, cols);
}

static const char *factor_all(planner *p, const factorization *f) {
  const view *a = &f->of->a;
  const range square = {f->of->first, min64(a->rows, a->cols)};
  // One panel may be wider than it is high.
  if (a->cols - square.begin <= f->values[WIDTH])
    return f->factor_panel(p, f, square.begin, a->cols - square.begin);
  TRY_PLAN(factor(p, f, square));
  return update(p, f->of, square, a->cols);
}

static view panel_at(const factorization *f, int64_t first, int64_t count) {
  return ab_columns(ab_trailing(f->of->a, first, first), 0, count);
}

// ---- Block by block. Each is a problem of its own, so the solver changes as they get shorter, and
// the other columns get a block's exchanges all at once.

static int64_t block_for(const planner *p, const lapack_problem *f) {
  enum { MOST_ORDER_IN_SMALL_BLOCKS = 6000 };
  if (p->setting.device->is_cpu) return 256;
  // In a matrix by columns, a few exchanges cost as much memory traffic as very many.
  if (min64(f->a.rows, f->a.cols) - f->first > MOST_ORDER_IN_SMALL_BLOCKS) return 2048;
  return ab_pipeline_width(p, f) ? ab_pipeline_width(p, f) : 512;
}

static bool suits_blocked(const planner *p, const problem *whole) {
  return whole->lapack.a.cols - whole->lapack.first > block_for(p, &whole->lapack);
}

static bool suggest_blocked(const planner *p, const problem *whole, int rank, int values[]) {
  values[0] = (int)block_for(p, &whole->lapack);
  return rank == 0;
}

static const char *plan_blocked(planner *p, const problem *whole, const int values[]) {
  const lapack_problem *f = &whole->lapack;
  const int64_t order = min64(f->a.rows, f->a.cols);
  if (f->a.cols <= min64(f->first + values[0], order)) return "the matrix has only one block";
  for (int64_t first = f->first; first < order; first += values[0]) {
    const range cols = {first, min64(first + values[0], order)};
    problem block = *whole;
    block.lapack.a = ab_columns(f->a, 0, cols.end);
    block.lapack.first = first;
    TRY_PLAN(ab_plan(p, block));
    TRY_PLAN(exchange_rows(p, f, cols));
    TRY_PLAN(update(p, f, cols, f->a.cols));
  }
  return NULL;
}

static const solver blocked = {
    "getrf_blocked", {BLOCK_PARAMETER}, suits_blocked, suggest_blocked, .plan = plan_blocked};

// ---- Where groups can wait for each other: kernels/lapack/getrf_pipeline.cl

#define PIPELINE_FILES(team)                                                                       \
  {                                                                                                \
    "getrf_pipeline", {                                                                            \
      PANEL_FILES, "lapack/candidate.cl", team, "lapack/pipeline.cl", "lapack/getrf_pipeline.cl"   \
    }                                                                                              \
  }

static const char *plan_pipeline(planner *p, const problem *whole, const int v[]) {
  static const kernel_files portable = PIPELINE_FILES("lapack/team.cl"),
                            nvidia = PIPELINE_FILES("atoms/nvidia_team.cl");
  const lapack_problem *f = &whole->lapack;
  const int64_t count = f->a.cols - f->first;
  const bool has_warps = v[PIPELINE_GROUP] > 32 && ab_has_warp_instructions(p, v[PIPELINE_GROUP]);
  TRY_PLAN(ab_plan_pipeline(p, f, has_warps ? &nvidia : &portable, v));
  return ab_plan(
      p, ab_laswp_problem(&(lapack_problem){ab_columns(f->a, f->first, count - 1),
                                            .pivots = ab_rows(f->pivots, f->first, count),
                                            .batch = 1, .first = f->first, .is_staircase = true}));
}

static const solver pipeline = {"getrf_pipeline", PIPELINE_PARAMETERS, ab_suits_pipeline,
                                ab_suggest_pipeline, .plan = plan_pipeline};

// ---- On a GPU: kernels/lapack/getrf_registers.cl

#define REGISTER_FILES(team)                                                                       \
  {                                                                                                \
    "getrf_registers", {                                                                           \
      PANEL_FILES, "lapack/candidate.cl", team, "lapack/board.cl", "lapack/strips.cl",             \
          "lapack/getrf_registers.cl"                                                              \
    }                                                                                              \
  }

static const char *panel_in_registers(planner *p, const factorization *f, int64_t first,
                                      int64_t count) {
  static const kernel_files portable = REGISTER_FILES("lapack/team.cl"),
                            nvidia = REGISTER_FILES("atoms/nvidia_team.cl");
  const int *v = f->values;
  const view a = panel_at(f, first, count);
  const int64_t teams_an_item = ceil_div(a.rows, v[TEAM]);
  step_draft *s =
      ab_begin_lapack_step(p, ab_has_warp_instructions(p, v[GROUP]) ? &nvidia : &portable, &a,
                           ceil_div(teams_an_item * f->of->batch, v[GROUP] / v[TEAM]), v[GROUP]);
  s->fills_registers = true;
  ab_define(s, "width", v[WIDTH]);
  panel_params params = ab_panel_params(s, f->of, &a, first);
  ab_share_panel(p, s, f, teams_an_item, &params);
  return ab_end_step(p, s, &params, sizeof params);
}

static bool suggest_registers(const planner *p, const problem *whole, int rank, int values[]) {
  const lapack_problem *f = &whole->lapack;
  values[PARTS] = 8;
  if (ab_suggest_small_team(p, f, values) && rank == 0) return true;
  // Larger groups have fewer registers for each row.
  values[GROUP] = values[TEAM] = 256 << rank;
  values[WIDTH] =
      (int)min64(values[WIDTH], (ab_panel_registers(p) * 4 >> rank) / type_size(f->a.type));
  values[WIDTH] = values[WIDTH] / values[STRIP] * values[STRIP];
  return rank < 3 && values[WIDTH] > 0;
}

static const char *plan_registers(planner *p, const problem *whole, const int v[]) {
  factorization f = {&whole->lapack, v, .factor_panel = panel_in_registers};
  const view *a = &f.of->a;
  const int64_t groups = ceil_div(a->rows - f.of->first, v[TEAM]);
  TRY_PLAN(ab_check_rows_fit(p, a, 1, v));
  const int64_t row_words = v[WIDTH] * type_size(a->type) / 4;
  if (groups > 1 && (v[TEAM] != v[GROUP] || v[GROUP] < max64(max64(groups, 64), row_words) ||
                     row_words > BOARD_ROW_WORDS))
    return "its work-groups are too small to pass rows to each other";
  TRY_PLAN(ab_take_board(p, &f, groups));
  return factor_all(p, &f);
}

static const solver registers = {
    "getrf_registers", {ROW_PARAMETERS}, is_on_gpu, suggest_registers, .plan = plan_registers};

// ---- Anywhere: kernels/lapack/getrf_streamed.cl

static const char *panel_streamed(planner *p, const factorization *f, int64_t first,
                                  int64_t count) {
  static const kernel_files files = {"getrf_streamed",
                                     {PANEL_FILES, "lapack/candidate.cl", "lapack/team.cl",
                                      "lapack/stream.cl", "lapack/getrf_streamed.cl"}};
  const view a = panel_at(f, first, count);
  step_draft *s = ab_begin_lapack_step(p, &files, &a, f->of->batch, f->values[GROUP]);
  ab_define(s, "team", f->values[GROUP]);
  const panel_params params = ab_panel_params(s, f->of, &a, first);
  return ab_end_step(p, s, &params, sizeof params);
}

static const char *plan_streamed(planner *p, const problem *whole, const int v[]) {
  TRY_PLAN(ab_check_streamed_group(p, v[GROUP]));
  return factor_all(p, &(factorization){&whole->lapack, v, .factor_panel = panel_streamed});
}

static const solver streamed = {
    "getrf_streamed", {STREAMED_PARAMETERS}, .suggest = ab_suggest_streamed, .plan = plan_streamed};

const family ab_getrf_family = {"getrf", {&blocked, &pipeline, &registers, &streamed}};
