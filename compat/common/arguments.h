// A classic BLAS call as data. Each exported function of the three drop-ins fills in `arguments`;
// the routine's row of the table (routines.gen.c) tells what they mean.
#pragma once

#include <anyblas.h>

#include <stdbool.h>

typedef enum option {
  OPTION_NONE,
  OPTION_LAYOUT,
  OPTION_SIDE,
  OPTION_UPLO,
  OPTION_TRANS_A,
  OPTION_TRANS_B,
  OPTION_DIAG,
  OPTION_COUNT
} option;

// The values of the options, as in CBLAS.
enum { ROW_MAJOR = 101, COLUMN_MAJOR };
enum { NO_TRANSPOSE = 111, TRANSPOSE, CONJUGATE_TRANSPOSE };
enum { UPPER = 121, LOWER };
enum { NON_UNIT = 131, UNIT };
enum { LEFT = 141, RIGHT };

typedef enum size_name {
  SIZE_M,
  SIZE_N,
  SIZE_K,
  SIZE_KL,
  SIZE_KU,
  SIZE_MIN_MN, // these two follow from m and n, for LAPACK's operands
  SIZE_MAX_MN,
  SIZE_COUNT
} size_name;

enum { MOST_OPERANDS = 5 };

typedef struct operand_rule {
  char letter; // under which its faults are reported
  enum { FULL, BANDED, PACKED, VECTOR, ELEMENTS } storage;
  enum { INPUT, OUTPUT, INOUT } access;
  enum { SAME, REAL_PART, INDEX, INTEGER, WIDENED } element; // beside the call's type
  uint8_t positions[2];   // of its leading dimension or increment
  size_name shapes[2][2]; // rows (or length) and columns as stored; the second once reshaped
  option reshaped_by, transposed_by;
  bool triangle;
  int count; // of ELEMENTS
} operand_rule;

enum {
  HAS_ALPHA = 1 << 0,
  HAS_BETA = 1 << 1,
  FORWARD_ONLY = 1 << 2, // a vector whose increment is not positive counts as empty
  FORWARD_ONLY_IN_CLBLAS = 1 << 3,
  NEVER_CONJUGATES = 1 << 4, // these two: what transposing means for complex types
  ALWAYS_CONJUGATES = 1 << 5,
  HAS_WORKSPACE = 1 << 6
};

enum { LAPACK_LEVEL = 4 };

typedef struct arguments arguments;

// What is loaded into other people's programs takes the table alone, and needs no OpenCL.
#ifdef WITHOUT_LIBANYBLAS
#define NATIVE(call) NULL
#else
#define NATIVE(call) call
#endif

// A position counts from 1 in the CBLAS call, and is 0 where the routine lacks the argument.
// The second of a pair is the one that the reference CBLAS reports for a row-major call.
typedef struct routine {
  const char *name;
  anyblas_status (*call)(const arguments *a, const anyblas_call *call);
  double (*flops)(const arguments *a); // for each real element of the output; null below Level 3
  int level;
  unsigned traits;
  uint8_t option_positions[OPTION_COUNT], size_positions[SIZE_COUNT][2];
  int operand_count;
  operand_rule operands[MOST_OPERANDS];
} routine;

typedef struct placement {
  void *memory;         // a cl_mem, or a host pointer
  int64_t offset, step; // the step is a leading dimension or an increment
} placement;

struct arguments {
  const routine *routine;
  anyblas_type type;
  bool one_based; // for an index result
  int options[OPTION_COUNT];
  int64_t sizes[SIZE_COUNT];
  anyblas_scalar alpha, beta;
  placement operands[MOST_OPERANDS];
};

static inline bool has_size(const arguments *a, size_name size) {
  return a->routine->size_positions[size][0];
}

static inline bool is_lapack(const routine *r) { return r->level == LAPACK_LEVEL; }

static inline bool is_complex_call(const arguments *a) {
  return a->type == ANYBLAS_C32 || a->type == ANYBLAS_C64;
}

static inline bool is_row_major(const arguments *a) {
  return a->options[OPTION_LAYOUT] == ROW_MAJOR;
}

static inline anyblas_side side_of(const arguments *a) {
  return a->options[OPTION_SIDE] == RIGHT ? ANYBLAS_RIGHT : ANYBLAS_LEFT;
}

// The first option whose value is unknown, or OPTION_NONE.
option unknown_option(const arguments *a);

// Whether a complex rank update is asked for the kind of transpose that it does not have.
bool has_foreign_transpose(const arguments *a);

// The names of the rows (or length) and the columns of an operand, as stored.
const size_name *shape_of(const arguments *a, int operand);

anyblas_type element_type(const arguments *a, int operand);

// An operand's storage as `count` lines of `length` neighbouring elements, `pitch` apart.
typedef struct lines {
  int64_t length, count, pitch;
} lines;
lines lines_of(const arguments *a, int operand);

// Whether its leading dimension is too small, or its increment is zero.
bool has_bad_step(const arguments *a, int operand);

// For operands in buffers.
anyblas_matrix matrix_of(const arguments *a, int operand);
anyblas_vector vector_of(const arguments *a, int operand);
