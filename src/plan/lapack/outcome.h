// How a driver leaves its output alone after a failure that only the device knows of. It works in
// scratch, and then copies the results back times one, or keeps the old values times one.
#pragma once

#include "plan/lapack/panel.h"

typedef struct outcome {
  view info, scalars;
  bool has_norms;
  device_scalar places[OUTCOME_SCALARS];
} outcome;

const char *ab_take_outcome(planner *p, const lapack_problem *f, outcome *o);

// Sets the scalars from info; and if there is a triangle, first sets info from its diagonal.
const char *ab_find_outcome(planner *p, const outcome *o, const view *triangle);

static inline scalar outcome_scalar(const outcome *o, int which) {
  return (scalar){.re = 1, .on_device = &o->places[which]};
}

const char *ab_keep_on_success(planner *p, const outcome *o, view result, view output);

// How many of `cols` columns of `rows` elements half the remaining scratch holds; at least 1.
int64_t ab_affordable_columns(const planner *p, anyblas_type type, int64_t rows, int64_t cols);
