// The fallback chain, behind a driver that fails on request. The library's objects are linked into
// this program, so they call the OpenCL functions that are defined here.
#include "product.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static struct {
  int builds;          // how many of the next builds fail
  bool buffers;        // scratch cannot be allocated
  const char *kernel;  // the enqueue of this kernel fails,
  cl_int enqueue_code; // with this code
  size_t group_limit;  // what every kernel says that it can take
} faults;
static int live_events, buffers_made;

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void (*notify)(cl_program, void *), void *user) {
  if (faults.builds > 0) faults.builds--, options = "-Dfirst_group=@";
  return REAL(clBuildProgram)(program, count, devices, options, notify, user);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *code) {
  buffers_made++;
  if (!faults.buffers) return REAL(clCreateBuffer)(context, flags, size, host, code);
  *code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return NULL;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info what, size_t size, void *value,
                                size_t *written) {
  const cl_int code = REAL(clGetKernelWorkGroupInfo)(kernel, device, what, size, value, written);
  if (faults.group_limit) *(size_t *)value = faults.group_limit;
  return code;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *wait_list, cl_event *event) {
  char name[64] = "";
  clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  if (faults.kernel && strcmp(name, faults.kernel) == 0) return faults.enqueue_code;
  if (faults.group_limit && *local > faults.group_limit) return CL_INVALID_WORK_GROUP_SIZE;
  live_events += event != NULL;
  return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, wait_count,
                                      wait_list, event);
}

cl_int clRetainEvent(cl_event event) { return live_events++, REAL(clRetainEvent)(event); }
cl_int clReleaseEvent(cl_event event) { return live_events--, REAL(clReleaseEvent)(event); }

static product p;

static int set_up(void **state) {
  p = new_product(test_context);
  return 0;
}

static int tear_down(void **state) {
  memset(&faults, 0, sizeof faults);
  free_product(p);
  anyblas_clear_cache(0);
  return live_events;
}

static anyblas_status add_leniently(void) {
  return add_product(p, &(anyblas_call){test_queue, .solver = PRODUCT_SOLVER});
}

static void a_failed_build_falls_back(void **state) {
  faults.builds = 1;
  assert_ok(add_leniently());
  assert_true(holds_products(p, 1, test_queue, NULL));
  assert_refused(add_product(p, strict_call(PRODUCT_SOLVER)), ANYBLAS_FALLBACK_REFUSED,
                 "gemm_tiled did not build");
}

static void with_no_kernel_the_log_is_given(void **state) {
  faults.builds = 1000;
  for (int i = 0; i < 2; i++) {
    assert_refused(add_leniently(), ANYBLAS_BUILD_FAILED, "error");
    assert_int_equal(anyblas_last_error()->driver_code, CL_BUILD_PROGRAM_FAILURE);
  }
  assert_true(holds_products(p, 0, test_queue, NULL));
}

static void kernels_that_take_one_item_a_group(void **state) {
  faults.group_limit = 1;
  assert_ok(add_leniently());
  assert_true(holds_products(p, 1, test_queue, NULL));
}

static void without_scratch_it_plans_again(void **state) {
  faults.buffers = true;
  assert_refused(add_product(p, strict_call(PRODUCT_SOLVER)), ANYBLAS_OUT_OF_MEMORY, "scratch");
  assert_ok(add_leniently());
  assert_true(holds_products(p, 1, test_queue, NULL));
}

// The first step has run by then, but it wrote only scratch.
static void a_refused_enqueue_falls_back(void **state) {
  faults.kernel = "gemm_join";
  faults.enqueue_code = CL_OUT_OF_RESOURCES;
  assert_ok(add_leniently());
  assert_true(holds_products(p, 1, test_queue, NULL));
}

static void other_driver_errors_are_reported(void **state) {
  faults.kernel = "gemm_join";
  faults.enqueue_code = CL_INVALID_OPERATION;
  cl_event event = NULL;
  assert_refused(
      add_product(p, &(anyblas_call){test_queue, .event = &event, .solver = PRODUCT_SOLVER}),
      ANYBLAS_DRIVER_ERROR, "gemm_join");
  assert_int_equal(anyblas_last_error()->driver_code, CL_INVALID_OPERATION);
  assert_null(event);
  faults.kernel = NULL;
  assert_ok(add_leniently());
  assert_true(holds_products(p, 1, test_queue, NULL));
}

// The first leaf has been solved in place, so a second try would solve it twice.
static void no_retry_after_the_output_is_written(void **state) {
  faults.kernel = "gemm_direct";
  faults.enqueue_code = CL_OUT_OF_RESOURCES;
  const anyblas_matrix a = anyblas_col_major(ANYBLAS_F32, p.ones, 64, 64);
  assert_refused(anyblas_trsm(ANYBLAS_LEFT, anyblas_real(1), anyblas_lower(a),
                              anyblas_col_major(ANYBLAS_F32, p.c, 64, 9),
                              &(anyblas_call){test_queue, .solver = "trsm_direct; gemm_direct"}),
                 ANYBLAS_DRIVER_ERROR, "gemm_direct");
}

static void scratch_and_events_are_not_hoarded(void **state) {
  buffers_made = 0;
  for (int i = 0; i < 1000; i++) {
    cl_event event = NULL;
    assert_ok(add_product(
        p, &(anyblas_call){test_queue, .event = i % 2 ? &event : NULL, .solver = PRODUCT_SOLVER}));
    if (event) clReleaseEvent(event);
  }
  assert_true(holds_products(p, 1000, test_queue, NULL));
  assert_int_equal(buffers_made, 1);
  assert_int_equal(live_events, 1);
}

#define FAULT_TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(int argc, char **argv) {
  setenv("ANYBLAS_CACHE_MIB", "0", 1); // or a kernel would be loaded where its build is to fail
  const struct CMUnitTest tests[] = {FAULT_TEST(a_failed_build_falls_back),
                                     FAULT_TEST(with_no_kernel_the_log_is_given),
                                     FAULT_TEST(kernels_that_take_one_item_a_group),
                                     FAULT_TEST(without_scratch_it_plans_again),
                                     FAULT_TEST(a_refused_enqueue_falls_back),
                                     FAULT_TEST(other_driver_errors_are_reported),
                                     FAULT_TEST(no_retry_after_the_output_is_written),
                                     FAULT_TEST(scratch_and_events_are_not_hoarded)};
  return RUN_TESTS(tests, argc, argv);
}
