// Plain, aligned copies of matrices in scratch.
#pragma once

#include "plan/planner.h"

// In the source's order, neither side of a copy is strided.
typedef enum copy_order { SOURCE_ORDER, COLUMN_ORDER, ROW_ORDER } copy_order;

// The scratch that a copy of `rows` by `cols` of v takes.
int64_t ab_copy_bytes(const view *v, copy_order order, int64_t rows, int64_t cols, int64_t batch);

// Replaces *v with a copy of it, of `type`. A mirrored half is filled in, and a triangle gets its
// zeros.
const char *ab_plan_copy(planner *p, view *v, anyblas_type type, copy_order order, int64_t batch);

// The same in v's own type, as a general matrix: later steps will read the zeros of a triangle.
const char *ab_plan_plain_copy(planner *p, view *v);
