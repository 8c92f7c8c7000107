// General matrix products.
#include "runtime/submit.h"

static anyblas_status gemm(request r, const anyblas_scalar *alpha_given,
                           const anyblas_matrix *a_given, const anyblas_matrix *b_given,
                           const anyblas_scalar *beta_given, const anyblas_matrix *c_given,
                           const anyblas_call *call) {
  const view a = ab_matrix(&r, "A", a_given, 0);
  const view b = ab_matrix(&r, "B", b_given, 0);
  const scalar alpha = ab_scalar(&r, "alpha", alpha_given, a.type);
  const scalar beta = ab_scalar(&r, "beta", beta_given, a.type);
  const view c = ab_matrix(&r, "C", c_given, is_zero(beta) ? WRITTEN : UPDATED);
  ab_require_same_type(&r, "B", &b, "A", &a);
  if (c.type != arithmetic_type(a.type)) ab_require_same_type(&r, "C", &c, "A", &a);
  ab_require_same_size(&r, "B", "B's rows", b.rows, "A's columns", a.cols);
  ab_require_same_size(&r, "C", "C's rows", c.rows, "A's rows", a.rows);
  ab_require_same_size(&r, "C", "C's columns", c.cols, "B's columns", b.cols);
  return SUBMIT(&r, ab_gemm_problem(alpha, a, b, beta, c, r.batch), call);
}

anyblas_status anyblas_gemm(anyblas_scalar alpha, anyblas_matrix a, anyblas_matrix b,
                            anyblas_scalar beta, anyblas_matrix c, const anyblas_call *call) {
  return gemm(ab_request("gemm"), &alpha, &a, &b, &beta, &c, call);
}

anyblas_status anyblas_gemm_strided_batched(anyblas_scalar alpha, anyblas_matrix a,
                                            anyblas_matrix b, anyblas_scalar beta, anyblas_matrix c,
                                            int64_t count, const anyblas_call *call) {
  return gemm(ab_strided_request("gemm_strided_batched", count), &alpha, &a, &b, &beta, &c, call);
}
