// Copies inputs of 8 or 16 bits to aligned scratch: kernels/gemm/align.cl.
#pragma once

#include "plan/gemm/launch.h"

// Both have contiguous columns. The copy may have more rows, which get zeros.
typedef struct alignment {
  view from, copy; // of no type if this input needs none
  int64_t items;
} alignment;

bool ab_can_align(const planner *p, const view *input);

// A launch takes longer than most of these copies, so both share one.
const char *ab_align_inputs(planner *p, const alignment *a, const alignment *b);
