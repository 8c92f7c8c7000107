// The choices in a plan as tuning records, for ANYBLAS_REPORT_TUNING.
#pragma once

#include "plan/shape.h"

typedef struct decision {
  problem problem;
  shape shape;
  choice choice;
  double weight;
} decision;

// A recipe has many parts of one family and variant. The largest stands for them all. The last
// place is kept for the whole.
typedef struct decisions {
  int count;
  decision list[12];
} decisions;

void ab_note_decision(const struct planner *p, const problem *part, const choice *c, bool is_whole);

// After each record come comments that list what else could be chosen. `anyblas tune` reads them.
void ab_append_decisions(text *to, const struct planner *plan);
