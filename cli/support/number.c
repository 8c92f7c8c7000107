#include "support/number.h"

#include <CL/cl_half.h>
#include <float.h>
#include <math.h>
#include <string.h>

const struct type_facts types[] = {
    [ANYBLAS_F16] = {"f16", 'h', ANYBLAS_F16, ANYBLAS_F32, 0x1p-10, 0x1p-14},
    [ANYBLAS_BF16] = {"bf16", 0, ANYBLAS_BF16, ANYBLAS_F32, 0x1p-7, FLT_MIN},
    [ANYBLAS_F32] = {"f32", 's', ANYBLAS_F32, ANYBLAS_F32, FLT_EPSILON, FLT_MIN},
    [ANYBLAS_F64] = {"f64", 'd', ANYBLAS_F64, ANYBLAS_F64, DBL_EPSILON, DBL_MIN},
    [ANYBLAS_C32] = {"c32", 'c', ANYBLAS_F32, ANYBLAS_C32, FLT_EPSILON, FLT_MIN},
    [ANYBLAS_C64] = {"c64", 'z', ANYBLAS_F64, ANYBLAS_C64, DBL_EPSILON, DBL_MIN},
    [ANYBLAS_U32] = {"u32", 0, ANYBLAS_U32, ANYBLAS_U32, 0, 0},
    [ANYBLAS_U64] = {"u64", 0, ANYBLAS_U64, ANYBLAS_U64, 0, 0},
    [ANYBLAS_I8] = {"i8", 0, ANYBLAS_I8, ANYBLAS_F32, 0, 1},
    [ANYBLAS_I32] = {"i32", 0, ANYBLAS_I32, ANYBLAS_I32, 0, 1},
};

static float float_from_bfloat(uint16_t stored) {
  uint32_t bits = (uint32_t)stored << 16;
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static uint16_t bfloat_from_float(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16); /* to nearest, ties to even */
}

number number_load(anyblas_type type, const void *array, int64_t index) {
  switch (type) {
  case ANYBLAS_F16: return cl_half_to_float(((const cl_half *)array)[index]);
  case ANYBLAS_BF16: return float_from_bfloat(((const uint16_t *)array)[index]);
  case ANYBLAS_F32: return ((const float *)array)[index];
  case ANYBLAS_F64: return ((const double *)array)[index];
  case ANYBLAS_C32: return ((const float complex *)array)[index];
  case ANYBLAS_C64: return ((const double complex *)array)[index];
  case ANYBLAS_U64: return (double)((const uint64_t *)array)[index];
  case ANYBLAS_I8: return ((const int8_t *)array)[index];
  case ANYBLAS_I32: return ((const int32_t *)array)[index];
  default: return ((const uint32_t *)array)[index];
  }
}

void number_store(anyblas_type type, void *array, int64_t index, number value) {
  double re = creal(value);
  switch (type) {
  case ANYBLAS_F16: ((cl_half *)array)[index] = cl_half_from_double(re, CL_HALF_RTE); break;
  case ANYBLAS_BF16: ((uint16_t *)array)[index] = bfloat_from_float((float)re); break;
  case ANYBLAS_F32: ((float *)array)[index] = (float)re; break;
  case ANYBLAS_F64: ((double *)array)[index] = re; break;
  case ANYBLAS_C32: ((float complex *)array)[index] = (float complex)value; break;
  case ANYBLAS_C64: ((double complex *)array)[index] = value; break;
  case ANYBLAS_U64: ((uint64_t *)array)[index] = (uint64_t)re; break;
  case ANYBLAS_I8: ((int8_t *)array)[index] = (int8_t)lrint(re); break;
  case ANYBLAS_I32: ((int32_t *)array)[index] = (int32_t)lrint(re); break;
  default: ((uint32_t *)array)[index] = (uint32_t)re;
  }
}
