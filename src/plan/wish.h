// Choices as text: "gemm_tiled tile_m=64 split_k=4; map_lines".
#pragma once

#include "base/text.h"
#include "plan/solver.h"

// A solver, and values for those of its parameters whose bits are set in `given`.
typedef struct wish {
  problem_kind kind;
  choice choice;
  unsigned given;
} wish;

typedef struct wishes {
  int count;
  wish list[8];
} wishes;

anyblas_status ab_parse_wishes(const char *words, wishes *to);

void ab_append_choice(text *to, const choice *c);
