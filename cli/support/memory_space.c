#include "support/memory_space.h"

#include <stdlib.h>
#include <string.h>

static void *opencl_allocate(const struct device *device, size_t bytes) {
  cl_int code;
  cl_mem buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
  require_cl(code, "clCreateBuffer");
  return buffer;
}

static void opencl_release(void *buffer) { clReleaseMemObject(buffer); }

static void opencl_write(const struct device *device, void *buffer, const void *host,
                         size_t bytes) {
  require_cl(clEnqueueWriteBuffer(device->queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL),
             "clEnqueueWriteBuffer");
}

static void opencl_read(const struct device *device, void *buffer, void *host, size_t bytes) {
  require_cl(clEnqueueReadBuffer(device->queue, buffer, CL_TRUE, 0, bytes, host, 0, NULL, NULL),
             "clEnqueueReadBuffer");
}

static void opencl_copy(const struct device *device, void *to, const void *from, size_t bytes) {
  require_cl(clEnqueueCopyBuffer(device->queue, (cl_mem)from, to, 0, 0, bytes, 0, NULL, NULL),
             "clEnqueueCopyBuffer");
}

static void opencl_finish(const struct device *device) {
  require_cl(clFinish(device->queue), "clFinish");
}

const struct memory opencl_memory = {opencl_allocate, opencl_release, opencl_write,
                                     opencl_read,     opencl_copy,    opencl_finish};

static void *host_allocate(const struct device *device, size_t bytes) {
  (void)device;
  enum { ALIGNMENT = 128 }; /* that of an OpenCL buffer, to be fair */
  void *buffer = aligned_alloc(ALIGNMENT, (bytes / ALIGNMENT + 1) * ALIGNMENT);
  if (!buffer) fail(EXIT_FAILURE, "out of host memory for %zu bytes", bytes);
  return buffer;
}

static void host_write(const struct device *device, void *buffer, const void *host, size_t bytes) {
  (void)device;
  memcpy(buffer, host, bytes);
}

static void host_read(const struct device *device, void *buffer, void *host, size_t bytes) {
  (void)device;
  memcpy(host, buffer, bytes);
}

static void host_finish(const struct device *device) { (void)device; }

const struct memory host_memory = {host_allocate, free,       host_write,
                                   host_read,     host_write, host_finish};
