// What a call of LAPACK has beyond one of BLAS: rules between its sizes, a workspace, and integers
// among its operands.
#pragma once

#include "netlib/route/entry_point.h"

typedef struct lapack_call {
  const entry_point *entry;
  const raw_call *raw;
  const arguments *arguments;
  int integer_bytes;
} lapack_call;

bool is_workspace_query(const lapack_call *c);

// For a call whose options are known, and whose sizes and leading dimensions suit its operands.
bool is_valid_lapack_call(const lapack_call *c);

// Sets what the device has left out, once it has served the call.
void complete_lapack_call(const lapack_call *c, host_function host);
