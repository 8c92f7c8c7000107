// A BLAS of the host's, and what its own GEMM can tell about it.
#pragma once

#include "netlib/route/entry_point.h"

#include <stdatomic.h>

typedef struct host_blas {
  const char *path;
  const entry_point *gemm_entry; // dgemm or sgemm, of either interface
  host_function gemm;
  atomic_int integer_bytes; // 0 until asked for
} host_blas;

// Names do not tell this: some builds have 64-bit integers under the plain ones. Gives 4 or 8, or
// -1 if it cannot be found out.
int integer_bytes_of(host_blas *blas);

// Times a product of that order. Gives flops a second as if in double, or 0 without the memory.
double time_host_gemm(host_blas *blas, int order);

// Set within those two, since one of a BLAS's functions may reach another through us.
extern _Thread_local bool is_probing;
