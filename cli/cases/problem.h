/* What follows from a case's layout: its elements' addresses, and the work of one call. */
#pragma once

#include "cases/case.h"
#include "routines/layout.h"

/* Refuses windows that do not fit their image, and sizes whose arithmetic could overflow. */
bool problem_is_possible(const struct blas_case *c, struct text *why);

/* The limit that the other sizes set on k; infinite for most routines. */
double most_reflectors_or_pivots(const struct blas_case *c);

/* Floating-point operations, or else the bytes that must be read and written. */
double problem_work(const struct problem *problem);

static inline bool operand_holds(const struct operand *operand, int64_t row, int64_t col) {
  return row - col <= operand->kl && col - row <= operand->ku;
}

/* The index in the buffer of an element that the operand holds. */
int64_t operand_address(const struct operand *operand, int64_t item, int64_t row, int64_t col);
