// A BLAS or LAPACK of the host's, and what one of its own routines can tell about it.
#pragma once

#include "netlib/route/entry_point.h"

#include <stdatomic.h>

typedef struct host_blas {
  const char *path;
  // dgemm or sgemm, of either interface. In LAPACK it is potrs, which is nearly as fast.
  const entry_point *probe_entry;
  host_function probe;
  atomic_int integer_bytes; // 0 until asked for
} host_blas;

// Names do not tell this: some builds have 64-bit integers under the plain ones. Gives 4 or 8, or
// -1 if it cannot be found out.
int integer_bytes_of(host_blas *blas);

// Times the probe on squares of that order. Gives flops a second as if in double, or 0 without the
// memory.
double time_host_probe(host_blas *blas, int order);

// Set during our own calls, since one of a library's functions may reach another through us.
extern _Thread_local bool is_probing;
