// The environment's settings.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum offload_mode { OFFLOAD_AUTO, OFFLOAD_ALWAYS, OFFLOAD_NEVER } offload_mode;

typedef struct blas_settings {
  offload_mode blas_offload, lapack_offload;
  int64_t device_bytes; // 0 for all that it has
  int64_t local_rank;
  int cores; // that this process may use
} blas_settings;

// Valid once read_settings() has returned.
extern blas_settings settings;
void read_settings(void);

// This interface has no status, so a call that cannot be served ends the program.
__attribute__((format(printf, 1, 2))) _Noreturn void stop(const char *format, ...);
