// Cutting a product along k: to give more groups work, and to keep long sums accurate.
#pragma once

#include "plan/gemm/launch.h"

// Each addition to a float sum may err by 2^-24 of it, and all the same way. After this many, the
// errors still come to less than 1e-4.
enum { MOST_FLOAT_ADDITIONS = 4096 };

// The deepest k for a mainloop that adds its products one by one, in the arithmetic's type.
int64_t ab_most_depth(const gemm_problem *g);

// The same for a matrix unit.
int64_t ab_most_unit_depth(const gemm_problem *g);

// Adds one step that writes each slice's product to the next item of g->c.
typedef const char *gemm_mainloop(planner *p, const gemm_problem *g, const int values[],
                                  int64_t slices);

typedef struct k_split {
  gemm_mainloop *mainloop;
  const int *values;
  int64_t slices;     // wanted for speed
  int64_t most_depth; // of a slice; a multiple of 256
} k_split;

// Runs a mainloop on slices of k side by side, then adds them up. Where those would be too deep, it
// takes more of them, or several passes that each add to the last.
const char *ab_plan_split_k(planner *p, const gemm_problem *g, k_split split);

// Finishes g, whose product is the sum of `count` slices for each item.
const char *ab_join_slices(planner *p, const gemm_problem *g, const view *slices, int64_t count);

// Replaces *g by the bare product, with room in scratch for `count` slices of it.
const char *ab_redirect_to_sums(planner *p, gemm_problem *g, int64_t count);
