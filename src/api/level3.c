// Level 3 routines with a symmetric, Hermitian or triangular operand.
#include "api/product.h"
#include "blas/device_scalar.h"
#include "runtime/submit.h"

static void require_fit_on_side(request *r, bool right, const view *a, const view *b) {
  ab_require_same_size(r, "B", right ? "B's columns" : "B's rows", right ? b->cols : b->rows,
                       "A's order", a->rows);
}

// ---- symm and hemm

static anyblas_status symm(request r, unsigned symmetry, anyblas_side side, anyblas_scalar alpha,
                           anyblas_matrix a, anyblas_matrix b, anyblas_scalar beta,
                           anyblas_matrix c, const anyblas_call *call) {
  const bool right = ab_is_right(&r, side);
  const gemm_problem g = ab_product_operands(&r, &alpha, &a, symmetry, &b, &beta, &c, 0);
  require_fit_on_side(&r, right, &g.a, &g.b);
  ab_require_same_size(&r, "C", "C's rows", g.c.rows, "B's rows", g.b.rows);
  ab_require_same_size(&r, "C", "C's columns", g.c.cols, "B's columns", g.b.cols);
  return SUBMIT(&r, ab_gemm_problem(g.alpha, right ? g.b : g.a, right ? g.a : g.b, g.beta, g.c, 1),
                call);
}

anyblas_status anyblas_symm(anyblas_side side, anyblas_scalar alpha, anyblas_matrix a,
                            anyblas_matrix b, anyblas_scalar beta, anyblas_matrix c,
                            const anyblas_call *call) {
  return symm(ab_request("symm"), SYMMETRIC, side, alpha, a, b, beta, c, call);
}

anyblas_status anyblas_hemm(anyblas_side side, anyblas_scalar alpha, anyblas_matrix a,
                            anyblas_matrix b, anyblas_scalar beta, anyblas_matrix c,
                            const anyblas_call *call) {
  return symm(ab_request("hemm"), HERMITIAN, side, alpha, a, b, beta, c, call);
}

// ---- Rank-k and rank-2k updates

// `b` is null for a rank-k update.
static anyblas_status rank_update(request r, unsigned symmetry, anyblas_scalar alpha,
                                  const anyblas_matrix *a, const anyblas_matrix *b,
                                  anyblas_scalar beta, const anyblas_matrix *c,
                                  const anyblas_call *call) {
  if (b || symmetry == HERMITIAN)
    ab_require(&r, !ab_is_on_device(&alpha) && !ab_is_on_device(&beta), ANYBLAS_BAD_ARGUMENT,
               ab_is_on_device(&alpha) ? "alpha" : "beta",
               "%s takes only host values for alpha and beta", r.routine);
  const gemm_problem g = ab_product_operands(&r, &alpha, a, 0, b, &beta, c, symmetry);
  ab_require_same_size(&r, "A", "A's rows", g.a.rows, "C's order", g.c.rows);
  ab_require_same_size(&r, "B", "B's rows", g.b.rows, "A's rows", g.a.rows);
  ab_require_same_size(&r, "B", "B's columns", g.b.cols, "A's columns", g.a.cols);
  view right = ab_transposed(g.b);
  if (symmetry == HERMITIAN) {
    ab_require(&r, b || alpha.im == 0, ANYBLAS_BAD_TYPE, "alpha", "alpha must be real in herk");
    ab_require(&r, beta.im == 0, ANYBLAS_BAD_TYPE, "beta", "beta must be real in %s", r.routine);
    right = ab_conjugated(right);
  }
  return SUBMIT(&r,
                b ? ab_rank_2k_problem(g.alpha, g.a, right, g.beta, g.c)
                  : ab_gemm_problem(g.alpha, g.a, right, g.beta, g.c, 1),
                call);
}

anyblas_status anyblas_syrk(anyblas_scalar alpha, anyblas_matrix a, anyblas_scalar beta,
                            anyblas_matrix c, const anyblas_call *call) {
  return rank_update(ab_request("syrk"), SYMMETRIC, alpha, &a, NULL, beta, &c, call);
}

anyblas_status anyblas_herk(anyblas_scalar alpha, anyblas_matrix a, anyblas_scalar beta,
                            anyblas_matrix c, const anyblas_call *call) {
  return rank_update(ab_request("herk"), HERMITIAN, alpha, &a, NULL, beta, &c, call);
}

anyblas_status anyblas_syr2k(anyblas_scalar alpha, anyblas_matrix a, anyblas_matrix b,
                             anyblas_scalar beta, anyblas_matrix c, const anyblas_call *call) {
  return rank_update(ab_request("syr2k"), SYMMETRIC, alpha, &a, &b, beta, &c, call);
}

anyblas_status anyblas_her2k(anyblas_scalar alpha, anyblas_matrix a, anyblas_matrix b,
                             anyblas_scalar beta, anyblas_matrix c, const anyblas_call *call) {
  return rank_update(ab_request("her2k"), HERMITIAN, alpha, &a, &b, beta, &c, call);
}

// ---- trmm and trsm

static anyblas_status triangular(request r, problem (*pose)(scalar, view, view, int64_t),
                                 anyblas_side side, const anyblas_scalar *alpha_given,
                                 const anyblas_matrix *a_given, const anyblas_matrix *b_given,
                                 const anyblas_call *call) {
  const bool right = ab_is_right(&r, side);
  const view a = ab_matrix(&r, "A", a_given, TRIANGULAR);
  const view b = ab_matrix(&r, "B", b_given, UPDATED);
  const scalar alpha = ab_scalar(&r, "alpha", alpha_given, a.type);
  ab_require_same_type(&r, "B", &b, "A", &a);
  require_fit_on_side(&r, right, &a, &b);
  return SUBMIT(&r,
                right ? pose(alpha, ab_transposed(a), ab_transposed(b), r.batch)
                      : pose(alpha, a, b, r.batch),
                call);
}

anyblas_status anyblas_trmm(anyblas_side side, anyblas_scalar alpha, anyblas_matrix a,
                            anyblas_matrix b, const anyblas_call *call) {
  return triangular(ab_request("trmm"), ab_trmm_problem, side, &alpha, &a, &b, call);
}

anyblas_status anyblas_trsm(anyblas_side side, anyblas_scalar alpha, anyblas_matrix a,
                            anyblas_matrix b, const anyblas_call *call) {
  return triangular(ab_request("trsm"), ab_trsm_problem, side, &alpha, &a, &b, call);
}

anyblas_status anyblas_trsm_strided_batched(anyblas_side side, anyblas_scalar alpha,
                                            anyblas_matrix a, anyblas_matrix b, int64_t count,
                                            const anyblas_call *call) {
  return triangular(ab_strided_request("trsm_strided_batched", count), ab_trsm_problem, side,
                    &alpha, &a, &b, call);
}
