// Preloaded, it makes the OpenCL call fail that FAULTY_AT counts to. With FAULTY_ABORTS that call
// ends its process instead, as a driver may.
#include <CL/cl.h>

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

static bool fails(void) {
  static _Atomic long calls;
  const char *at = getenv("FAULTY_AT");
  if (!at || ++calls != strtol(at, NULL, 10)) return false;
  if (getenv("FAULTY_ABORTS")) _exit(134);
  return true;
}

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

cl_int clFlush(cl_command_queue command_queue) {
  return fails() ? CL_OUT_OF_RESOURCES : REAL(clFlush)(command_queue);
}

cl_int clWaitForEvents(cl_uint num_events, const cl_event *event_list) {
  const cl_int code = REAL(clWaitForEvents)(num_events, event_list);
  return fails() ? CL_OUT_OF_RESOURCES : code;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret) {
  if (!fails()) return REAL(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
  if (errcode_ret) *errcode_ret = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return NULL;
}
