/* The contents of a problem's buffers, on the host. */
#pragma once

#include "cases/problem.h"

/* Random contents repeat after this many elements. That makes filling as fast as copying, and a
 * long sum cheap to check. It is prime, so that no tile or leading dimension falls in step. */
enum { DATA_PERIOD = 65521 };

/* Start from zeroes. The memory is kept from one problem to the next: fresh pages are slow. */
struct data {
  const struct problem *problem;
  void *buffers[OPERAND_END];
  size_t capacities[OPERAND_END];
};

static inline double square_of(number x) { return creal(x) * creal(x) + cimag(x) * cimag(x); }

/* What rounding explains in a sum of so many terms, over the root of the sum of their squares. */
double relative_error_of_sum(const struct blas_case *c, double terms);

/* Uniform in (-1, 1). */
double next_random(uint64_t *state);

/* Makes room, and leaves the contents undefined. */
void data_reserve(struct data *data, const struct problem *problem);

/* The same problem gets the same contents: random inputs, and poison in pure outputs. */
void data_generate(struct data *data, const struct problem *problem);

void data_release(struct data *data);

/* An element of the operand as the formula sees it: transposed, conjugated and mirrored. */
number data_get(const struct data *data, enum symbol name, int64_t item, int64_t i, int64_t j);

/* Sets an element as it is stored. */
void data_set(struct data *data, enum symbol name, int64_t item, int64_t row, int64_t col,
              number value);

/* How many calls may follow each other before the outputs could overflow or fade away. */
int64_t data_safe_calls(const struct problem *problem);
