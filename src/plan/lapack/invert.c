// Inverses, and the explicit Q. Each replaces its input a block of columns at a time, in an order
// in which no block is needed once it has been replaced.
#include "plan/copy.h"
#include "plan/lapack/drivers.h"

// Narrower blocks waste less work on the zeros of a triangle, and wider ones take fewer steps.
static int64_t block_width(const planner *p, const view *a) {
  return ab_affordable_columns(p, a->type, a->rows, round_up(max64(a->cols / 8, 256), 64));
}

// The part of the identity where v lies, if v starts `shift` rows below the diagonal.
static view identity_like(view v, int64_t shift) {
  v.below = v.above = 0;
  v.shift = shift;
  v.diagonal = DIAGONAL_UNIT;
  return v;
}

// Solves T X = I.
static const char *invert_triangle(planner *p, const outcome *o, view t) {
  const int64_t order = t.rows, width = block_width(p, &t), kept = p->scratch_in_use;
  const bool lower = is_lower(&t), is_unit = t.diagonal == DIAGONAL_UNIT;
  for (int64_t done = 0; done < order; done += width) {
    const view rest = ab_diagonal_block(t, lower ? done : 0, order - done);
    const int64_t count = min64(width, rest.cols), first = lower ? 0 : rest.cols - count;
    view block = ab_columns(rest, first, count), x = identity_like(block, -first);
    TRY_PLAN(ab_plan_plain_copy(p, &x));
    TRY_PLAN(ab_plan(p, ab_trsm_problem(ONE, rest, x, 1)));
    // A unit diagonal is not written: the triangle then starts one diagonal further out.
    if (is_unit) block.diagonal = DIAGONAL_STORED, block.shift += lower ? -1 : 1;
    TRY_PLAN(ab_keep_on_success(p, o, x, block));
    p->scratch_in_use = kept;
  }
  return NULL;
}

// As in LAPACK, it is X A - I that is small, which is what getri and potri need.
static const char *check_and_invert(planner *p, const lapack_problem *f, outcome *o, view t) {
  TRY_PLAN(ab_take_outcome(p, f, o));
  TRY_PLAN(ab_find_outcome(p, o, &t));
  return invert_triangle(p, o, ab_transposed(t));
}

const char *ab_plan_trtri(planner *p, const lapack_problem *f) {
  outcome o;
  return check_and_invert(p, f, &o, f->a);
}

// With Z the inverse of L, that of A is Z^H Z.
const char *ab_plan_potri(planner *p, const lapack_problem *f) {
  const view z = ab_lower_part(f->a, DIAGONAL_STORED);
  outcome o;
  TRY_PLAN(check_and_invert(p, f, &o, z));
  const int64_t order = z.rows, width = block_width(p, &z), kept = p->scratch_in_use;
  for (int64_t done = 0; done < order; done += width) {
    const view rest = ab_diagonal_block(z, done, order - done);
    const view block = ab_columns(rest, 0, min64(width, rest.cols));
    view x = block;
    TRY_PLAN(ab_plan_plain_copy(p, &x));
    TRY_PLAN(ab_plan(p, ab_trmm_problem(ONE, ab_adjoint(rest), x, 1)));
    x.diagonal = f->a.diagonal;
    TRY_PLAN(ab_keep_on_success(p, &o, x, block));
    p->scratch_in_use = kept;
  }
  return NULL;
}

// Solves X L = U^-1, and then exchanges X's columns.
const char *ab_plan_getri(planner *p, const lapack_problem *f) {
  const view a = f->a, u = ab_upper_part(a, DIAGONAL_STORED);
  outcome o;
  TRY_PLAN(check_and_invert(p, f, &o, u));
  const int64_t order = a.rows, width = block_width(p, &a), kept = p->scratch_in_use;
  for (int64_t first = (order - 1) / width * width; first >= 0; first -= width) {
    const int64_t count = min64(width, order - first), end = first + count;
    const view l11 = ab_lower_part(ab_diagonal_block(a, first, count), DIAGONAL_UNIT);
    const view l21 = ab_slice(a, end, first, order - end, count);
    view x = ab_columns(u, first, count);
    TRY_PLAN(ab_plan_plain_copy(p, &x));
    TRY_PLAN(ab_plan(p, ab_gemm_problem(MINUS_ONE, ab_trailing(a, 0, end), l21, ONE, x, 1)));
    TRY_PLAN(ab_plan(p, ab_trsm_problem(ONE, ab_transposed(l11), ab_transposed(x), 1)));
    TRY_PLAN(ab_keep_on_success(p, &o, x, ab_columns(a, first, count)));
    p->scratch_in_use = kept;
  }
  return ab_plan(
      p, ab_laswp_problem(&(lapack_problem){ab_transposed(a), .pivots = f->pivots, .info = f->info,
                                            .batch = 1, .is_reversed = true}));
}

static const char *set_to_identity(planner *p, view a, int64_t first, int64_t count) {
  const view block = ab_columns(a, first, count);
  return ab_plan(p, ab_axpby_problem(ONE, identity_like(block, -first), ZERO, block, 1));
}

// Applies the reflectors to the identity, last first. Each changes only its own row and column on.
const char *ab_plan_orgqr(planner *p, const lapack_problem *f) {
  const view a = f->a;
  const int64_t reflectors = f->tau.rows, kept = p->scratch_in_use;
  const int64_t width = ab_affordable_columns(p, a.type, a.rows, a.cols < 4096 ? 128 : 512);
  TRY_PLAN(set_to_identity(p, a, reflectors, a.cols - reflectors));
  for (int64_t first = round_up(reflectors, width) - width; first >= 0; first -= width) {
    const int64_t count = min64(width, reflectors - first);
    const view rest = ab_trailing(a, first, first);
    view v = ab_columns(rest, 0, count);
    TRY_PLAN(ab_plan_plain_copy(p, &v));
    TRY_PLAN(set_to_identity(p, a, first, count));
    TRY_PLAN(ab_plan(p, ab_ormqr_problem(v, ab_rows(f->tau, first, count), false, rest)));
    p->scratch_in_use = kept;
  }
  return NULL;
}
