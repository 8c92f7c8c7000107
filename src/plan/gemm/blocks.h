// Cuts a product into blocks whose packed inputs fit in scratch.
#pragma once

#include "plan/gemm/launch.h"

typedef struct block {
  int64_t m, n, k, batch;
} block;

// The scratch that a block takes for each operand.
typedef struct block_bytes {
  int64_t a, b, c;
} block_bytes;

typedef struct block_recipe {
  block_bytes (*measure)(const planner *p, const gemm_problem *g, block b);
  const char *(*multiply)(planner *p, const gemm_problem *part, const int values[]);
  int64_t room;      // for a block, out of the scratch that is left
  double most_depth; // k is halved ahead of a side, while it is more than this times that side
} block_recipe;

const char *ab_plan_in_blocks(planner *p, const gemm_problem *g, const block_recipe *recipe,
                              const int values[]);

// Leaves some of the scratch to a block's mainloop.
static inline int64_t ab_room_for_blocks(const planner *p) { return ab_scratch_left(p) / 8 * 7; }
