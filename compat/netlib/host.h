// The host's own BLAS, which libblas.so.3 loads.
#pragma once

#include "netlib/route/host_blas.h"

// Null if there is no host BLAS, or it lacks the function.
host_function find_host_function(const char *name);

// The library, and why find_host_function() gave null.
host_blas *host_library(void);
const char *host_absence(void);
