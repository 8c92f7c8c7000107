// Some GEMM kernels rely on more than their driver promises. Each must first multiply small
// integers exactly. It does so in a context of its own, where a stray write or a fault cannot reach
// the caller's buffers or context.
#pragma once

#include "runtime/device_state.h"

// ANYBLAS_BUILD_FAILED means that the step's kernel is wrong. Any other failure leaves it untested.
anyblas_status ab_self_test(const device_state *s, const step *tested);
