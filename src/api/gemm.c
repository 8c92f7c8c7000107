// General matrix products.
#include "api/product.h"
#include "runtime/submit.h"

gemm_problem ab_product_operands(request *r, const anyblas_scalar *alpha, const anyblas_matrix *a,
                                 unsigned a_structure, const anyblas_matrix *b,
                                 const anyblas_scalar *beta, const anyblas_matrix *c,
                                 unsigned c_structure) {
  gemm_problem g = {.a = ab_matrix(r, "A", a, a_structure), .batch = r->batch};
  g.b = b ? ab_matrix(r, "B", b, 0) : g.a;
  g.alpha = ab_scalar(r, "alpha", alpha, g.a.type);
  g.beta = ab_scalar(r, "beta", beta, g.a.type);
  g.c = ab_matrix(r, "C", c, c_structure | (is_zero(g.beta) ? WRITTEN : UPDATED));
  ab_require_same_type(r, "B", &g.b, "A", &g.a);
  if (g.c.type != arithmetic_type(g.a.type)) ab_require_same_type(r, "C", &g.c, "A", &g.a);
  return g;
}

static anyblas_status gemm(request r, const anyblas_scalar *alpha, const anyblas_matrix *a,
                           const anyblas_matrix *b, const anyblas_scalar *beta,
                           const anyblas_matrix *c, unsigned c_structure,
                           const anyblas_call *call) {
  const gemm_problem g = ab_product_operands(&r, alpha, a, 0, b, beta, c, c_structure);
  ab_require_same_size(&r, "B", "B's rows", g.b.rows, "A's columns", g.a.cols);
  ab_require_same_size(&r, "C", "C's rows", g.c.rows, "A's rows", g.a.rows);
  ab_require_same_size(&r, "C", "C's columns", g.c.cols, "B's columns", g.b.cols);
  return SUBMIT(&r, ab_gemm_problem(g.alpha, g.a, g.b, g.beta, g.c, g.batch), call);
}

anyblas_status anyblas_gemm(anyblas_scalar alpha, anyblas_matrix a, anyblas_matrix b,
                            anyblas_scalar beta, anyblas_matrix c, const anyblas_call *call) {
  return gemm(ab_request("gemm"), &alpha, &a, &b, &beta, &c, 0, call);
}

anyblas_status anyblas_gemmt(anyblas_scalar alpha, anyblas_matrix a, anyblas_matrix b,
                             anyblas_scalar beta, anyblas_matrix c, const anyblas_call *call) {
  return gemm(ab_request("gemmt"), &alpha, &a, &b, &beta, &c, SYMMETRIC, call);
}

anyblas_status anyblas_gemm_strided_batched(anyblas_scalar alpha, anyblas_matrix a,
                                            anyblas_matrix b, anyblas_scalar beta, anyblas_matrix c,
                                            int64_t count, const anyblas_call *call) {
  return gemm(ab_strided_request("gemm_strided_batched", count), &alpha, &a, &b, &beta, &c, 0,
              call);
}
