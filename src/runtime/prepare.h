// Gets a plan's kernels ready, before any of them is enqueued.
#pragma once

#include "blas/request.h"
#include "runtime/execute.h"

// Loads or builds every kernel of the plan, and self-tests those that need it.
anyblas_status ab_prepare(device_state *s, const planner *plan, retry_kind *retry);

// Ends an ANYBLAS_COMPILE_ONLY call, whose plan has been prepared. Some drivers leave half of their
// compiling to a kernel's first launch; there the plan runs once over zeros, on a queue of its own.
void ab_finish_compiling(device_state *s, const request *r, const planner *plan);
