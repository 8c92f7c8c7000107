// Legal calls, at random or from words. Each buffer is the smallest that BLAS allows.
#pragma once

#include "interfaces.h"

// Such as "gemm f32 24x24x512 nt beta=1".
struct problem problem_from_words(const char *words);

// One that the interface has a function for. If `is_ordinary`, no size is under 2, no increment is
// 0 and no scalar is 0 or 1, so that every argument matters.
struct problem random_problem(enum interface interface, const struct routine *routine,
                              anyblas_type type, bool is_ordinary);

bool interface_has(enum interface interface, const struct routine *routine, anyblas_type type);

static inline anyblas_type usual_type(const struct routine *routine) {
  return routine_has_type(routine, ANYBLAS_F32) ? ANYBLAS_F32 : ANYBLAS_C32;
}

// Each type costs its own compilations, so the quick run takes one for each routine.
bool is_tested_type(const struct routine *routine, anyblas_type type);

// Whether it has no way to work in place, and so is refused if the limit on scratch is too low.
bool needs_scratch(const struct routine *routine);

void choose_routine(enum interface interface, const struct routine **routine, anyblas_type *type);

// The bytes from the start of the buffer to the end of the last element.
size_t least_bytes(const struct problem *problem, enum symbol name);

// The case, then each operand's place.
struct text problem_text(const struct problem *problem);

// Visits the elements that the operand holds, with `at` as their index in its buffer.
#define FOR_EACH_ELEMENT(operand, items)                                                           \
  for (int64_t item = 0; item < (items); item++)                                                   \
    for (int64_t col = 0; col < (operand)->cols; col++)                                            \
      for (int64_t at = 0, row = col > (operand)->ku ? col - (operand)->ku : 0;                    \
           row < (operand)->rows && row - col <= (operand)->kl &&                                  \
           (at = operand_address(operand, item, row, col), true);                                  \
           row++)
