// Setup, and the way of a BLAS routine: many queues in, an event for each out.
#include "clblas/calls.h"

#include <clBLAS.version.h>

#include <stdatomic.h>

const dialect clblas_dialect = {.no_double = clblasInvalidDevice,
                                .other_failure = clblasInvalidOperation};

static atomic_bool is_set_up;

clblasStatus clblasSetup(void) {
  is_set_up = true;
  return clblasSuccess;
}

void clblasTeardown(void) {
  is_set_up = false;
  anyblas_release_context(NULL);
}

clblasStatus clblasGetVersion(cl_uint *major, cl_uint *minor, cl_uint *patch) {
  if (major) *major = clblasVersionMajor;
  if (minor) *minor = clblasVersionMinor;
  if (patch) *patch = clblasVersionPatch;
  return clblasSuccess;
}

// The original exports these three without declaring them. They steer its own kernels, so here
// they answer as it does with scratch images switched off.

cl_ulong clblasAddScratchImage(cl_context context, size_t width, size_t height,
                               clblasStatus *status) {
  (void)context, (void)width, (void)height;
  if (status) *status = is_set_up ? clblasSuccess : clblasNotInitialized;
  return 0;
}

clblasStatus clblasRemoveScratchImage(cl_ulong image) {
  (void)image;
  return is_set_up ? clblasSuccess : clblasNotInitialized;
}

clblasStatus clblasSelectImplementation(int implementation) {
  (void)implementation;
  return clblasSuccess;
}

static clblasStatus check_call(const arguments *a, cl_uint queue_count,
                               const cl_command_queue *queues) {
  if (!is_set_up && a->routine != &routine_gemm) return clblasNotInitialized;
  if (!queue_count || !queues || has_foreign_transpose(a)) return clblasInvalidValue;
  for (cl_uint i = 0; i < queue_count; i++)
    if (!queues[i]) return clblasInvalidCommandQueue;
  return clblasSuccess;
}

// The first queue does the work. Each of the others gets a marker that completes with it.
static cl_int mark_other_queues(cl_uint queue_count, const cl_command_queue *queues,
                                cl_event *events) {
  cl_int code = clFlush(queues[0]); // or waiting on another queue alone might never end
  cl_uint marked = 1;
  while (!code && marked < queue_count) {
    code = clEnqueueMarkerWithWaitList(queues[marked], 1, events, &events[marked]);
    marked += !code;
  }
  while (code && marked--) {
    clReleaseEvent(events[marked]);
    events[marked] = NULL;
  }
  return code;
}

clblasStatus run_clblas(const char *name, arguments *a, cl_uint queue_count,
                        const cl_command_queue *queues, cl_uint wait_count,
                        const cl_event *wait_list, cl_event *events) {
  int code = check_call(a, queue_count, queues);
  if (code) return tallied(name, NULL, code);
  const anyblas_call call = {.queue = queues[0],
                             .wait_list = wait_list,
                             .wait_count = wait_count,
                             .flags = CALL_FLAGS,
                             .event = events};
  a->one_based = true;

  // The norm of a backward vector is 0, as in the Netlib of clBLAS's day. So is native asum's.
  if (a->routine->traits & FORWARD_ONLY_IN_CLBLAS && a->operands[1].step < 0)
    a->routine = &routine_asum;

  code = run_on_buffers(&clblas_dialect, name, a, &call);
  return !code && events && queue_count > 1 ? mark_other_queues(queue_count, queues, events) : code;
}
