// LU, Cholesky and QR, and the routines that use their results.
#include "runtime/submit.h"

#include <inttypes.h>

// ---- Operands

static view first_matrix(request *r, const anyblas_matrix *a, unsigned use) {
  const view v = ab_matrix(r, "A", a, use);
  ab_require(r, !is_16_bit(v.type), ANYBLAS_BAD_TYPE, "A",
             "A is %s, but %s takes f32, f64, c32 or c64", type_name(v.type), r->routine);
  ab_require(r, max64(v.rows, v.cols) < INT32_MAX, ANYBLAS_BAD_SIZE, "A",
             "A is %" PRId64 " x %" PRId64 ", but %s takes sizes below 2^31 - 1", v.rows, v.cols,
             r->routine);
  return v;
}

// Its factors would be taken for those of the matrix as it is stored.
static view matrix_to_factor(request *r, const anyblas_matrix *a, unsigned structure) {
  ab_require(r, !(a->flags & ANYBLAS_TRANSPOSED), ANYBLAS_BAD_ARGUMENT, "A",
             "A cannot be transposed in %s; describe it in the other layout", r->routine);
  return first_matrix(r, a, UPDATED | structure);
}

// For factors, whose flags tell what is to be done with them.
static view as_stored(view a, const anyblas_matrix *given) {
  return given->flags & ANYBLAS_TRANSPOSED ? ab_transposed(a) : a;
}

static view square(request *r, view a) {
  ab_require(r, a.rows == a.cols, ANYBLAS_BAD_SIZE, "A",
             "A is %" PRId64 " x %" PRId64 ", but must be square", a.rows, a.cols);
  return a;
}

// If A is U^H U, its transpose is L L^H for L = U^T.
static view as_lower(view a) { return is_lower(&a) ? a : ab_transposed(a); }

static view integers(request *r, const char *name, const anyblas_vector *x, unsigned use) {
  const view v = ab_vector(r, name, x, use | ANY_TYPE);
  ab_require_type(r, name, &v, ANYBLAS_I32);
  return v;
}

static view pivots_of(request *r, const anyblas_vector *pivots, const view *a, unsigned use) {
  const view v = integers(r, "pivots", pivots, use);
  ab_require_same_size(r, "pivots", "the length of pivots", v.rows, "A's shorter side",
                       min64(a->rows, a->cols));
  return v;
}

static view info_of(request *r, const anyblas_vector *info) {
  const view v = ab_element(r, "info", info, UPDATED | ANY_TYPE);
  ab_require_type(r, "info", &v, ANYBLAS_I32);
  return v;
}

static view tau_of(request *r, const anyblas_vector *tau, const view *a, unsigned use) {
  const view v = ab_vector(r, "tau", tau, use);
  ab_require_same_type(r, "tau", &v, "A", a);
  return v;
}

static view right_hand_sides(request *r, const anyblas_matrix *b, const view *a) {
  const view v = ab_matrix(r, "B", b, UPDATED);
  ab_require_same_type(r, "B", &v, "A", a);
  ab_require_same_size(r, "B", "B's rows", v.rows,
                       a->rows == a->cols ? "A's order" : "A's longer side",
                       max64(a->rows, a->cols));
  return v;
}

static anyblas_status drive(request *r, driver which, lapack_problem *f, const anyblas_call *call) {
  f->driver = which;
  f->batch = r->batch;
  return SUBMIT(r, ab_driver_problem(f), call);
}

// ---- LU

static anyblas_status getrf(request r, const anyblas_matrix *a, const anyblas_vector *pivots,
                            const anyblas_vector *info, const anyblas_call *call) {
  lapack_problem f = {.a = matrix_to_factor(&r, a, 0)};
  f.pivots = pivots_of(&r, pivots, &f.a, UPDATED);
  f.info = info_of(&r, info);
  return SUBMIT(&r, ab_getrf_problem(f.a, f.pivots, f.info, r.batch), call);
}

anyblas_status anyblas_getrf(anyblas_matrix a, anyblas_vector pivots, anyblas_vector info,
                             const anyblas_call *call) {
  return getrf(ab_request("getrf"), &a, &pivots, &info, call);
}

anyblas_status anyblas_getrf_strided_batched(anyblas_matrix a, anyblas_vector pivots,
                                             anyblas_vector info, int64_t count,
                                             const anyblas_call *call) {
  return getrf(ab_strided_request("getrf_strided_batched", count), &a, &pivots, &info, call);
}

static anyblas_status getrs(request r, const anyblas_matrix *a, const anyblas_vector *pivots,
                            const anyblas_matrix *b, const anyblas_call *call) {
  lapack_problem f = {as_stored(square(&r, first_matrix(&r, a, 0)), a),
                      .is_reversed = a->flags & ANYBLAS_TRANSPOSED};
  f.pivots = pivots_of(&r, pivots, &f.a, 0);
  f.b = right_hand_sides(&r, b, &f.a);
  return drive(&r, DRIVER_GETRS, &f, call);
}

anyblas_status anyblas_getrs(anyblas_matrix a, anyblas_vector pivots, anyblas_matrix b,
                             const anyblas_call *call) {
  return getrs(ab_request("getrs"), &a, &pivots, &b, call);
}

anyblas_status anyblas_getrs_strided_batched(anyblas_matrix a, anyblas_vector pivots,
                                             anyblas_matrix b, int64_t count,
                                             const anyblas_call *call) {
  return getrs(ab_strided_request("getrs_strided_batched", count), &a, &pivots, &b, call);
}

anyblas_status anyblas_gesv(anyblas_matrix a, anyblas_vector pivots, anyblas_matrix b,
                            anyblas_vector info, const anyblas_call *call) {
  request r = ab_request("gesv");
  lapack_problem f = {.a = square(&r, matrix_to_factor(&r, &a, 0))};
  f.pivots = pivots_of(&r, &pivots, &f.a, UPDATED);
  f.b = right_hand_sides(&r, &b, &f.a);
  f.info = info_of(&r, &info);
  return drive(&r, DRIVER_GESV, &f, call);
}

anyblas_status anyblas_getri(anyblas_matrix a, anyblas_vector pivots, anyblas_vector info,
                             const anyblas_call *call) {
  request r = ab_request("getri");
  lapack_problem f = {.a = square(&r, matrix_to_factor(&r, &a, 0))};
  f.pivots = pivots_of(&r, &pivots, &f.a, 0);
  f.info = info_of(&r, &info);
  return drive(&r, DRIVER_GETRI, &f, call);
}

anyblas_status anyblas_laswp(anyblas_matrix a, int64_t first, anyblas_vector pivots,
                             anyblas_direction direction, const anyblas_call *call) {
  request r = ab_request("laswp");
  lapack_problem f = {first_matrix(&r, &a, UPDATED), .batch = 1,
                      .is_reversed = direction == ANYBLAS_BACKWARD, .first = first};
  f.pivots = integers(&r, "pivots", &pivots, 0);
  ab_require(&r, direction == ANYBLAS_FORWARD || direction == ANYBLAS_BACKWARD,
             ANYBLAS_BAD_ARGUMENT, "direction",
             "direction is %d, but must be ANYBLAS_FORWARD or ANYBLAS_BACKWARD", (int)direction);
  ab_require(&r, first >= 0 && first <= f.a.rows - f.pivots.rows, ANYBLAS_BAD_SIZE, "pivots",
             "%" PRId64 " pivots from row %" PRId64 " on do not lie within A's %" PRId64 " rows",
             f.pivots.rows, first, f.a.rows);
  return SUBMIT(&r, ab_laswp_problem(&f), call);
}

// ---- Cholesky, and triangles

static anyblas_status potrf(request r, const anyblas_matrix *a, const anyblas_vector *info,
                            const anyblas_call *call) {
  lapack_problem f = {.a = as_lower(matrix_to_factor(&r, a, HERMITIAN))};
  f.info = info_of(&r, info);
  return SUBMIT(&r, ab_potrf_problem(f.a, f.info, r.batch), call);
}

anyblas_status anyblas_potrf(anyblas_matrix a, anyblas_vector info, const anyblas_call *call) {
  return potrf(ab_request("potrf"), &a, &info, call);
}

anyblas_status anyblas_potrf_strided_batched(anyblas_matrix a, anyblas_vector info, int64_t count,
                                             const anyblas_call *call) {
  return potrf(ab_strided_request("potrf_strided_batched", count), &a, &info, call);
}

static anyblas_status potrs(request r, const anyblas_matrix *a, const anyblas_matrix *b,
                            const anyblas_call *call) {
  ab_require(&r, !(a->flags & ANYBLAS_UNIT_DIAGONAL), ANYBLAS_BAD_ARGUMENT, "A",
             "a Cholesky factor has no unit diagonal");
  const view factor = first_matrix(&r, a, TRIANGULAR);
  lapack_problem f = {.a = is_lower(&factor) ? factor : ab_adjoint(factor)};
  f.b = right_hand_sides(&r, b, &f.a);
  return drive(&r, DRIVER_POTRS, &f, call);
}

anyblas_status anyblas_potrs(anyblas_matrix a, anyblas_matrix b, const anyblas_call *call) {
  return potrs(ab_request("potrs"), &a, &b, call);
}

anyblas_status anyblas_potrs_strided_batched(anyblas_matrix a, anyblas_matrix b, int64_t count,
                                             const anyblas_call *call) {
  return potrs(ab_strided_request("potrs_strided_batched", count), &a, &b, call);
}

anyblas_status anyblas_posv(anyblas_matrix a, anyblas_matrix b, anyblas_vector info,
                            const anyblas_call *call) {
  request r = ab_request("posv");
  lapack_problem f = {as_lower(matrix_to_factor(&r, &a, HERMITIAN)),
                      .is_reversed = a.flags & ANYBLAS_UPPER};
  f.b = right_hand_sides(&r, &b, &f.a);
  f.info = info_of(&r, &info);
  return drive(&r, DRIVER_POSV, &f, call);
}

anyblas_status anyblas_potri(anyblas_matrix a, anyblas_vector info, const anyblas_call *call) {
  request r = ab_request("potri");
  lapack_problem f = {.a = as_lower(first_matrix(&r, &a, UPDATED | HERMITIAN))};
  f.info = info_of(&r, &info);
  return drive(&r, DRIVER_POTRI, &f, call);
}

anyblas_status anyblas_trtri(anyblas_matrix a, anyblas_vector info, const anyblas_call *call) {
  request r = ab_request("trtri");
  lapack_problem f = {.a = first_matrix(&r, &a, UPDATED | TRIANGULAR)};
  f.info = info_of(&r, &info);
  return drive(&r, DRIVER_TRTRI, &f, call);
}

// ---- QR

anyblas_status anyblas_geqrf(anyblas_matrix a, anyblas_vector tau, const anyblas_call *call) {
  request r = ab_request("geqrf");
  lapack_problem f = {.a = matrix_to_factor(&r, &a, 0)};
  f.tau = tau_of(&r, &tau, &f.a, UPDATED);
  ab_require_same_size(&r, "tau", "tau's length", f.tau.rows, "A's shorter side",
                       min64(f.a.rows, f.a.cols));
  return SUBMIT(&r, ab_geqrf_problem(f.a, f.tau), call);
}

static void require_reflectors(request *r, const lapack_problem *f) {
  ab_require(r, f->a.cols <= f->a.rows, ANYBLAS_BAD_SIZE, "A",
             "A is %" PRId64 " x %" PRId64 ", but cannot have more columns than rows in %s",
             f->a.rows, f->a.cols, r->routine);
  ab_require(r, f->tau.rows <= f->a.cols, ANYBLAS_BAD_SIZE, "tau",
             "tau's length (%" PRId64 ") exceeds A's columns (%" PRId64 ")", f->tau.rows,
             f->a.cols);
}

static anyblas_status form_q(request r, const anyblas_matrix *a, const anyblas_vector *tau,
                             const anyblas_call *call) {
  lapack_problem f = {.a = matrix_to_factor(&r, a, 0)};
  f.tau = tau_of(&r, tau, &f.a, 0);
  require_reflectors(&r, &f);
  return drive(&r, DRIVER_ORGQR, &f, call);
}

anyblas_status anyblas_orgqr(anyblas_matrix a, anyblas_vector tau, const anyblas_call *call) {
  return form_q(ab_request("orgqr"), &a, &tau, call);
}

anyblas_status anyblas_ungqr(anyblas_matrix a, anyblas_vector tau, const anyblas_call *call) {
  return form_q(ab_request("ungqr"), &a, &tau, call);
}

static anyblas_status apply_q(request r, anyblas_side side, const anyblas_matrix *a,
                              const anyblas_vector *tau, const anyblas_matrix *c,
                              const anyblas_call *call) {
  const bool right = ab_is_right(&r, side);
  lapack_problem f = {.a = as_stored(first_matrix(&r, a, 0), a)};
  f.tau = tau_of(&r, tau, &f.a, 0);
  f.b = ab_matrix(&r, "C", c, UPDATED);
  ab_require_same_type(&r, "C", &f.b, "A", &f.a);
  require_reflectors(&r, &f);
  ab_require_same_size(&r, "tau", "tau's length", f.tau.rows, "A's columns", f.a.cols);
  ab_require_same_size(&r, "C", right ? "C's columns" : "C's rows", right ? f.b.cols : f.b.rows,
                       "A's rows", f.a.rows);
  // C Q is the transpose of Q^T C^T, and Q^T is the adjoint of the conjugate.
  const bool transposes = right != ((a->flags & ANYBLAS_TRANSPOSED) != 0);
  if (transposes) f.a = ab_conjugated(f.a);
  if (f.a.conjugated) f.tau = ab_conjugated(f.tau);
  return SUBMIT(&r, ab_ormqr_problem(f.a, f.tau, transposes, right ? ab_transposed(f.b) : f.b),
                call);
}

anyblas_status anyblas_ormqr(anyblas_side side, anyblas_matrix a, anyblas_vector tau,
                             anyblas_matrix c, const anyblas_call *call) {
  return apply_q(ab_request("ormqr"), side, &a, &tau, &c, call);
}

anyblas_status anyblas_unmqr(anyblas_side side, anyblas_matrix a, anyblas_vector tau,
                             anyblas_matrix c, const anyblas_call *call) {
  return apply_q(ab_request("unmqr"), side, &a, &tau, &c, call);
}

anyblas_status anyblas_gels(anyblas_matrix a, anyblas_matrix b, anyblas_vector info,
                            const anyblas_call *call) {
  request r = ab_request("gels");
  // As in LAPACK, what is factored is A as stored, or its transpose if that is the tall one.
  const bool is_wide = a.rows < a.cols, is_conjugated = a.flags & ANYBLAS_CONJUGATED;
  a.flags &= ~(uint32_t)ANYBLAS_CONJUGATED;
  lapack_problem f = {first_matrix(&r, &a, UPDATED),
                      .is_reversed = is_wide != ((a.flags & ANYBLAS_TRANSPOSED) != 0)};
  if (is_conjugated) f.a = ab_conjugated(f.a);
  if (f.is_reversed) f.a = ab_adjoint(f.a);
  f.b = right_hand_sides(&r, &b, &f.a);
  f.info = info_of(&r, &info);
  return drive(&r, DRIVER_GELS, &f, call);
}

// ---- Norms

anyblas_status anyblas_lange(anyblas_norm norm, anyblas_matrix a, anyblas_vector result,
                             const anyblas_call *call) {
  request r = ab_request("lange");
  ab_require(&r, (unsigned)norm <= ANYBLAS_NORM_FROBENIUS, ANYBLAS_BAD_ARGUMENT, "norm",
             "norm is %d, which is not an anyblas_norm", (int)norm);
  const view matrix = first_matrix(&r, &a, 0);
  const view to = ab_element(&r, "result", &result, WRITTEN);
  ab_require_type(&r, "result", &to, real_type(matrix.type));
  return SUBMIT(&r, ab_lange_problem(norm, matrix, to), call);
}
