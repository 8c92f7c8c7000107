/* The built-in lists of cases. */
#pragma once

#include "cases/case.h"

enum suite {
  SUITE_BASELINE, /* a fixed set, so that its geometric mean can be compared over time */
  SUITE_STANDARD, /* the baseline and more */
  SUITE_QUICK,
  SUITE_SWEEP,
  SUITE_ACCURACY,
  SUITE_FIRST_CALL,
  SUITE_TUNING /* every routine and type, the most used first; some cases repeat */
};

void suite_append(struct case_list *list, enum suite suite, bool for_gpu);
