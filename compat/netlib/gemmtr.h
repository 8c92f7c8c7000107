// gemmtr for a host whose BLAS is older than that routine.
#pragma once

#include "netlib/route/entry_point.h"

// The host's Fortran gemm of that type, or null.
host_function host_gemm(anyblas_type type);

void gemmtr_by_host_gemm(const arguments *a);
