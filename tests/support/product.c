#include "product.h"

product new_product(cl_context context) {
  float ones[PRODUCT_SIDE * PRODUCT_DEPTH], zeros[PRODUCT_SIDE * PRODUCT_SIDE] = {0};
  for (int i = 0; i < LENGTH(ones); i++) ones[i] = 1;
  return (product){
      clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof ones, ones, NULL),
      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, NULL)};
}

void free_product(product p) {
  clReleaseMemObject(p.ones);
  clReleaseMemObject(p.c);
}

anyblas_status add_product(product p, const anyblas_call *call) {
  const anyblas_matrix a = anyblas_col_major(ANYBLAS_F32, p.ones, PRODUCT_SIDE, PRODUCT_DEPTH);
  return anyblas_gemm(anyblas_real(1), a, anyblas_transposed(a), anyblas_real(1),
                      anyblas_col_major(ANYBLAS_F32, p.c, PRODUCT_SIDE, PRODUCT_SIDE), call);
}

bool holds_products(product p, int times, cl_command_queue queue, cl_event after) {
  float c[PRODUCT_SIDE * PRODUCT_SIDE];
  bool right = clEnqueueReadBuffer(queue, p.c, CL_TRUE, 0, sizeof c, c, after != NULL,
                                   after ? &after : NULL, NULL) == CL_SUCCESS;
  for (int i = 0; right && i < LENGTH(c); i++) right = c[i] == (float)(times * PRODUCT_DEPTH);
  return right;
}
