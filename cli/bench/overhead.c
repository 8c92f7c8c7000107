#include "bench/overhead.h"

#include "bench/report.h"

#include <stdlib.h>

/* Bursts are short enough never to fill the driver's queue, and many, since the answer is a small
 * difference between two noisy times. */
enum { BURSTS = 501, BURST_CALLS = 32, TINY_SIZE = 16 };

struct warm_call {
  double call, enqueue, added; /* seconds on the host */
  uint64_t steps;
};

/* A driver's enqueue does work for each argument, so this kernel has those of a GEMM kernel. */
static cl_kernel build_empty_kernel(const struct device *device, const cl_mem buffers[3]) {
  const char *source = "kernel void empty(long first, global float *a, long8 a_fields,"
                       "  global float *b, long8 b_fields, global float *c, long8 c_fields,"
                       "  float alpha, float beta, long8 shape) {}";
  const cl_long8 zeros = {{0}};
  const struct {
    size_t size;
    const void *value;
  } arguments[] = {{sizeof(cl_long), &zeros},  {sizeof(cl_mem), &buffers[0]},
                   {sizeof zeros, &zeros},     {sizeof(cl_mem), &buffers[1]},
                   {sizeof zeros, &zeros},     {sizeof(cl_mem), &buffers[2]},
                   {sizeof zeros, &zeros},     {sizeof(cl_float), &zeros},
                   {sizeof(cl_float), &zeros}, {sizeof zeros, &zeros}};
  cl_int code;
  cl_program program = clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
  require_cl(code, "clCreateProgramWithSource");
  require_cl(clBuildProgram(program, 1, &device->id, "", NULL, NULL), "clBuildProgram");
  cl_kernel kernel = clCreateKernel(program, "empty", &code);
  require_cl(code, "clCreateKernel");
  clReleaseProgram(program);
  for (cl_uint i = 0; i < COUNT_OF(arguments); i++)
    require_cl(clSetKernelArg(kernel, i, arguments[i].size, arguments[i].value), "clSetKernelArg");
  return kernel;
}

static void call_tiny_gemm(const cl_mem buffers[3], const anyblas_call *call) {
  anyblas_matrix a = anyblas_col_major(ANYBLAS_F32, buffers[0], TINY_SIZE, TINY_SIZE);
  anyblas_matrix b = anyblas_col_major(ANYBLAS_F32, buffers[1], TINY_SIZE, TINY_SIZE);
  anyblas_matrix c = anyblas_col_major(ANYBLAS_F32, buffers[2], TINY_SIZE, TINY_SIZE);
  if (anyblas_gemm(anyblas_real(1), a, b, anyblas_real(0), c, call) != ANYBLAS_OK)
    fail(EXIT_FAILURE, "%s", anyblas_last_error()->message);
}

static struct warm_call time_warm_call(const struct bench *bench) {
  static const float zeros[TINY_SIZE * TINY_SIZE];
  const struct device *device = &bench->device;
  cl_mem buffers[3];
  for (size_t i = 0; i < COUNT_OF(buffers); i++) {
    buffers[i] = opencl_memory.allocate(device, sizeof zeros);
    opencl_memory.write(device, buffers[i], zeros, sizeof zeros);
  }
  cl_kernel empty = build_empty_kernel(device, buffers);
  anyblas_report report = {0};
  anyblas_call call = {.queue = device->queue, .flags = bench->flags, .report = &report};
  call_tiny_gemm(buffers, &call);
  call.report = NULL;

  double calls[BURSTS], enqueues[BURSTS], added[BURSTS];
  const size_t one = 1;
  for (int burst = 0; burst < BURSTS; burst++) {
    opencl_memory.finish(device);
    double start = seconds_now();
    for (int i = 0; i < BURST_CALLS; i++) call_tiny_gemm(buffers, &call);
    calls[burst] = (seconds_now() - start) / BURST_CALLS;

    opencl_memory.finish(device);
    start = seconds_now();
    for (int i = 0; i < BURST_CALLS; i++)
      require_cl(clEnqueueNDRangeKernel(device->queue, empty, 1, NULL, &one, &one, 0, NULL, NULL),
                 "clEnqueueNDRangeKernel");
    enqueues[burst] = (seconds_now() - start) / BURST_CALLS;
    added[burst] = calls[burst] - enqueues[burst];
  }
  opencl_memory.finish(device);
  clReleaseKernel(empty);
  for (size_t i = 0; i < COUNT_OF(buffers); i++) opencl_memory.release(buffers[i]);
  return (struct warm_call){median(calls, BURSTS), median(enqueues, BURSTS), median(added, BURSTS),
                            report.steps};
}

static void print_overhead(const struct bench *bench, const struct result *first,
                           struct warm_call warm) {
  print_setting(bench);
  printf("\nFirst call, %s, with any compiling\n", case_text(first->c).chars);
  for (size_t i = 0; i < bench->library_count; i++)
    if (first->timings[i].status == TIMED)
      printf("  %8.3f s   %s\n", first->timings[i].first_seconds, bench->libraries[i]->name);
  printf("\nWarm call, gemm f32 %d, on the host\n", TINY_SIZE);
  printf("  %8.2f us  anyblas_gemm, in %d step%s\n", warm.call * 1e6, (int)warm.steps,
         warm.steps == 1 ? "" : "s");
  printf("  %8.2f us  clEnqueueNDRangeKernel of an empty kernel with the same ten arguments, set "
         "once\n",
         warm.enqueue * 1e6);
  printf("  %8.2f us  added by anyblas\n", warm.added * 1e6);
}

static json_t *json_of_overhead(const struct bench *bench, const struct result *first,
                                struct warm_call warm) {
  json_t *json = json_of_setting(bench), *first_calls = json_object();
  for (size_t i = 0; i < bench->library_count; i++)
    if (first->timings[i].status == TIMED)
      json_object_set_new(first_calls, bench->libraries[i]->name,
                          json_real(first->timings[i].first_seconds));
  json_object_set_new(json, "first_call_seconds", first_calls);
  json_object_set_new(json, "warm_call",
                      json_pack("{s:f, s:f, s:f, s:i}", "seconds", warm.call, "enqueue_seconds",
                                warm.enqueue, "added_seconds", warm.added, "steps",
                                (int)warm.steps));
  return json;
}

void report_overhead(struct bench *bench, const struct blas_case *first_case, bool as_json) {
  struct result first = measure(bench, first_case);
  if (first.timings[0].status != TIMED) fail(EXIT_FAILURE, "%s", first.timings[0].why);
  struct warm_call warm = time_warm_call(bench);
  if (as_json)
    print_json(json_of_overhead(bench, &first, warm));
  else
    print_overhead(bench, &first, warm);
  result_release(&first);
}
