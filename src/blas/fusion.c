#include "blas/fusion.h"

#include <inttypes.h>

static device_pointer fused_vector(request *r, const char *name, const anyblas_vector *given,
                                   anyblas_type output_type, int64_t length) {
  if (!given->type && !given->buffer && !given->length) return (device_pointer){0};
  const view v = ab_vector(r, name, given, 0);
  ab_require(r, arithmetic_type(v.type) == arithmetic_type(output_type), ANYBLAS_BAD_TYPE, name,
             "%s is %s, but must be %s", name, type_name(v.type),
             is_double(output_type) ? "f64" : "f16, bf16 or f32");
  ab_require(r, v.row_stride == 1, ANYBLAS_BAD_INCREMENT, name,
             "the increment of %s is %" PRId64 ", but must be 1", name, given->increment);
  ab_require(r, v.rows == length, ANYBLAS_BAD_SIZE, name,
             "the length of %s is %" PRId64 ", but the output needs %" PRId64, name, v.rows,
             length);
  return pointer_to(&v);
}

fusion ab_fusion(request *r, const anyblas_epilogue *given, anyblas_type output_type, int64_t rows,
                 int64_t cols) {
  fusion f = {.activation = 0};
  if (!given) return f;
  uint64_t unknown = given->flags;
  for (int i = 0; i < COUNT_OF(given->reserved); i++) unknown |= given->reserved[i];
  ab_require(r, !unknown, ANYBLAS_BAD_ARGUMENT, "epilogue",
             "epilogue has an unknown flag, or a reserved field that is not zero");
  ab_require(r, given->activation <= ANYBLAS_GELU_TANH, ANYBLAS_BAD_ARGUMENT, "epilogue",
             "epilogue has the unknown activation %u", given->activation);
  f.activation = r->record.activation = given->activation;
  f.vectors[ROW_SCALE] = fused_vector(r, "row_scale", &given->row_scale, output_type, rows);
  f.vectors[COL_SCALE] = fused_vector(r, "col_scale", &given->col_scale, output_type, cols);
  f.vectors[ROW_BIAS] = fused_vector(r, "row_bias", &given->row_bias, output_type, rows);
  f.vectors[COL_BIAS] = fused_vector(r, "col_bias", &given->col_bias, output_type, cols);
  ab_require(r, output_type != ANYBLAS_I32 || !is_fused(&f), ANYBLAS_BAD_TYPE, "epilogue",
             "an i32 output is exact, so it takes no scale, bias or activation");
  return f;
}

fusion ab_transposed_fusion(fusion f) {
  fusion t = f;
  for (int i = 0; i < FUSED_VECTORS; i++) t.vectors[i] = f.vectors[i ^ 1];
  return t;
}

fusion ab_fusion_from(fusion f, int64_t item, int64_t row, int64_t col) {
  for (int i = 0; i < FUSED_VECTORS; i++)
    if (f.vectors[i].type)
      f.vectors[i].offset += item * f.vectors[i].batch_stride + (i % 2 ? col : row);
  return f;
}
