// Element-by-element updates.
#pragma once

#include "blas/view.h"

struct problem;

// y = alpha x + beta y, wherever y is stored. x may have any structure, and another type.
// y's rows are its closer elements.
typedef struct map_problem {
  scalar alpha, beta;
  view x, y;
  int64_t batch;
} map_problem;

struct problem ab_axpby_problem(scalar alpha, view x, scalar beta, view y, int64_t batch);

// y = beta y, where a zero beta clears y unread.
struct problem ab_scale_problem(scalar beta, view y, int64_t batch);
