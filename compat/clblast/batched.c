// The batched calls.
#include "clblast/calls.h"

#include <stdlib.h>

static int check_batch(arguments *a, const batch *b) {
  adapt_operands(a);
  if ((int64_t)b->count < 1) return CLBlastInvalidBatchCount;
  return check_arguments(&clblast_dialect, a);
}

// The item that lies furthest into each buffer decides whether the buffer is large enough.
static int code_of_failed_batch(arguments *a, const batch *b) {
  for (int i = 0; i < a->routine->operand_count; i++) {
    uint64_t furthest = saturated_product(b->count - 1, b->strides[i]);
    for (size_t item = 0; b->offsets[i] && item < b->count; item++)
      if (b->offsets[i][item] > furthest) furthest = b->offsets[i][item];
    a->operands[i].offset = (int64_t)saturated_sum((uint64_t)a->operands[i].offset, furthest);
  }
  return code_of_failed_call(&clblast_dialect, a);
}

CLBlastStatusCode run_gemm_strided(const char *name, arguments *a, const batch *b,
                                   cl_command_queue *queue, cl_event *event) {
  USE_BUILD_OPTIONS;
  const anyblas_call call = call_on(queue, event);
  int code = check_batch(a, b);
  anyblas_matrix matrices[3];
  for (int i = 0; i < 3; i++) {
    matrices[i] = matrix_of(a, i);
    matrices[i].batch_stride = (int64_t)b->strides[i];
  }
  if (!code && anyblas_gemm_strided_batched(a->alpha, matrices[0], matrices[1], a->beta,
                                            matrices[2], (int64_t)b->count, &call))
    code = code_of_failed_batch(a, b);
  return tallied(name, call.queue, code);
}

// A batch's host arrays, in the native API's types.
typedef struct items {
  anyblas_scalar *alphas, *betas; // free() the first alone
  int64_t *offsets[3];
} items;

static anyblas_scalar scalar_at(anyblas_type type, const void *array, size_t i) {
  const float *floats = array;
  const double *doubles = array;
  switch (type) {
  case ANYBLAS_F16: return from_half(((const cl_half *)array)[i]);
  case ANYBLAS_F32: return anyblas_real(floats[i]);
  case ANYBLAS_F64: return anyblas_real(doubles[i]);
  case ANYBLAS_C32: return anyblas_complex(floats[2 * i], floats[2 * i + 1]);
  default: return anyblas_complex(doubles[2 * i], doubles[2 * i + 1]);
  }
}

static int convert_items(arguments *a, const batch *b, items *converted) {
  const int code = check_batch(a, b);
  if (code) return code;
  const bool has_betas = a->routine->traits & HAS_BETA;
  if (!b->alphas || (has_betas && !b->betas)) return CLBlastInvalidValue;
  converted->alphas = calloc(b->count, 2 * sizeof(anyblas_scalar) + 3 * sizeof(int64_t));
  if (!converted->alphas) return CLBlastOpenCLOutOfHostMemory;
  converted->betas = converted->alphas + b->count;
  for (size_t item = 0; item < b->count; item++) {
    converted->alphas[item] = scalar_at(a->type, b->alphas, item);
    if (has_betas) converted->betas[item] = scalar_at(a->type, b->betas, item);
  }
  int64_t *next = (int64_t *)(converted->betas + b->count);
  for (int i = 0; i < a->routine->operand_count; i++) {
    if (!b->offsets[i]) return CLBlastInvalidValue;
    converted->offsets[i] = next;
    for (size_t item = 0; item < b->count; item++) *next++ = (int64_t)b->offsets[i][item];
  }
  return CLBlastSuccess;
}

static anyblas_status call_listed(const arguments *a, const items *each, int64_t count,
                                  const anyblas_call *call) {
  if (a->routine == &routine_axpy)
    return anyblas_axpy_batched(each->alphas, vector_of(a, 0), each->offsets[0], vector_of(a, 1),
                                each->offsets[1], count, call);
  return anyblas_gemm_batched(each->alphas, matrix_of(a, 0), each->offsets[0], matrix_of(a, 1),
                              each->offsets[1], each->betas, matrix_of(a, 2), each->offsets[2],
                              count, call);
}

CLBlastStatusCode run_listed_batch(const char *name, arguments *a, const batch *b,
                                   cl_command_queue *queue, cl_event *event) {
  USE_BUILD_OPTIONS;
  const anyblas_call call = call_on(queue, event);
  items each = {0};
  int code = convert_items(a, b, &each);
  if (!code && call_listed(a, &each, (int64_t)b->count, &call)) code = code_of_failed_batch(a, b);
  free(each.alphas);
  return tallied(name, call.queue, code);
}
