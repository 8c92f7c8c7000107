// Some drivers leave half of their compiling to a kernel's first launch. To compile ahead of time
// there, a plan is run once over a buffer of zeroes, on a queue of its own.
#pragma once

#include "blas/request.h"
#include "plan/planner.h"
#include "runtime/site.h"

// Ends an ANYBLAS_COMPILE_ONLY call, whose plan has been prepared.
void ab_finish_compiling(site *s, const request *r, const planner *plan);
