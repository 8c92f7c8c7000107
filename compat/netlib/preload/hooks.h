// A hook stands for one function of one BLAS or LAPACK. Its stub is an address that can be called
// as that function, whatever its signature.
#pragma once

#include "netlib/route/serve.h"

// A library counts once for each interface and each way in which it spells the names.
#define MOST_HOOKED_BLAS 64
#define HOOK_COUNT (MOST_HOOKED_BLAS * ENTRIES_PER_INTERFACE)

typedef struct hook {
  host_function enter; // where the stub leads
  binding binding;
} hook;

extern hook hooks[HOOK_COUNT];

// False for Fortran functions whose way of returning a value depends on their compiler.
bool can_hook(const entry_point *entry);

void set_hook(hook *h, const entry_point *entry, const char *name, host_blas *blas,
              host_function host);

uintptr_t stub_of(const hook *h);

// Null unless the address is a stub.
const hook *hook_at(uintptr_t address);
