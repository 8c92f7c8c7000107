// What tuning records tell problems apart by, as in "gemm f32 nt-unaligned 4093x4097x4089".
#pragma once

#include "base/text.h"
#include "plan/solver.h"

enum { MAX_SIZES = 4, ANY_FORM = -1 };

// All that makes another kernel, or another solver, the best.
typedef struct variant {
  int form;        // an operation, or which way each matrix lies
  unsigned traits; // structure and alignment
} variant;

typedef struct shape {
  problem_kind kind;
  anyblas_type type;
  variant variant;
  int64_t sizes[MAX_SIZES]; // the family's own, then the batch, then ones
} shape;

// False if the problem is not one that records can name.
bool ab_shape_of(const struct planner *p, const problem *whole, shape *to);

// Without the batch; 0 for a family that has no shapes.
int ab_size_count(problem_kind kind);

anyblas_status ab_parse_variant(problem_kind kind, const char *word, size_t length, variant *to);
void ab_append_kind(text *to, const shape *s); // all but the sizes
void ab_append_shape(text *to, const shape *s);

// The sizes that a record gives: a batch of one is left out.
static inline int written_size_count(const shape *s) {
  return ab_size_count(s->kind) + (s->sizes[ab_size_count(s->kind)] > 1);
}
