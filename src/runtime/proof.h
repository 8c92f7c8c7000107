// Some GEMM kernels rely on more than their driver promises. Each must first multiply small
// integers exactly, on a queue of its own, so that the caller's is never waited for.
#pragma once

#include "runtime/site.h"

// ANYBLAS_BUILD_FAILED means that the step's kernel cannot be trusted.
anyblas_status ab_prove(site *s, const step *on_trial);
