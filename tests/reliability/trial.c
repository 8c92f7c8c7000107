#include "trial.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// ---- Buffers

enum { MARGIN = 4096, MARGIN_BYTE = 0xFF }; // a multiple of any device's alignment; NaN in any type

static cl_mem new_buffer(const trial *t, cl_mem_flags flags, size_t bytes, void *host) {
  cl_int code = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(t->device.context, flags, bytes, host, &code);
  require_cl(code, "clCreateBuffer");
  return buffer;
}

static cl_mem new_sub_buffer(trial *t, enum symbol name, size_t bytes) {
  void *filled = memset(allocate(bytes + 2 * MARGIN, 1), MARGIN_BYTE, bytes + 2 * MARGIN);
  t->parents[name] = new_buffer(t, CL_MEM_COPY_HOST_PTR, bytes + 2 * MARGIN, filled);
  free(filled);
  cl_int code = CL_SUCCESS;
  cl_mem part = clCreateSubBuffer(t->parents[name], 0, CL_BUFFER_CREATE_TYPE_REGION,
                                  &(cl_buffer_region){MARGIN, bytes}, &code);
  require_cl(code, "clCreateSubBuffer");
  return part;
}

static bool margins_are_intact(const trial *t, enum symbol name) {
  unsigned char margins[2][MARGIN];
  for (size_t i = 0; i < 2; i++)
    clEnqueueReadBuffer(t->device.queue, t->parents[name], CL_TRUE,
                        i * (MARGIN + t->problem.operands[name].bytes), MARGIN, margins[i], 0, NULL,
                        NULL);
  return margins[0][0] == MARGIN_BYTE && !memcmp(margins, margins[0] + 1, sizeof margins - 1);
}

// A mapping starts with its own length.
static void CL_CALLBACK unmap(cl_mem buffer, void *mapping) { munmap(mapping, *(size_t *)mapping); }

static cl_mem new_fenced_buffer(const trial *t, size_t bytes) {
  const size_t page = (size_t)getpagesize(), usable = (bytes / page + 2) * page;
  char *mapping =
      mmap(NULL, usable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *(size_t *)mapping = usable + page;
  mprotect(mapping + usable, page, PROT_NONE);
  cl_mem buffer = new_buffer(t, CL_MEM_USE_HOST_PTR, bytes, mapping + usable - bytes);
  clSetMemObjectDestructorCallback(buffer, unmap, mapping);
  return buffer;
}

static cl_mem new_operand_buffer(trial *t, enum symbol name, enum buffer_kind kind) {
  const struct operand *operand = &t->problem.operands[name];
  if (kind == SUB_BUFFERS) return new_sub_buffer(t, name, operand->bytes);
  if (kind == FENCED_BUFFERS) return new_fenced_buffer(t, operand->bytes);
  // A factorization reads its pivots, tau and info again.
  const bool is_only_written = operand->access == WRITTEN && !is_lapack(t->problem.c.routine);
  const cl_mem_flags access = kind == PLAIN_BUFFERS     ? CL_MEM_READ_WRITE
                              : operand->access == READ ? CL_MEM_READ_ONLY
                              : is_only_written         ? CL_MEM_WRITE_ONLY
                                                        : CL_MEM_READ_WRITE;
  return new_buffer(t, access, operand->bytes, NULL);
}

// ---- Trials

void bind_trial(trial *t) {
  binding_release(&t->binding);
  t->binding = (struct binding){&t->device, &t->problem, t->binding.options};
  memcpy(t->binding.buffers, t->buffers, sizeof t->buffers);
  assert_true(bind_through(t->interface, &t->binding));
}

trial *new_trial(enum interface interface, const struct device *device, struct problem problem,
                 enum buffer_kind kind) {
  trial *t = allocate(1, sizeof *t);
  t->interface = interface;
  t->device = *device;
  t->problem = problem;
  t->expectation = new_expectation(&t->problem, USUAL_VALUES);
  t->binding.options.flags = ANYBLAS_STRICT;
  data_reserve(&t->found, &t->problem);
  FOR_EACH_OPERAND(name, &problem) {
    t->buffers[name] =
        takes_host_memory(interface) ? t->found.buffers[name] : new_operand_buffer(t, name, kind);
  }
  load_trial(t);
  return t;
}

trial *trial_of(const char *words) {
  return new_trial(NATIVE, &test_device, problem_from_words(words), PLAIN_BUFFERS);
}

void free_trial(trial *t) {
  FOR_EACH_OPERAND(name, &t->problem) {
    if (!takes_host_memory(t->interface)) clReleaseMemObject(t->buffers[name]);
    if (t->parents[name]) clReleaseMemObject(t->parents[name]);
  }
  binding_release(&t->binding);
  free_expectation(&t->expectation);
  data_release(&t->found);
  free(t);
}

void load_trial(trial *t) {
  FOR_EACH_OPERAND(name, &t->problem) {
    (takes_host_memory(t->interface) ? &host_memory : &opencl_memory)
        ->write(&t->device, t->buffers[name], t->expectation.given.buffers[name],
                t->problem.operands[name].bytes);
  }
  if (!takes_host_memory(t->interface)) clFinish(t->device.queue);
  bind_trial(t); // CBLAS takes an element of rotmg by value
}

bool call_trial(trial *t, struct text *why) {
  return library_of(t->interface)->run(&t->binding, why) || blame_trial(t, why);
}

void fetch_trial(trial *t, cl_command_queue queue) {
  if (takes_host_memory(t->interface)) return;
  if (!queue) require_cl(clFinish(queue = t->device.queue), "clFinish");
  FOR_EACH_OPERAND(name, &t->problem) {
    require_cl(clEnqueueReadBuffer(queue, t->buffers[name], CL_TRUE, 0,
                                   t->problem.operands[name].bytes, t->found.buffers[name], 0, NULL,
                                   NULL),
               "clEnqueueReadBuffer");
  }
}

bool blame_trial(const trial *t, struct text *why) {
  return REFUSE(why, "%s, %s: %s", name_of(t->interface), problem_text(&t->problem).chars,
                why->chars);
}

bool trial_is_right(const trial *t, struct text *why) {
  bool is_right =
      meets_expectation(&t->expectation, &t->found, library_of(t->interface)->first_index, why);
  FOR_EACH_OPERAND(name, &t->problem) {
    if (is_right && t->parents[name] && !margins_are_intact(t, name))
      is_right = REFUSE(why, "the parent of buffer %d was written", name);
  }
  return is_right || blame_trial(t, why);
}

bool run_trial(trial *t, struct text *why) {
  load_trial(t);
  if (!call_trial(t, why)) return false;
  fetch_trial(t, NULL);
  return trial_is_right(t, why);
}

bool run_trial_after_user_event(trial *t, struct text *why) {
  cl_command_queue other = new_queue(t->device.context, false);
  cl_event user_event = clCreateUserEvent(t->device.context, NULL), arrived = NULL, done = NULL;
  // CLBlast has no wait list, and relies on the order of its queue.
  cl_command_queue feeder = t->interface == CLBLAST ? t->device.queue : other;
  FOR_EACH_OPERAND(name, &t->problem) {
    const size_t bytes = t->problem.operands[name].bytes;
    opencl_memory.write(&t->device, t->buffers[name],
                        memset(t->found.buffers[name], MARGIN_BYTE, bytes), bytes);
  }
  clFinish(t->device.queue);
  FOR_EACH_OPERAND(name, &t->problem) {
    if (arrived) clReleaseEvent(arrived);
    clEnqueueWriteBuffer(feeder, t->buffers[name], CL_FALSE, 0, t->problem.operands[name].bytes,
                         t->expectation.given.buffers[name], 1, &user_event, &arrived);
  }
  clFlush(feeder);
  const anyblas_call usual = t->binding.options;
  t->binding.options = (anyblas_call){NULL, &arrived, 1, usual.flags, &done};
  bind_trial(t);
  const bool succeeded = call_trial(t, why);
  t->binding.options = usual;

  clFlush(t->device.queue);
  clSetUserEventStatus(user_event, CL_COMPLETE);
  if (succeeded) require_cl(clWaitForEvents(1, &done), "clWaitForEvents");
  fetch_trial(t, other);
  if (done) clReleaseEvent(done);
  clReleaseEvent(arrived), clReleaseEvent(user_event), clReleaseCommandQueue(other);
  return succeeded && trial_is_right(t, why);
}

const char *const mixed_calls[] = {"axpy 100",
                                   "ger 20x30",
                                   "dot 1000",
                                   "iamax 500",
                                   "gemv 30x20 beta=2",
                                   "trmv 40",
                                   "trsv 40",
                                   (SPLIT_PRODUCT),
                                   "getrf 20x12",
                                   "potrf 12 batch=3",
                                   "geqrf 20x12",
                                   "syr2k 20x10 beta=2",
                                   STEPPED_SOLVE,
                                   "gemm_batched 9 beta=1 batch=3",
                                   "convgemm 8x8x2 filters=4",
                                   "gesv 40x3",
                                   "posv 40x3",
                                   "gels 40x20x3",
                                   NULL};
