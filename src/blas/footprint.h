// Whether two operands in the same memory share a byte.
#pragma once

#include "blas/view.h"

// An operand's batch. Only its stored elements count, and a unit diagonal is not stored.
typedef struct footprint {
  view view;
  int64_t origin; // of its buffer in that memory, in bytes
  int64_t batch;
  const cl_long *table; // if the view is listed
} footprint;

// With `but_in_step`, an element that has the same place in both, such as (i, j) of the same item,
// does not count. The answer is false if finding out would take long, or more memory than there is.
bool ab_share_elements(const footprint *first, const footprint *second, bool but_in_step);
