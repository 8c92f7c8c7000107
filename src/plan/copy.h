// Plain, aligned copies of matrices in scratch.
#pragma once

#include "plan/planner.h"

// The scratch that a copy of `rows` by `cols` of v takes.
int64_t ab_copy_bytes(const view *v, int64_t rows, int64_t cols, int64_t batch);

// Replaces *v with a copy of it. A mirrored half is filled in, and a triangle gets its zeros.
const char *ab_plan_copy(planner *p, view *v, int64_t batch);
