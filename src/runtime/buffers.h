// Checks the caller's buffers against what a request needs of them.
#pragma once

#include "blas/request.h"

// Sets *unaligned if one wraps host memory at an address that vector loads cannot take.
anyblas_status ab_check_buffers(const request *r, cl_context context, uint32_t call_flags,
                                bool *unaligned);
