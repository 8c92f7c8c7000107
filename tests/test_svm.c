// Shared virtual memory, wrapped in a buffer as docs/routines.md tells.
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 200
#include "support.h"

enum { COUNT = 100, BYTES = COUNT * sizeof(float), OFFSET = 3 };

static void map(float *x) {
  assert_int_equal(
      clEnqueueSVMMap(test_queue, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, x, BYTES, 0, NULL, NULL), 0);
}

// The host uses the pointer alone, before and after each call.
static void calls_work_in_the_shared_memory(void **state) {
  cl_device_svm_capabilities kinds = 0;
  clGetDeviceInfo(test_device, CL_DEVICE_SVM_CAPABILITIES, sizeof kinds, &kinds, NULL);
  if (!kinds) skip();
  float *x = clSVMAlloc(test_context, CL_MEM_READ_WRITE, BYTES, 0);
  cl_mem buffer = clCreateBuffer(test_context, CL_MEM_USE_HOST_PTR, BYTES, x, NULL);
  assert_non_null(buffer);
  const anyblas_vector part = anyblas_strided(ANYBLAS_F32, buffer, COUNT - OFFSET, OFFSET, 1);
  map(x);
  for (int round = 1; round <= 2; round++) {
    for (int i = 0; i < COUNT; i++) x[i] = (float)(round + i);
    clEnqueueSVMUnmap(test_queue, x, 0, NULL, NULL);
    assert_ok(anyblas_scal(anyblas_real(2), part, strict_call(NULL)));
    map(x);
    for (int i = 0; i < COUNT; i++) assert_true(x[i] == (i < OFFSET ? 1 : 2) * (round + i));
  }
  clEnqueueSVMUnmap(test_queue, x, 0, NULL, NULL);
  clReleaseMemObject(buffer);
  clFinish(test_queue);
  clSVMFree(test_context, x);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(calls_work_in_the_shared_memory)};
  return RUN_TESTS(tests, argc, argv);
}
