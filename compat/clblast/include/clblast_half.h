/* CLBlast's host conversions of half precision.  SPDX-License-Identifier: Apache-2.0 */
#ifndef CLBLAST_HALF_H_
#define CLBLAST_HALF_H_

typedef unsigned short half;

typedef union ConversionBits_ {
  unsigned int i32;
  float f32;
} ConversionBits;

/* Rounds toward zero, except that magnitudes from 65536 up become infinite. */
static inline half FloatToHalf(float value) {
  ConversionBits bits;
  bits.f32 = value;
  const unsigned int sign = bits.i32 >> 16 & 0x8000;
  bits.i32 &= 0x7FFFFFFF;
  if (bits.i32 > 0x7F800000) return (half)(sign | 0x7E00 | (bits.i32 >> 13 & 0x3FF));
  if (bits.f32 >= 65536.0F) return (half)(sign | 0x7C00);
  if (bits.f32 < 1 / 16384.0F) return (half)(sign | (unsigned int)(bits.f32 * 16777216.0F));
  return (half)(sign | ((bits.i32 >> 13) - ((127 - 15) << 10)));
}

static inline float HalfToFloat(half value) {
  const unsigned int magnitude = value & 0x7FFFU;
  ConversionBits bits;
  if (magnitude < 0x400)
    bits.f32 = (float)magnitude / 16777216.0F;
  else
    bits.i32 = (magnitude + ((magnitude < 0x7C00 ? 127U - 15 : 255U - 31) << 10)) << 13;
  bits.i32 |= (value & 0x8000U) << 16;
  return bits.f32;
}

#endif
