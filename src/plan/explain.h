// A plan in words, for reports and the log.
#pragma once

#include "plan/planner.h"

void ab_append_plan(text *to, const char *routine, const planner *plan);
void ab_append_plan_sources(text *to, const planner *plan);
