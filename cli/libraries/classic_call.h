/* Calls of libraries with BLAS's classic signatures, which are loaded at run time. The functions
 * that make them are generated from the routine table, in *.gen.c. */
#pragma once

#include "routines/layout.h"

/* As a query leaves it: `length` counts elements, and cuSOLVER's 64-bit functions count bytes. */
struct workspace {
  void *memory, *host_memory;
  int length;
  size_t bytes, host_bytes;
};

/* All that such a function may take. */
struct classic_arguments {
  int64_t values[SYMBOL_END]; /* sizes, and options in the library's own constants */
  void *alpha, *beta;         /* in the type that it takes; lists, for a batch with lists */
  struct {
    void *memory;                       /* a cl_mem, or a pointer that includes the offset */
    int64_t offset, step, batch_stride; /* the step is a leading dimension or an increment */
    size_t *offsets;
    int64_t item_bytes;
    int type;
  } operands[OPERAND_END];
  anyblas_window window;
  int64_t count;
  const cl_command_queue *queue;
  const anyblas_call *call; /* for its events */
  void *handle, *params;
  struct workspace *work;
  int compute_type;
};

static inline void *item_of(const struct classic_arguments *a, enum symbol name, int64_t item) {
  return (char *)a->operands[name].memory + item * a->operands[name].item_bytes;
}

struct classic_function {
  const char *routine;
  anyblas_type type;
  bool is_batch;
  const char *name;
  /* Returns the library's status, or 0 if it has none. */
  int (*call)(void (*function)(void), const struct classic_arguments *a);
};

/* Each ends with a null routine. */
extern const struct classic_function openblas_functions[], lapack_functions[], cublas_functions[],
    clblast_functions[];
/* cuSOLVER has functions with 32-bit and with 64-bit sizes. A query gives a workspace's size. */
extern const struct classic_function cusolver_functions[], cusolver_queries[],
    cusolver_wide_functions[], cusolver_wide_queries[];
