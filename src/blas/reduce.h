// Reductions of vectors to one element.
#pragma once

#include "blas/view.h"

struct problem;

typedef enum reduction {
  REDUCE_DOT,
  REDUCE_SUM,
  REDUCE_ASUM,
  REDUCE_NRM2,
  REDUCE_IAMAX,
  REDUCE_IAMIN,
  REDUCE_IMAX,
  REDUCE_IMIN
} reduction;

// The vectors may be empty, and the result is still written.
typedef struct reduce_problem {
  reduction reduction;
  anyblas_type sum_type; // of the arithmetic
  view x, y, result;     // y is for a dot product alone
  scalar addend;         // to a real dot product
  bool one_based;        // of an index
} reduce_problem;

static inline bool finds_index(reduction r) { return r >= REDUCE_IAMAX; }

struct problem ab_reduce_problem(reduction r, view x, view result, bool one_based);
struct problem ab_dot_problem(scalar addend, view x, view y, view result, anyblas_type sum_type);
