// Level 2 updates of rank 1 and rank 2.
#include "runtime/submit.h"

// A null y stands for x. A triangle with both vectors gets an update of rank 2.
static anyblas_status update(const char *routine, unsigned use, const anyblas_scalar *alpha_given,
                             const anyblas_vector *x_given, const anyblas_vector *y_given,
                             const anyblas_matrix *a_given, const anyblas_call *call) {
  request r = ab_request(routine);
  const view x = ab_vector(&r, "x", x_given, 0);
  const view y = y_given ? ab_vector(&r, "y", y_given, 0) : x;
  const view a = ab_matrix(&r, "A", a_given, use | UPDATED);
  const bool hermitian = use & HERMITIAN;
  const scalar alpha =
      ab_scalar(&r, "alpha", alpha_given, hermitian && !y_given ? real_type(a.type) : a.type);
  ab_require_same_type(&r, "x", &x, "A", &a);
  ab_require_same_type(&r, "y", &y, "A", &a);
  ab_require_same_size(&r, "x", "x's length", x.rows, "A's rows", a.rows);
  ab_require_same_size(&r, "y", "y's length", y.rows, "A's columns", a.cols);
  const bool rank_2 = y_given && use & (SYMMETRIC | HERMITIAN);
  return SUBMIT(&r, (rank_2 ? ab_rank_2_problem : ab_rank_1_problem)(alpha, x, y, a, hermitian),
                call);
}

anyblas_status anyblas_ger(anyblas_scalar alpha, anyblas_vector x, anyblas_vector y,
                           anyblas_matrix a, const anyblas_call *call) {
  return update("ger", 0, &alpha, &x, &y, &a, call);
}

anyblas_status anyblas_geru(anyblas_scalar alpha, anyblas_vector x, anyblas_vector y,
                            anyblas_matrix a, const anyblas_call *call) {
  return update("geru", 0, &alpha, &x, &y, &a, call);
}

anyblas_status anyblas_gerc(anyblas_scalar alpha, anyblas_vector x, anyblas_vector y,
                            anyblas_matrix a, const anyblas_call *call) {
  y.flags ^= ANYBLAS_CONJUGATED;
  return update("gerc", 0, &alpha, &x, &y, &a, call);
}

anyblas_status anyblas_syr(anyblas_scalar alpha, anyblas_vector x, anyblas_matrix a,
                           const anyblas_call *call) {
  return update("syr", SYMMETRIC, &alpha, &x, NULL, &a, call);
}

anyblas_status anyblas_spr(anyblas_scalar alpha, anyblas_vector x, anyblas_matrix a,
                           const anyblas_call *call) {
  return update("spr", SYMMETRIC | PACKED, &alpha, &x, NULL, &a, call);
}

anyblas_status anyblas_her(anyblas_scalar alpha, anyblas_vector x, anyblas_matrix a,
                           const anyblas_call *call) {
  return update("her", HERMITIAN, &alpha, &x, NULL, &a, call);
}

anyblas_status anyblas_hpr(anyblas_scalar alpha, anyblas_vector x, anyblas_matrix a,
                           const anyblas_call *call) {
  return update("hpr", HERMITIAN | PACKED, &alpha, &x, NULL, &a, call);
}

anyblas_status anyblas_syr2(anyblas_scalar alpha, anyblas_vector x, anyblas_vector y,
                            anyblas_matrix a, const anyblas_call *call) {
  return update("syr2", SYMMETRIC, &alpha, &x, &y, &a, call);
}

anyblas_status anyblas_spr2(anyblas_scalar alpha, anyblas_vector x, anyblas_vector y,
                            anyblas_matrix a, const anyblas_call *call) {
  return update("spr2", SYMMETRIC | PACKED, &alpha, &x, &y, &a, call);
}

anyblas_status anyblas_her2(anyblas_scalar alpha, anyblas_vector x, anyblas_vector y,
                            anyblas_matrix a, const anyblas_call *call) {
  return update("her2", HERMITIAN, &alpha, &x, &y, &a, call);
}

anyblas_status anyblas_hpr2(anyblas_scalar alpha, anyblas_vector x, anyblas_vector y,
                            anyblas_matrix a, const anyblas_call *call) {
  return update("hpr2", HERMITIAN | PACKED, &alpha, &x, &y, &a, call);
}
