/* A case laid out in memory: its operands, their addresses and the work of one call. */
#ifndef CLI_PROBLEM_H
#define CLI_PROBLEM_H

#include "cases/case.h"

/* A vector is a matrix of one column. Sizes are as stored, and count elements. */
struct operand {
  enum access access; /* never BETA_SCALED */
  anyblas_type type;
  enum structure structure;
  enum storage storage;
  char transpose;
  bool row_major, lower, unit;
  int64_t rows, cols;
  int64_t kl, ku; /* the diagonals that are stored, whatever the storage */
  int64_t offset, increment, ld, batch_stride;
  size_t bytes; /* of the whole buffer */
};

struct problem {
  struct blas_case c;
  struct operand operands[OPERAND_END];
  int64_t items;                 /* 1 unless it is a batch */
  int64_t out_height, out_width; /* the places where a window stops */
};

#define FOR_EACH_OPERAND(name, problem)                                                            \
  for (enum symbol name = A; (name) < OPERAND_END; (name)++)                                       \
    if ((problem)->operands[name].access != UNUSED)

/* Refuses windows that do not fit their image, and sizes whose arithmetic could overflow. */
bool problem_is_possible(const struct blas_case *c, struct text *why);

struct problem problem_of(const struct blas_case *c);

/* The value of M, N, K or one of the extents. */
int64_t problem_extent(const struct problem *problem, enum symbol extent);

/* Floating-point operations, or else the bytes that must be read and written. */
double problem_work(const struct problem *problem);
static inline bool counts_flops(const struct blas_case *c) { return c->routine->form->flops > 0; }

static inline bool operand_holds(const struct operand *operand, int64_t row, int64_t col) {
  return row - col <= operand->kl && col - row <= operand->ku;
}

/* The index in the buffer of an element that the operand holds. */
int64_t operand_address(const struct operand *operand, int64_t item, int64_t row, int64_t col);

#endif
