// Bad arguments, reported as the reference BLAS reports them.
#pragma once

#include "common/arguments.h"

// Returns whether there was one. `name` is the exported function's: dgemm_ or cblas_dgemm.
bool report_bad_argument(const char *name, const arguments *a);

bool program_has_cblas_xerbla(void);
