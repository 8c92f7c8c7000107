/* What the program knows of each routine. The parser, the operands, the work count, the check and
 * the calls to all four libraries follow from these tables. */
#ifndef CLI_ROUTINE_H
#define CLI_ROUTINE_H

#include "support/number.h"
#include "support/support.h"

/* The words of a signature, in BLAS's own notation. */
// clang-format off
enum symbol {
  NONE,
  /* Operands: matrices, vectors with an increment, and arrays without one. */
  A, B, C,
  X, Y, Z,
  RESULT, COSINE, SINE, D1, D2, X1, Y1, PARAM, IMAGE, COLUMNS, FILTERS, RESPONSES,
  ROW_SCALE, COL_SCALE, ROW_BIAS, COL_BIAS, /* of an EPILOGUE, if the case names them */
  OPERAND_END,
  /* Other parameters. BAND stands for nothing unless the routine is banded. */
  LAYOUT, SIDE, UPLO, TRANS_A, TRANS_B, DIAG, M, N, K, BAND, ALPHA, BETA,
  WINDOW, IMAGE_COUNT, FILTER_COUNT, EPILOGUE,
  /* Extents that follow from the parameters. */
  ONE, FIVE,
  SIDE_ORDER,       /* m on the left, n on the right */
  OP_ROWS, OP_COLS, /* of an m x n matrix after TRANS_A */
  STOPS,            /* the places where a window stops */
  PATCH,            /* the pixels under one filter */
  ALL_PIXELS, ALL_PATCHES, ALL_WEIGHTS, ALL_RESPONSES
};
// clang-format on

static inline bool is_operand(enum symbol symbol) { return symbol >= A && symbol < OPERAND_END; }
static inline bool is_matrix(enum symbol symbol) { return symbol >= A && symbol <= C; }
static inline bool is_vector(enum symbol symbol) { return symbol >= X && symbol <= Z; }
static inline bool is_fused(enum symbol symbol) {
  return symbol >= ROW_SCALE && symbol <= COL_BIAS;
}
static inline bool is_size(enum symbol symbol) { return symbol >= M && symbol <= BAND; }

enum access {
  UNUSED,
  READ,
  WRITTEN,
  UPDATED,     /* read and written */
  TRANSFORMED, /* updated by multiplication, so that repeated calls compound */
  BETA_SCALED  /* written if beta is 0, else updated */
};

enum structure { GENERAL, SYMMETRIC, HERMITIAN, TRIANGULAR };
enum storage { FULL, BANDED, PACKED };

struct sample;
struct data;

/* What routines with one signature and one formula share. */
struct form {
  const char *sizes;          /* those that a case gives, in order */
  enum symbol parameters[13]; /* in the order of CBLAS, up to NONE */
  struct {
    enum access access;
    enum symbol rows, cols; /* after any transposition */
  } operands[OPERAND_END];
  enum symbol structured; /* the operand that has the routine's structure and storage */
  bool shares_transpose;  /* TRANS_A applies to B as well */
  double alpha, beta;     /* the defaults; an alpha of 0 means 1 */
  /* An output element costs flops * depth. Without them, speed is counted in bytes. */
  double flops;
  enum symbol depth;
  void (*equation)(struct sample *sample);
  void (*prepare)(struct data *data); /* where random inputs will not do */
};

enum trait {
  CONJUGATES = 1 << 0,
  REAL_ALPHA = 1 << 1,
  REAL_BETA = 1 << 2,
  FLOAT_ALPHA = 1 << 3, /* anyblas takes a C number, not an anyblas_scalar */
  DOUBLE_ALPHA = 1 << 4,
  REAL_RESULT = 1 << 5,
  DOUBLE_RESULT = 1 << 6,
  INDEX_RESULT = 1 << 7,
  SEEKS_SMALLEST = 1 << 8,
  SEEKS_BY_VALUE = 1 << 9,
  STRIDED_BATCH = 1 << 10, /* has a strided_batched variant */
  LISTED_BATCH = 1 << 11,  /* takes lists of scalars and offsets */
  CONVERTS = 1 << 12       /* the output may have any type of the same domain */
};

struct routine {
  const char *name; /* anyblas_<name> is its function */
  const struct form *form;
  unsigned types; /* bit 1 << type for each */
  enum structure structure;
  enum storage storage;
  unsigned traits;
  const char *classic; /* names for f32, f64, c32 and c64, unless they are s<name> and so on */
};

extern const struct routine routines[];
extern const size_t routine_count;

static inline bool routine_has_type(const struct routine *routine, anyblas_type type) {
  return routine->types >> type & 1;
}

bool routine_takes(const struct routine *routine, enum symbol parameter);

/* Such as "sgemm" or "dznrm2"; empty if there is none. */
struct text routine_classic_name(const struct routine *routine, anyblas_type type);

/* Finds a routine by its own name, which sets *type to 0, or by a classic one. */
const struct routine *routine_find(const char *name, anyblas_type *type);

#endif
