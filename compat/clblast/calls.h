// What CLBlast's typed functions call. `name` is always the exported function's.
#pragma once

#include "common/buffer_call.h"

#include <clblast_c.h>

extern const dialect clblast_dialect;

// Gives CLBLAST_BUILD_OPTIONS to the native calls from here to the end of the block, and to no
// others: the program may use another interface too.
#define USE_BUILD_OPTIONS                                                                          \
  const char *former_options __attribute__((cleanup(restore_build_options), unused)) =             \
      use_build_options()
const char *use_build_options(void);
void restore_build_options(const char **former);

// Gives a null queue for a null pointer, which the native call then refuses.
static inline anyblas_call call_on(const cl_command_queue *queue, cl_event *event) {
  return (anyblas_call){.queue = queue ? *queue : NULL, .flags = CALL_FLAGS, .event = event};
}

// Turns CLBlast's meaning of offsets and increments into the native one.
void adapt_operands(arguments *a);

CLBlastStatusCode run_clblast(const char *name, arguments *a, cl_command_queue *queue,
                              cl_event *event);
CLBlastStatusCode query_temp_size(const char *name, const arguments *a, cl_command_queue *queue,
                                  size_t *temp_size);

typedef struct batch {
  size_t count;
  const void *alphas, *betas; // these and the offsets are host arrays
  const size_t *offsets[3];
  size_t strides[3];
} batch;

CLBlastStatusCode run_gemm_strided(const char *name, arguments *a, const batch *b,
                                   cl_command_queue *queue, cl_event *event);
CLBlastStatusCode run_listed_batch(const char *name, arguments *a, const batch *b,
                                   cl_command_queue *queue, cl_event *event);

typedef struct convolution {
  anyblas_type type;
  CLBlastKernelMode mode;
  anyblas_window window;
  int64_t filter_count, image_count;
  placement image, columns, filters, result;
} convolution;

CLBlastStatusCode run_im2col(const char *name, convolution *c, cl_command_queue *queue,
                             cl_event *event);
CLBlastStatusCode run_col2im(const char *name, convolution *c, cl_command_queue *queue,
                             cl_event *event);
CLBlastStatusCode run_convgemm(const char *name, convolution *c, cl_command_queue *queue,
                               cl_event *event);
