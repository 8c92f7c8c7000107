// The four ways into the library, and Netlib's BLAS, which judges them.
#pragma once

#include "libraries/library.h"

enum interface { NATIVE, CLBLAST, CLBLAS, SYSTEM_BLAS, NETLIB };
enum { OUR_INTERFACES = NETLIB };

// Loads it on first use, which must not come from several threads at once.
const struct library *library_of(enum interface interface);
const char *name_of(enum interface interface);

static inline bool takes_host_memory(enum interface interface) { return interface >= SYSTEM_BLAS; }

// Puts the call together. False if the interface has no such function.
bool bind_through(enum interface interface, struct binding *binding);
