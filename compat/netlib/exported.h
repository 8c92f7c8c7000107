// What the exported routines of libblas.so.3 are made of.
#pragma once

#include "netlib/route/serve.h"

#include <cblas.h>

typedef struct exported_function {
  binding binding;
  // Set at the first call, with the rest of the binding.
  _Atomic enum { NOT_YET_BOUND, LEFT_TO_HOST, CHECKED_HERE } handling;
} exported_function;

// Returns false if the caller must call f->binding.host, and then end_host_turn().
bool serve_exported(exported_function *f, raw_call *call, host_turn *turn);

#define HOST_FUNCTION(returned, ...) ((returned(*)(__VA_ARGS__))self.binding.host)

// What follows `host_call` initialises the raw call.
#define SERVE(index, host_call, ...)                                                               \
  static exported_function self = {.binding = {&entry_points[index], .name = __func__}};           \
  raw_call call = {__VA_ARGS__};                                                                   \
  host_turn turn;                                                                                  \
  if (!serve_exported(&self, &call, &turn)) (host_call), end_host_turn(&turn)

#define SERVE_AND_RETURN(returned, member, index, host_call, ...)                                  \
  SERVE(index, call.result.member = (__typeof__(call.result.member))(host_call), __VA_ARGS__);     \
  return (returned)call.result.member
