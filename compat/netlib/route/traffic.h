// What a call on host pointers reads, writes and computes.
#pragma once

#include "common/arguments.h"

static inline bool is_single(anyblas_type type) {
  return type == ANYBLAS_F32 || type == ANYBLAS_C32;
}

static inline bool is_zero(anyblas_scalar x) { return x.re == 0 && x.im == 0; }

int64_t element_bytes(const arguments *a, int operand);
bool is_read(const arguments *a, int operand);
bool is_written(const arguments *a, int operand);

// Both ways together.
double bytes_moved(const arguments *a);

// For Level 3 and LAPACK.
double flops_of(const arguments *a);

// Whether an output may share an element with another operand. Blocks of one matrix are told apart
// exactly; operands whose lines have different pitches, by their extents alone.
bool has_overlap(const arguments *a);
