// Moving lines of bytes between the host's memory and buffers, with no kernel.
#pragma once

#include "blas/view.h"

struct problem;

// Line i starts offset + i pitch bytes into `host`; or if that is null, into the buffer.
typedef struct transfer_end {
  void *host;
  cl_mem buffer;
  home home;
  int64_t offset, pitch;
} transfer_end;

// Only the pitch of the host's end can be negative.
typedef struct transfer {
  transfer_end from, to;
  int64_t line_bytes, lines;
} transfer;

// `host` holds a vector like x with its own increment; or a matrix like A, whose columns are
// contiguous, with its own leading dimension.
struct problem ab_vector_transfer_problem(void *host, int64_t increment, view x, bool to_device);
struct problem ab_matrix_transfer_problem(void *host, int64_t ld, view a, bool to_device);
