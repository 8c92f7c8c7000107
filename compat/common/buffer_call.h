// What CLBlast and clBLAS have in common: scalars, checks and most status codes.
#pragma once

#include "common/routines.gen.h"

#include <CL/cl_half.h>

static inline anyblas_scalar from_half(cl_half x) { return anyblas_real(cl_half_to_float(x)); }
static inline anyblas_scalar from_float2(cl_float2 x) { return anyblas_complex(x.s[0], x.s[1]); }
static inline anyblas_scalar from_double2(cl_double2 x) { return anyblas_complex(x.s[0], x.s[1]); }

enum { INVALID_DIMENSION = -1017 };

// Programs pass read-only buffers as outputs, and the originals and the drivers let them.
enum { CALL_FLAGS = ANYBLAS_IGNORE_ACCESS_FLAGS };

// Where the two libraries' codes differ.
typedef struct dialect {
  int no_double, other_failure;
  int invalid_element, small_element; // for ELEMENTS; 0 if they are reported as vectors
} dialect;

// Refuses what the native API would take and these libraries do not: empty sizes, zero increments.
int check_arguments(const dialect *d, const arguments *a);

// The code for the native call on `a` that has just failed.
int code_of_failed_call(const dialect *d, const arguments *a);

// The code for this thread's latest native failure, where no operand is to blame.
int code_of_last_error(const dialect *d);

// The code for a buffer that is invalid, or holds fewer than `bytes`; otherwise 0.
int code_of_buffer(char letter, cl_mem buffer, uint64_t bytes);

// Checks, calls and counts. `name` is the exported function's.
int run_on_buffers(const dialect *d, const char *name, const arguments *a,
                   const anyblas_call *call);

// Counts a call for `anyblas run --report`, and returns `code`.
int tallied(const char *name, cl_command_queue queue, int code);

static inline uint64_t saturated_product(uint64_t x, uint64_t y) {
  uint64_t product;
  return __builtin_mul_overflow(x, y, &product) ? UINT64_MAX : product;
}

static inline uint64_t saturated_sum(uint64_t x, uint64_t y) {
  return x > UINT64_MAX - y ? UINT64_MAX : x + y;
}
