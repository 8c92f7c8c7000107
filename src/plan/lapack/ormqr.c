// Applying Q.
#include "plan/copy.h"
#include "plan/lapack/panel.h"

// The nth run of `width` reflectors, in the order in which they apply, and the rows that it
// changes.
static lapack_problem nth_run(const lapack_problem *f, int64_t n, int64_t width) {
  const int64_t count = f->tau.rows;
  const int64_t first = (f->is_reversed ? n : ceil_div(count, width) - 1 - n) * width;
  lapack_problem run = *f;
  run.tau = ab_rows(f->tau, first, min64(width, count - first));
  run.a = ab_columns(ab_trailing(f->a, first, first), 0, run.tau.rows);
  run.b = ab_trailing(f->b, first, 0);
  return run;
}

// ---- By GEMM
//
// Applied in turn, the reflectors take V Z off C, where row i of Z is tau[i] times the product of
// v[i] with what the earlier ones have left. So with D = diag(tau), (I + D T) Z = D V^H C, where T
// is the strict triangle of V^H V.

// V is a plain copy of its top rows, and the others where they lie.
typedef struct vectors {
  view top, rest;
} vectors;

// product = V^H (top, rest)
static const char *project(planner *p, const vectors *v, view top, view rest, view product) {
  TRY_PLAN(ab_plan(p, ab_gemm_problem(ONE, ab_adjoint(v->top), top, ZERO, product, 1)));
  return ab_plan(p, ab_gemm_problem(ONE, ab_adjoint(v->rest), rest, ONE, product, 1));
}

static const char *scale_rows(planner *p, view factors, view a) {
  factors.cols = a.cols;
  factors.col_stride = 0;
  return ab_plan(p, ab_had_problem(ONE, factors, a, ZERO, a));
}

static const char *apply_block(planner *p, const lapack_problem *f) {
  enum { MOST_COPIED_ROWS = 1 << 15 };
  const anyblas_type type = f->a.type;
  const int64_t count = f->tau.rows, rows = f->a.rows;
  const bool copies_all =
      rows <= MOST_COPIED_ROWS && ab_scratch_needed(type, rows, count, 1) <= ab_scratch_left(p) / 2;
  const int64_t top = copies_all ? rows : count;
  vectors v = {ab_lower_part(ab_rows(f->a, 0, top), DIAGONAL_UNIT), ab_trailing(f->a, top, 0)};
  TRY_PLAN(ab_plan_plain_copy(p, &v.top));

  int64_t width = f->b.cols;
  while (width > 1 && ab_scratch_needed(type, count, count + width, 1) > ab_scratch_left(p) / 2)
    width = ceil_div(width, 2);
  view both; // D V^H V, and then Z
  TRY_PLAN(ab_take_scratch(p, type, count, count + width, 1, &both));
  const view gram = ab_columns(both, 0, count);
  const view tau = f->is_reversed ? ab_conjugated(f->tau) : f->tau;
  const view t = (f->is_reversed ? ab_lower_part : ab_upper_part)(gram, DIAGONAL_UNIT);
  TRY_PLAN(project(p, &v, v.top, v.rest, gram));
  for (int64_t col = 0; col < f->b.cols; col += width) {
    const view c = ab_columns(f->b, col, min64(width, f->b.cols - col));
    const view c_top = ab_rows(c, 0, top), c_rest = ab_trailing(c, top, 0);
    const view z = ab_columns(both, count, c.cols);
    TRY_PLAN(project(p, &v, c_top, c_rest, z));
    TRY_PLAN(scale_rows(p, tau, col == 0 ? ab_columns(both, 0, count + c.cols) : z));
    TRY_PLAN(ab_plan(p, ab_trsm_problem(ONE, t, z, 1)));
    TRY_PLAN(ab_plan(p, ab_gemm_problem(MINUS_ONE, v.top, z, ONE, c_top, 1)));
    TRY_PLAN(ab_plan(p, ab_gemm_problem(MINUS_ONE, v.rest, z, ONE, c_rest, 1)));
  }
  return NULL;
}

static bool suggest_blocked(const planner *p, const problem *whole, int rank, int values[]) {
  (void)whole;
  values[0] = (p->setting.device->is_cpu ? 128 : 512) >> 2 * rank;
  return values[0] >= 8;
}

static const char *plan_blocked(planner *p, const problem *whole, const int values[]) {
  const int64_t kept = p->scratch_in_use;
  // A large QR takes many steps, the more so with little scratch.
  ab_allow_steps_for(p, whole->lapack.b.rows * whole->lapack.b.cols);
  for (int64_t n = 0; n * values[0] < whole->lapack.tau.rows; n++) {
    const lapack_problem run = nth_run(&whole->lapack, n, values[0]);
    TRY_PLAN(apply_block(p, &run));
    p->scratch_in_use = kept;
  }
  return NULL;
}

static const solver blocked = {"ormqr_blocked",
                               {{"block", 1, 1024, RUN_TIME}},
                               .suggest = suggest_blocked,
                               .plan = plan_blocked};

// ---- With no scratch: kernels/lapack/ormqr_streamed.cl

enum { STREAMED_GROUP, STREAMED_CHUNK };

static bool suggest_streamed(const planner *p, const problem *whole, int rank, int values[]) {
  int panel[MAX_PARAMETERS];
  const bool exists = ab_suggest_streamed(p, whole, rank + !p->setting.device->is_cpu, panel);
  values[STREAMED_GROUP] = panel[GROUP];
  values[STREAMED_CHUNK] = panel[CHUNK];
  return exists;
}

static const char *plan_streamed(planner *p, const problem *whole, const int values[]) {
  static const kernel_files files = {
      "ormqr_streamed",
      {PANEL_FILES, "lapack/stream.cl", "lapack/reflect.cl", "lapack/ormqr_streamed.cl"}};
  const lapack_problem *f = &whole->lapack;
  const int group = values[STREAMED_GROUP];
  TRY_PLAN(ab_check_streamed_group(p, group));
  const int64_t width = ceil_div(MOST_SERIAL_TERMS, f->a.rows / group + 64);
  for (int64_t n = 0; n * width < f->tau.rows; n++) {
    const lapack_problem run = nth_run(f, n, width);
    // Both must lie by columns for the kernel to count on it.
    step_draft *s =
        ab_begin_lapack_step(p, &files, run.a.row_stride == 1 ? &run.b : &run.a, run.b.cols, group);
    ab_define_parameters(s);
    s->cycles =
        cycles_to_stream(f->a.type, 4.0 * (double)(run.a.rows * run.a.cols) * (double)run.b.cols);
    const reflect_params params = {ab_input(s, "a", &run.a),
                                   ab_input(s, "tau", &run.tau),
                                   ab_output(s, "c", &run.b),
                                   run.a.rows,
                                   run.tau.rows,
                                   f->is_reversed};
    TRY_PLAN(ab_end_step(p, s, &params, sizeof params));
  }
  return NULL;
}

static const solver streamed = {
    "ormqr_streamed",
    {{"group", 1, 1024, POWER_OF_TWO | RUN_TIME}, {"chunk", 1, 64, POWER_OF_TWO}},
    .suggest = suggest_streamed,
    .plan = plan_streamed};

const family ab_ormqr_family = {"ormqr", {&blocked, &streamed}};
