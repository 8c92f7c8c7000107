// Checks the caller's buffers against what a request needs of them.
#pragma once

#include "blas/aliasing.h"

// Sets *unaligned if one wraps host memory at an address that vector loads cannot take.
anyblas_status ab_check_buffers(const request *r, const problem *whole, cl_context context,
                                bool works_in_host_memory, uint32_t call_flags, bool *unaligned);
