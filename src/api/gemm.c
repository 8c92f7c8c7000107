// General matrix products.
#include "api/product.h"
#include "blas/items.h"
#include "runtime/submit.h"

#include <stdlib.h>

static void require_types(request *r, const gemm_problem *g) {
  ab_require_same_type(r, "B", &g->b, "A", &g->a);
  if (g->c.type != arithmetic_type(g->a.type)) ab_require_same_type(r, "C", &g->c, "A", &g->a);
}

gemm_problem ab_product_operands(request *r, const anyblas_scalar *alpha, const anyblas_matrix *a,
                                 unsigned a_structure, const anyblas_matrix *b,
                                 const anyblas_scalar *beta, const anyblas_matrix *c,
                                 unsigned c_structure) {
  gemm_problem g = {.a = ab_matrix(r, "A", a, a_structure), .batch = r->batch};
  g.b = b ? ab_matrix(r, "B", b, 0) : g.a;
  g.alpha = ab_scalar(r, "alpha", alpha, g.a.type);
  g.beta = ab_scalar(r, "beta", beta, g.a.type);
  g.c = ab_matrix(r, "C", c, c_structure | (is_zero(g.beta) ? WRITTEN : UPDATED));
  require_types(r, &g);
  return g;
}

static void require_sizes(request *r, const gemm_problem *g) {
  ab_require_same_size(r, "B", "B's rows", g->b.rows, "A's columns", g->a.cols);
  ab_require_same_size(r, "C", "C's rows", g->c.rows, "A's rows", g->a.rows);
  ab_require_same_size(r, "C", "C's columns", g->c.cols, "B's columns", g->b.cols);
}

static anyblas_status gemm(request r, const anyblas_scalar *alpha, const anyblas_matrix *a,
                           const anyblas_matrix *b, const anyblas_scalar *beta,
                           const anyblas_matrix *c, unsigned c_structure,
                           const anyblas_call *call) {
  const gemm_problem g = ab_product_operands(&r, alpha, a, 0, b, beta, c, c_structure);
  require_sizes(&r, &g);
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

anyblas_status anyblas_gemm_batched(const anyblas_scalar *alphas, anyblas_matrix a,
                                    const int64_t *a_offsets, anyblas_matrix b,
                                    const int64_t *b_offsets, const anyblas_scalar *betas,
                                    anyblas_matrix c, const int64_t *c_offsets, int64_t count,
                                    const anyblas_call *call) {
  item_table table;
  request r = ab_items_request("gemm_batched", count, &table);
  gemm_problem g = {.a = ab_matrix(&r, "A", &a, 0)};
  ab_item_offsets(&r, &table, 1, "A", a_offsets, a.offset, &g.a);
  g.b = ab_matrix(&r, "B", &b, 0);
  ab_item_offsets(&r, &table, 2, "B", b_offsets, b.offset, &g.b);
  ab_item_scalars(&r, &table, ITEM_ALPHA, "alpha", alphas, 1, a.type);
  const bool overwrites = ab_item_scalars(&r, &table, ITEM_BETA, "beta", betas, 1, a.type);
  g.c = ab_matrix(&r, "C", &c, overwrites ? WRITTEN : UPDATED);
  ab_item_offsets(&r, &table, 0, "C", c_offsets, c.offset, &g.c);
  require_types(&r, &g);
  require_sizes(&r, &g);
  const anyblas_status status = SUBMIT(&r, ab_gemm_items_problem(&table, g.c, g.a, g.b), call);
  free(table.items);
  return status;
}
