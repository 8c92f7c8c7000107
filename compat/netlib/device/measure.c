#include "netlib/device/measure.h"

#include "netlib/route/clock.h"
#include "netlib/route/figures.h"

#include <string.h>

enum { ORDER = 2048, ROUNDS = 3 };
static const device_speed USELESS = {-1, -1};

typedef struct bench {
  cl_command_queue queue;
  cl_mem pinned, input, output;
  void *numbers;
  size_t bytes;
} bench;

static bool set_up(bench *b) {
  b->queue = clCreateCommandQueue(device.context, device.id, 0, NULL);
  b->pinned = clCreateBuffer(device.context, CL_MEM_ALLOC_HOST_PTR, b->bytes, NULL, NULL);
  b->input = clCreateBuffer(device.context, CL_MEM_READ_WRITE, b->bytes, NULL, NULL);
  b->output = clCreateBuffer(device.context, CL_MEM_READ_WRITE, b->bytes, NULL, NULL);
  if (!b->queue || !b->pinned || !b->input || !b->output) return false;
  b->numbers = clEnqueueMapBuffer(b->queue, b->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                  b->bytes, 0, NULL, NULL, NULL);
  return b->numbers && memset(b->numbers, 0x3F, b->bytes);
}

static void tear_down(const bench *b) {
  if (b->numbers) clEnqueueUnmapMemObject(b->queue, b->pinned, b->numbers, 0, NULL, NULL);
  if (b->queue) clFinish(b->queue), clReleaseCommandQueue(b->queue);
  const cl_mem buffers[] = {b->pinned, b->input, b->output};
  for (int i = 0; i < 3; i++)
    if (buffers[i]) clReleaseMemObject(buffers[i]);
}

// The best of a few uploads and products; zero if one fails.
static device_speed time_rounds(const bench *b, anyblas_type type) {
  const int depth = device.is_cpu ? ORDER / 16 : ORDER;
  const bool is_complex = type == ANYBLAS_C32 || type == ANYBLAS_C64;
  const double flops = (is_complex ? 8.0 : 2.0) * ORDER * ORDER * depth;
  device_speed best = {0};
  for (int round = 0; round < ROUNDS; round++) {
    const double start = seconds_now();
    if (clEnqueueWriteBuffer(b->queue, b->input, CL_FALSE, 0, b->bytes, b->numbers, 0, NULL,
                             NULL) ||
        clFinish(b->queue))
      return (device_speed){0};
    const double middle = seconds_now();
    const anyblas_status status = anyblas_gemm(
        anyblas_real(1), anyblas_col_major(type, b->input, ORDER, depth),
        anyblas_col_major(type, b->input, depth, ORDER), anyblas_real(0),
        anyblas_col_major(type, b->output, ORDER, ORDER), &(anyblas_call){.queue = b->queue});
    if (status == ANYBLAS_UNSUPPORTED) return USELESS;
    if (status || clFinish(b->queue)) return (device_speed){0};
    const device_speed found = {(int64_t)((double)b->bytes / (middle - start)),
                                (int64_t)(flops / (seconds_now() - middle))};
    if (found.bytes > best.bytes) best.bytes = found.bytes;
    if (found.flops > best.flops) best.flops = found.flops;
  }
  return best;
}

static device_speed time_device(anyblas_type type) {
  bench b = {.bytes = (size_t)ORDER * ORDER * anyblas_type_size(type)};
  const device_speed found = set_up(&b) ? time_rounds(&b, type) : (device_speed){0};
  tear_down(&b);
  return found;
}

// A failure may pass, so it is not stored.
void measure_device(job *j) {
  const device_speed found =
      device.is_cpu && !j->may_use_cpu ? USELESS : time_device(j->call.arguments.type);
  j->speed = found.flops ? found : USELESS;
  if (!found.flops) return;
  const device_speed stored = {store_figure(j->key, "link-bytes", found.bytes),
                               store_figure(j->key, "device-flops", found.flops)};
  if (stored.bytes && stored.flops) j->speed = stored;
}
