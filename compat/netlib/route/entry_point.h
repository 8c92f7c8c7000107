// Each function of the Fortran, CBLAS and LAPACK interfaces as data, and the reading of its
// arguments.
#pragma once

#include "common/arguments.h"

typedef struct parameter {
  enum __attribute__((packed)) {
    NO_MORE,
    AN_OPTION,
    A_SIZE,
    A_REAL_SCALAR, // the index is 0 for alpha, and 1 for beta
    A_COMPLEX_SCALAR,
    AN_OPERAND,
    AN_OPERAND_BY_VALUE,
    A_STEP,
    THE_RESULT,  // an operand that the function returns
    FOR_THE_HOST // LAPACK's workspace, and an info that can only tell of bad arguments
  } kind;
  uint8_t index;
} parameter;

// Fortran's hidden lengths count too.
enum { MOST_WORDS = 16, MOST_REALS = 2 };

typedef struct entry_point {
  const routine *routine;
  anyblas_type type;
  enum { RETURNS_NOTHING, RETURNS_INDEX, RETURNS_FLOAT, RETURNS_DOUBLE, RETURNS_COMPLEX } returns;
  char name[20];
  bool is_fortran;
  // The number of a call's words; the one that points to its output, or to LAPACK's A; and from
  // Level 3 on, those of three sizes whose product is near its work.
  uint8_t word_count, matrix_word, size_words[3];
  parameter parameters[MOST_WORDS];
} entry_point;

#include "netlib/route/entry_points.gen.h"

// Fortran's, CBLAS's in the same order, and LAPACK's.
extern const entry_point entry_points[2 * ENTRIES_PER_INTERFACE + LAPACK_ENTRIES];

// The BLAS function of that name, or null.
const entry_point *find_entry_point(const char *name);

typedef union real {
  float f32;
  double f64;
} real;

// The arguments as they came. Reals passed by value are apart, as they are in registers.
typedef struct raw_call {
  intptr_t words[MOST_WORDS]; // integers and pointers
  real reals[MOST_REALS];
  union {
    double _Complex c64;
    float _Complex c32;
    double f64;
    float f32;
    uint32_t index;
  } result;
} raw_call;

static inline void *pointer_in(intptr_t word) {
  return (void *)word; // NOLINT(performance-no-int-to-ptr)
}

// An integer that Fortran passes by reference.
static inline int64_t integer_at(const void *place, int bytes) {
  return bytes == 8 ? *(const int64_t *)place : *(const int32_t *)place;
}

// Operands may point into `call`.
arguments read_arguments(const entry_point *entry, raw_call *call, int integer_bytes);

typedef void (*host_function)(void);
