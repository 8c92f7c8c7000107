// What clBLAS's typed functions call. `name` is always the exported function's.
#pragma once

#include "common/buffer_call.h"

#include <clBLAS.h>

extern const dialect clblas_dialect;

clblasStatus run_clblas(const char *name, arguments *a, cl_uint queue_count,
                        const cl_command_queue *queues, cl_uint wait_count,
                        const cl_event *wait_list, cl_event *events);

// A matrix of rows x cols elements, and the corner of a region in it.
typedef struct corner {
  void *memory; // a cl_mem, or a host pointer
  size_t offset, ld, rows, cols, row, col;
} corner;

// Moves rows x cols elements from a to b, or fills those of a.
typedef struct move {
  enum { WRITE, READ, COPY, FILL } verb;
  clblasOrder layout;
  size_t element_size, rows, cols;
  corner a, b;
  const void *pattern;
  bool blocks;
} move;

clblasStatus run_move(const char *name, const move *m, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *event);
