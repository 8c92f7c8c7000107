#include "host/number.h"

#include <CL/cl_half.h>
#include <math.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static float float_from_bfloat(uint16_t stored) {
  const uint32_t bits = (uint32_t)stored << 16;
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static uint16_t bfloat_from_double(double value) {
  int exponent = 0;
  frexp(value, &exponent);
  const double spacing = ldexp(1, (!isfinite(value) || exponent < -125 ? -125 : exponent) - 8);
  const float rounded = (float)(rint(value / spacing) * spacing);
  uint32_t bits;
  memcpy(&bits, &rounded, sizeof bits);
  return (uint16_t)(bits >> 16);
}

// NaN, which marks what must not be read, becomes a large number.
static int64_t whole(double value) { return isnan(value) ? 0x7fc00000 : llrint(value); }

number number_load(anyblas_type type, const void *array, int64_t index) {
  const size_t opaque_size = type - ANYBLAS_BYTES(0);
  switch (type) {
  case ANYBLAS_F16: return cl_half_to_float(((const cl_half *)array)[index]);
  case ANYBLAS_BF16: return float_from_bfloat(((const uint16_t *)array)[index]);
  case ANYBLAS_F32: return ((const float *)array)[index];
  case ANYBLAS_F64: return ((const double *)array)[index];
  case ANYBLAS_C32: return ((const float complex *)array)[index];
  case ANYBLAS_C64: return ((const double complex *)array)[index];
  case ANYBLAS_U32: return ((const uint32_t *)array)[index];
  case ANYBLAS_U64: return (double)((const int64_t *)array)[index];
  case ANYBLAS_I8: return ((const int8_t *)array)[index];
  case ANYBLAS_I32: return ((const int32_t *)array)[index];
  default:
    return (uint32_t)XXH3_64bits((const char *)array + (size_t)index * opaque_size, opaque_size);
  }
}

void number_store(anyblas_type type, void *array, int64_t index, number value) {
  const size_t opaque_size = type - ANYBLAS_BYTES(0);
  const double re = creal(value);
  switch (type) {
  case ANYBLAS_F16: ((cl_half *)array)[index] = cl_half_from_double(re, CL_HALF_RTE); break;
  case ANYBLAS_BF16: ((uint16_t *)array)[index] = bfloat_from_double(re); break;
  case ANYBLAS_F32: ((float *)array)[index] = (float)re; break;
  case ANYBLAS_F64: ((double *)array)[index] = re; break;
  case ANYBLAS_C32: ((float complex *)array)[index] = (float complex)value; break;
  case ANYBLAS_C64: ((double complex *)array)[index] = value; break;
  case ANYBLAS_U64: ((int64_t *)array)[index] = whole(re); break;
  case ANYBLAS_I8:
    ((int8_t *)array)[index] = (int8_t)fmin(fmax(rint(re), INT8_MIN), INT8_MAX);
    break;
  case ANYBLAS_U32:
  case ANYBLAS_I32: ((uint32_t *)array)[index] = (uint32_t)whole(re); break;
  default:
    for (size_t i = 0; i < opaque_size; i++)
      ((uint8_t *)array)[(size_t)index * opaque_size + i] =
          (uint8_t)XXH32(&re, sizeof re, (uint32_t)i);
  }
}
