// What the environment asks of the library. It is read once, at first use.
#pragma once

#include "anyblas.h"
#include "base/files.h"

typedef struct settings {
  uint32_t call_flags; // added to those of every call
  uint32_t math;       // the flag for calls that have none of their own
  bool log, shipped_tuning;
  char trace_file[PATH_BYTES];                              // empty if there is to be no trace
  char cache_folder[PATH_BYTES], tuning_folder[PATH_BYTES]; // empty if the user has no home
  int64_t cache_limit;                                      // in bytes
  char solver[512];                                         // stands in for a null call.solver
  char build_options[1024];
  char error[160]; // if not empty, a variable has a bad value, and every call says so
} settings;

const settings *ab_settings(void);

// Fails with the error, if there is one.
anyblas_status ab_check_settings(void);

int64_t ab_scratch_limit(void);
int64_t ab_exchange_scratch_limit(int64_t bytes);

// The user's options for the compiler: this thread's own, or else the environment's.
const char *ab_build_options(void);
const char *ab_exchange_build_options(const char *options);
