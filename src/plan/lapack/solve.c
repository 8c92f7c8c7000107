// Linear systems and least squares.
#include "plan/copy.h"
#include "plan/lapack/drivers.h"

static const char *substitute(planner *p, const lapack_problem *f, view triangle) {
  return ab_plan(p, ab_trsm_problem(ONE, triangle, f->b, f->batch));
}

const char *ab_plan_getrs(planner *p, const lapack_problem *f) {
  const view l = ab_lower_part(f->a, DIAGONAL_UNIT), u = ab_upper_part(f->a, DIAGONAL_STORED);
  const lapack_problem exchanges = {f->b, .pivots = f->pivots, .batch = f->batch,
                                    .is_reversed = f->is_reversed};
  if (f->is_reversed) {
    TRY_PLAN(substitute(p, f, ab_transposed(u)));
    TRY_PLAN(substitute(p, f, ab_transposed(l)));
    return ab_plan(p, ab_laswp_problem(&exchanges));
  }
  TRY_PLAN(ab_plan(p, ab_laswp_problem(&exchanges)));
  TRY_PLAN(substitute(p, f, l));
  return substitute(p, f, u);
}

const char *ab_plan_potrs(planner *p, const lapack_problem *f) {
  const view l = ab_lower_part(f->is_reversed ? ab_conjugated(f->a) : f->a, DIAGONAL_STORED);
  TRY_PLAN(substitute(p, f, l));
  return substitute(p, f, ab_adjoint(l));
}

static const char *solve_on_success(planner *p, const lapack_problem *f, const outcome *o,
                                    driver_plan *solve) {
  const int64_t kept = p->scratch_in_use;
  const int64_t width = ab_affordable_columns(p, f->b.type, f->b.rows, f->b.cols);
  lapack_problem part = *f;
  for (int64_t col = 0; col < f->b.cols; col += width) {
    const view b = part.b = ab_columns(f->b, col, min64(width, f->b.cols - col));
    TRY_PLAN(ab_plan_plain_copy(p, &part.b));
    TRY_PLAN(solve(p, &part));
    TRY_PLAN(ab_keep_on_success(p, o, part.b, b));
    p->scratch_in_use = kept;
  }
  return NULL;
}

static const char *after_factoring(planner *p, const lapack_problem *f, driver_plan *solve) {
  if (is_empty(&f->b)) return NULL;
  outcome o;
  TRY_PLAN(ab_take_outcome(p, f, &o));
  TRY_PLAN(ab_find_outcome(p, &o, NULL));
  return solve_on_success(p, f, &o, solve);
}

const char *ab_plan_gesv(planner *p, const lapack_problem *f) {
  TRY_PLAN(ab_plan(p, ab_getrf_problem(f->a, f->pivots, f->info, 1)));
  return after_factoring(p, f, ab_plan_getrs);
}

const char *ab_plan_posv(planner *p, const lapack_problem *f) {
  TRY_PLAN(ab_plan(p, ab_potrf_problem(f->a, f->info, 1)));
  return after_factoring(p, f, ab_plan_potrs);
}

// ---- gels: A is tall, and the system's matrix is A or its adjoint

static const char *solve_by_qr(planner *p, const lapack_problem *f) {
  const int64_t order = f->a.cols;
  const view r = ab_upper_part(ab_diagonal_block(f->a, 0, order), DIAGONAL_STORED);
  const view top = ab_rows(f->b, 0, order);
  if (f->is_reversed) {
    TRY_PLAN(ab_plan(p, ab_trsm_problem(ONE, ab_adjoint(r), top, 1)));
    TRY_PLAN(ab_plan(p, ab_scale_problem(ZERO, ab_trailing(f->b, order, 0), 1)));
    return ab_plan(p, ab_ormqr_problem(f->a, f->tau, false, f->b));
  }
  TRY_PLAN(ab_plan(p, ab_ormqr_problem(f->a, f->tau, true, f->b)));
  return ab_plan(p, ab_trsm_problem(ONE, r, top, 1));
}

static const char *scale(planner *p, const outcome *o, int which, view a) {
  return ab_plan(p, ab_scale_problem(outcome_scalar(o, which), a, 1));
}

// Elements near either end of the range are first moved away from there.
static const char *scale_safely(planner *p, outcome *o, view a, view b) {
  o->has_norms = true;
  TRY_PLAN(ab_plan(p, ab_lange_problem(ANYBLAS_NORM_MAX, a, ab_rows(o->scalars, A_NORM, 1))));
  TRY_PLAN(ab_plan(p, ab_lange_problem(ANYBLAS_NORM_MAX, b, ab_rows(o->scalars, B_NORM, 1))));
  view unchecked = a;
  unchecked.diagonal = DIAGONAL_UNIT;
  TRY_PLAN(ab_find_outcome(p, o, &unchecked));
  TRY_PLAN(scale(p, o, A_SCALE, a));
  return scale(p, o, B_SCALE, b);
}

const char *ab_plan_gels(planner *p, const lapack_problem *given) {
  if (is_empty(&given->a)) {
    TRY_PLAN(ab_plan(p, ab_scale_problem(ZERO, given->b, 1)));
    return ab_plan(p, ab_fill_problem(&(cl_int){0}, given->info));
  }
  lapack_problem f = *given;
  const int64_t equations = f.is_reversed ? f.a.cols : f.a.rows;
  const int64_t unknowns = f.is_reversed ? f.a.rows : f.a.cols;
  view stored = f.a;
  stored.conjugated = false;
  outcome o;
  TRY_PLAN(ab_take_outcome(p, &f, &o));
  TRY_PLAN(scale_safely(p, &o, stored, ab_rows(f.b, 0, equations)));
  TRY_PLAN(ab_take_scratch(p, f.a.type, f.a.cols, 1, 1, &f.tau));
  TRY_PLAN(ab_plan(p, ab_geqrf_problem(stored, f.tau)));
  f.tau.conjugated = f.a.conjugated;
  TRY_PLAN(ab_find_outcome(p, &o, &stored));
  TRY_PLAN(solve_on_success(p, &f, &o, solve_by_qr));
  TRY_PLAN(scale(p, &o, X_UNSCALE, ab_rows(f.b, 0, unknowns)));
  return scale(p, &o, B_UNSCALE, ab_trailing(f.b, unknowns, 0));
}
