// The choices in a plan, for tuners and for ANYBLAS_REPORT_TUNING.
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

// As tuning records. After each come comments that list what else could be chosen.
void ab_append_decisions(text *to, const struct planner *plan);

// False if memory runs out.
bool ab_export_decisions(anyblas_decisions *to, const struct planner *plan);
