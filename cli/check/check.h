/* Checks a call's outputs against the routine's definition, worked out on the host in double. */
#ifndef CLI_CHECK_H
#define CLI_CHECK_H

#include "check/data.h"

/* One element of an output, and the terms that sum to zero if it is right. */
struct sample {
  const struct blas_case *c;
  const struct data *before, *after;
  enum symbol output;
  int64_t item, i, j;
  number sum;
  double squares, terms; /* of the terms that are not zero */
  double cost;
  bool is_explicit; /* the element is one of the terms, and the others come from inputs */
};

/* Adds a term that occurs `times` times. */
void sample_add(struct sample *sample, number term, double times);

/* Samples each output, corners first. Only the outputs of `after` are read. */
bool check_outputs(const struct data *before, const struct data *after, struct text *why);

/* Compares all else: inputs, padding, gaps and unreferenced triangles. It spoils `after`. */
bool check_the_rest(const struct data *before, struct data *after, struct text *why);

#endif
