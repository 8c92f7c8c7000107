// Solvers that hand a problem with one column to Level 2.
#pragma once

#include "plan/planner.h"

extern const solver ab_gemm_as_gemv, ab_trmm_as_trmv, ab_trsm_as_trsv;
