// ANYBLAS_TRACE: each distinct call as a line that the anyblas program reads as a case.
#pragma once

#include "blas/request.h"

// `math` is the call flag that is in force.
anyblas_status ab_trace(const request *r, const char *solver, uint32_t math);
