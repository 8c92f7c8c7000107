// Arithmetic in NUMBER_TYPE, and its conversion to and from storage. Only this file knows half,
// bfloat16 and complex. A `type` argument is always a constant, so the tests of it fold away.

#define F16 1
#define BF16 2
#define F32 3
#define F64 4
#define C32 5
#define C64 6
#define I8 9
// These ride in the bits of a float, from the low end: they may be moved, but no more.
#define I32 10
#define RAW8 11
#define RAW16 12

#define IS_COMPLEX (NUMBER_TYPE == C32 || NUMBER_TYPE == C64)
#define IS_DOUBLE (NUMBER_TYPE == F64 || NUMBER_TYPE == C64)
#define SIZE_OF(type)                                                                              \
  ((type) == I8 || (type) == RAW8      ? 1                                                         \
   : (type) <= BF16 || (type) == RAW16 ? 2                                                         \
   : (type) == F32 || (type) == I32    ? 4                                                         \
   : (type) == C64                     ? 16                                                        \
                                       : 8)
#define PARTS (IS_COMPLEX ? 2 : 1)

#pragma OPENCL FP_CONTRACT ON

#if IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 real2;
#else
typedef float real;
typedef float2 real2;
#endif

#if IS_COMPLEX
typedef real2 number;

INLINE number from_real(real x) { return (number)(x, 0); }
INLINE real real_part(number x) { return x.x; }
INLINE bool is_zero(number x) { return x.x == 0 && x.y == 0; }
INLINE number conjugate_if(bool wanted, number x) { return (number)(x.x, wanted ? -x.y : x.y); }
INLINE number multiply(number a, number b) {
  return (number)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
// Adds a times one part of b: 0 is the real part, and 1 the imaginary.
INLINE number multiply_add_part(number a, number b, int part, number c) {
  return part ? (number)(-a.y * b.y + c.x, a.x * b.y + c.y)
              : (number)(a.x * b.x + c.x, a.y * b.x + c.y);
}
INLINE number multiply_add(number a, number b, number c) {
  return multiply_add_part(a, b, 1, multiply_add_part(a, b, 0, c));
}
INLINE number from_parts(real re, real im) { return (number)(re, im); }
INLINE real part_of(number x, int part) { return part ? x.y : x.x; }
// For alpha and beta: a real factor must not turn an infinite part into NaN.
INLINE number scaled(number factor, number x) {
  return factor.y == 0 ? factor.x * x : multiply(factor, x);
}
// Smith's method: squaring the divisor could overflow or underflow.
INLINE number divide(number a, number b) {
  const bool turned = fabs(b.y) > fabs(b.x);
  const number top = turned ? (number)(a.y, -a.x) : a, bottom = turned ? (number)(b.y, -b.x) : b;
  const real ratio = bottom.y / bottom.x;
  return (number)(top.x + top.y * ratio, top.y - top.x * ratio) / (bottom.x + bottom.y * ratio);
}
#else
typedef real number;

INLINE number from_real(real x) { return x; }
INLINE real real_part(number x) { return x; }
INLINE bool is_zero(number x) { return x == 0; }
INLINE number conjugate_if(bool wanted, number x) { return x; }
INLINE number multiply(number a, number b) { return a * b; }
INLINE number multiply_add(number a, number b, number c) { return a * b + c; }
INLINE number multiply_add_part(number a, number b, int part, number c) { return a * b + c; }
INLINE number from_parts(real re, real im) { return re; }
INLINE real part_of(number x, int part) { return x; }
INLINE number scaled(number factor, number x) { return factor * x; }
INLINE number divide(number a, number b) { return a / b; }
#endif

// ---- The 16-bit formats, which need no extension this way

INLINE float widen_16(int type, ushort bits) {
  return type == F16 ? vload_half(0, (const half *)&bits) : as_float((uint)bits << 16);
}

INLINE ushort narrow_16(int type, float x) {
  if (type == F16) {
    ushort bits;
    vstore_half_rte(x, 0, (half *)&bits);
    return bits;
  }
  const uint bits = as_uint(x);
  return (ushort)(isnan(x) ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

#if IS_DOUBLE
// Rounds to the odd neighbour, so that a second rounding, to 16 bits, is right for x itself.
INLINE float before_narrowing(double x) {
  const float nearest = (float)x;
  if (nearest == x || isnan(x)) return nearest;
  return as_float(as_uint(nearest) - (fabs((double)nearest) > fabs(x) ? 1 : 0) | 1);
}
#else
INLINE float before_narrowing(float x) { return x; }
#endif

// ---- Single elements, stored no more precisely than they are computed

INLINE number load_number(int type, global const void *base, index_t at) {
  if (type == F16) return from_real(vload_half(0, (global const half *)base + at));
  if (type == BF16) return from_real(widen_16(BF16, ((global const ushort *)base)[at]));
#if NUMBER_TYPE == F32
  if (type == I8) return ((global const char *)base)[at];
  if (type == RAW8) return as_float((uint)((global const uchar *)base)[at]);
  if (type == RAW16) return as_float((uint)((global const ushort *)base)[at]);
#elif NUMBER_TYPE == F64
  if (type == F32) return ((global const float *)base)[at];
#elif NUMBER_TYPE == C64
  if (type == C32) return convert_double2(((global const float2 *)base)[at]);
#endif
  return ((global const number *)base)[at];
}

INLINE void store_number(int type, global void *base, index_t at, number x) {
  if (type == F16)
    vstore_half_rte(before_narrowing(real_part(x)), 0, (global half *)base + at);
  else if (type == BF16)
    ((global ushort *)base)[at] = narrow_16(BF16, before_narrowing(real_part(x)));
#if NUMBER_TYPE == F32
  else if (type == I8)
    ((global char *)base)[at] = convert_char_sat_rte(x);
  else if (type == RAW8)
    ((global uchar *)base)[at] = (uchar)as_uint(x);
  else if (type == RAW16)
    ((global ushort *)base)[at] = (ushort)as_uint(x);
#elif NUMBER_TYPE == F64
  else if (type == F32)
    ((global float *)base)[at] = (float)x;
#elif NUMBER_TYPE == C64
  else if (type == C32)
    ((global float2 *)base)[at] = convert_float2(x);
#endif
  else
    ((global number *)base)[at] = x;
}

// ---- Runs: 1, 2 or 4 neighbouring elements, aligned to their joint size, moved in one access

#define LONGEST_RUN (16 / SIZE_OF(NUMBER_TYPE))

typedef union {
  uint4 sixteen_bytes;
  uint2 eight_bytes;
  uint four_bytes;
  ushort halves[8];
  char chars[16];
  real reals[LONGEST_RUN * PARTS];
  number numbers[LONGEST_RUN];
} run;

INLINE run zero_run(void) {
  const run r = {(uint4)0};
  return r;
}

// Loading and converting are apart, so that other work can hide the wait between them.
INLINE run load_run(int type, global const void *base, index_t at, int count) {
  const int bytes = count * SIZE_OF(type);
  global const void *from = type == I8 ? (global const void *)((global const char *)base + at)
                            : type <= BF16
                                ? (global const void *)((global const ushort *)base + at)
                                : (global const void *)((global const number *)base + at);
  run r = zero_run();
  if (bytes == 16) r.sixteen_bytes = *(global const uint4 *)from;
  if (bytes == 8) r.eight_bytes = *(global const uint2 *)from;
  if (bytes == 4) r.four_bytes = *(global const uint *)from;
  if (bytes == 2) r.four_bytes = *(global const ushort *)from;
  if (bytes == 1) r.four_bytes = *(global const uchar *)from;
  return r;
}

INLINE number run_element(int type, run r, int i) {
  if (type == I8) return from_real(r.chars[i]);
  return type <= BF16 ? from_real(widen_16(type, r.halves[i])) : r.numbers[i];
}

// Narrow elements are joined as vectors: NVIDIA's compiler would put a union of them in memory.
INLINE uint joined_halves(int type, const number *x) {
  return as_uint((ushort2)(narrow_16(type, real_part(x[0])), narrow_16(type, real_part(x[1]))));
}

INLINE char2 two_bytes(const number *x) {
  return (char2)(convert_char_sat_rte(real_part(x[0])), convert_char_sat_rte(real_part(x[1])));
}

INLINE void store_run(int type, global void *base, index_t at, int count, const number *x) {
  global void *to = type == I8     ? (global void *)((global char *)base + at)
                    : type <= BF16 ? (global void *)((global ushort *)base + at)
                                   : (global void *)((global number *)base + at);
  run r = zero_run();
  UNROLL
  for (int i = 0; i < LONGEST_RUN; i++)
    if (i < count) r.numbers[i] = x[i];
  if (count == 1)
    store_number(type, base, at, x[0]);
  else if (type == I8 && count == 2)
    *(global char2 *)to = two_bytes(x);
  else if (type == I8)
    *(global char4 *)to = (char4)(two_bytes(x), two_bytes(x + 2));
  else if (type <= BF16 && count == 2)
    *(global uint *)to = joined_halves(type, x);
  else if (type <= BF16)
    *(global uint2 *)to = (uint2)(joined_halves(type, x), joined_halves(type, x + 2));
  else if (count * SIZE_OF(type) == 16)
    *(global uint4 *)to = r.sixteen_bytes;
  else
    *(global uint2 *)to = r.eight_bytes;
}

// In local memory a run holds its real parts, then its imaginary parts. Both parts of a number then
// land in one bank of registers, which leaves the other bank free for its sums.

INLINE void load_local_run(local const real *from, int count, number *x) {
  const int bytes = count * SIZE_OF(NUMBER_TYPE);
  run r;
  if (bytes == 16) r.sixteen_bytes = *(local const uint4 *)from;
  if (bytes == 8) r.eight_bytes = *(local const uint2 *)from;
  if (bytes == 4) r.reals[0] = *from;
  UNROLL
  for (int i = 0; i < LONGEST_RUN; i++)
    if (i < count) x[i] = from_parts(r.reals[i], r.reals[(PARTS - 1) * count + i]);
}

INLINE void store_local_run(local real *to, int count, const number *x) {
  const int bytes = count * SIZE_OF(NUMBER_TYPE);
  run r = zero_run();
  UNROLL
  for (int i = 0; i < LONGEST_RUN * PARTS; i++)
    if (i < count * PARTS) r.reals[i] = part_of(x[i % count], i / count);
  if (bytes == 16) *(local uint4 *)to = r.sixteen_bytes;
  if (bytes == 8) *(local uint2 *)to = r.eight_bytes;
  if (bytes == 4) *to = r.reals[0];
}

// Stores one number of a run of `count`; `to` is the place of its real part.
INLINE void store_in_local_run(local real *to, int count, number x) {
  to[0] = part_of(x, 0);
  if (IS_COMPLEX) to[count] = part_of(x, 1);
}
