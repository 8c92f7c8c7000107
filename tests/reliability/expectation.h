// A problem's operands on the host, before and after a right call.
//
// Netlib's BLAS is the judge wherever it has the routine. It gets small integers, so any order of
// summing gives its result exactly. The other routines are held to the program's equations.
#pragma once

#include "check/data.h"

typedef struct expectation {
  struct data given;    // NaN in all that must not be read, and a mark round all that is written
  struct data clean;    // the same numbers, without those
  struct data expected; // what Netlib makes of `given`, if it is the judge
  bool is_from_netlib;
  double roundings; // by which a result may differ from Netlib's
} expectation;

// With ones, results may be rounded a few times. A solve cannot take them.
enum values { USUAL_VALUES, ONES };

// `problem` must outlive the result.
expectation new_expectation(const struct problem *problem, enum values values);
void free_expectation(expectation *e);

// Compares every element of every buffer. `first_index` is what iamax counts from.
bool meets_expectation(const expectation *e, const struct data *found, int first_index,
                       struct text *why);

// Whether the inputs, or else all operands, still have the bits that they were given.
bool is_as_given(const expectation *e, const struct data *found, bool inputs_only,
                 struct text *why);
