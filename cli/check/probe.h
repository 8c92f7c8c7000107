/* Random vectors to multiply both sides of a matrix equation by. That checks every element of a
 * factorization in O(n^2), as in Freivalds's algorithm. */
#pragma once

#include "check/data.h"

/* The functions that take a probe use it up. */
struct probe {
  int64_t length;
  struct probe_element {
    number value;
    double squares; /* of all the terms that it is the sum of */
  } * elements;
  bool is_reflected; /* so its errors are bounded in norm, not element by element */
};

enum part { WHOLE, UPPER, LOWER, UNIT_UPPER, UNIT_LOWER, HERMITIAN_UPPER, HERMITIAN_LOWER };

/* A part of the first rows and columns of a matrix as it is stored, and how to apply it. */
struct factor {
  const struct data *data;
  enum symbol name;
  int64_t item, rows, cols;
  enum part part;
  bool is_transposed, is_conjugated;
};

static inline struct factor adjoint_of(struct factor a) {
  a.is_transposed = !a.is_transposed, a.is_conjugated = !a.is_conjugated;
  return a;
}

/* Ones with random signs: the same for the same length. */
struct probe random_probe(int64_t length);

/* Cuts it, or adds zeros. */
struct probe probe_resized(struct probe x, int64_t length);

struct probe probe_times(struct factor a, struct probe x);

/* Swaps the rows that LAPACK's pivots name, from the first pivot on, or else from the last. */
struct probe probe_swapped(const struct data *data, int64_t item, bool backwards, struct probe x);

/* Q x or Q^H x, where the columns of `v` and the operand TAU hold Q as geqrf leaves it. */
struct probe probe_reflected(struct factor v, struct probe x);

/* Whether the two differ by no more than `relative_error` times the size of their terms. */
bool probes_agree(struct probe x, struct probe y, double relative_error, struct text *why);

/* The largest square of an element below the diagonal. */
double largest_square_below(struct factor a);
