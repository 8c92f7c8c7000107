// Element types and host scalars.
#pragma once

#include "anyblas.h"

#include <stdbool.h>

typedef struct scalar {
  double re, im;
} scalar;

static const scalar ZERO = {0, 0}, ONE = {1, 0}, MINUS_ONE = {-1, 0};

static inline bool is_zero(scalar s) { return s.re == 0 && s.im == 0; }
static inline bool is_one(scalar s) { return s.re == 1 && s.im == 0; }

static inline bool is_number(anyblas_type t) { return t >= ANYBLAS_F16 && t <= ANYBLAS_C64; }
static inline bool is_complex(anyblas_type t) { return t == ANYBLAS_C32 || t == ANYBLAS_C64; }
static inline bool is_double(anyblas_type t) { return t == ANYBLAS_F64 || t == ANYBLAS_C64; }
static inline bool is_16_bit(anyblas_type t) { return t == ANYBLAS_F16 || t == ANYBLAS_BF16; }
static inline bool is_integer(anyblas_type t) { return t == ANYBLAS_I8 || t == ANYBLAS_I32; }

// The type in which elements of type `t` are scaled and, but for integers, multiplied and summed.
static inline anyblas_type arithmetic_type(anyblas_type t) {
  return is_16_bit(t) || is_integer(t) ? ANYBLAS_F32 : t;
}

static inline anyblas_type sum_type_of(anyblas_type t) {
  return is_integer(t) ? ANYBLAS_I32 : arithmetic_type(t);
}

// The type of a magnitude of `t`.
static inline anyblas_type real_type(anyblas_type t) {
  return t == ANYBLAS_C32 ? ANYBLAS_F32 : t == ANYBLAS_C64 ? ANYBLAS_F64 : t;
}

// In bytes; 0 for an unknown type.
static inline int64_t type_size(anyblas_type t) {
  static const int64_t sizes[] = {0, 2, 2, 4, 8, 8, 16, 4, 8, 1, 4};
  if (t <= ANYBLAS_I32) return sizes[t];
  const anyblas_type opaque_size = t - ANYBLAS_BYTES(0);
  return opaque_size <= 1u << 24 ? opaque_size : 0;
}

// LONGEST_RUN of kernels/lib/number.cl.
static inline int longest_run(anyblas_type t) { return (int)(16 / type_size(arithmetic_type(t))); }

static inline const char *type_name(anyblas_type t) {
  static const char *const names[] = {"unset", "f16", "bf16", "f32", "f64", "c32",
                                      "c64",   "u32", "u64",  "i8",  "i32"};
  return t <= ANYBLAS_I32 ? names[t] : "opaque bytes";
}
