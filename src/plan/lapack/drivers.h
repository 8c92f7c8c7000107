// The recipes of PROBLEM_DRIVER.
#pragma once

#include "plan/lapack/outcome.h"

typedef const char *driver_plan(planner *p, const lapack_problem *f);

driver_plan ab_plan_getrs, ab_plan_gesv, ab_plan_potrs, ab_plan_posv, ab_plan_gels; // solve.c
driver_plan ab_plan_trtri, ab_plan_potri, ab_plan_getri, ab_plan_orgqr;             // invert.c
