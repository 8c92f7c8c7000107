// Hints name the solvers to try first, as text: "gemm_tiled tile_m=64 split_k=4; map_lines".
#pragma once

#include "base/text.h"
#include "plan/solver.h"

// A solver, and values for those of its parameters whose bits are set in `given`.
typedef struct solver_hint {
  problem_kind kind;
  choice choice;
  unsigned given;
} solver_hint;

typedef struct solver_hints {
  int count;
  solver_hint list[8];
} solver_hints;

anyblas_status ab_parse_hints(const char *words, solver_hints *to);

void ab_append_choice(text *to, const choice *c);
