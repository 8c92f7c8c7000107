#include "support.h"

#include "host/device_choice.h"

#include <stdlib.h>
#include <string.h>

cl_device_id test_device;
cl_context test_context;
cl_command_queue test_queue;

int open_test_device(void **state) {
  test_device = choose_device(NULL, 0).id;
  if (!test_device) {
    print_error("no OpenCL device was found\n");
    return 1;
  }
  test_context = clCreateContext(NULL, 1, &test_device, NULL, NULL, NULL);
  test_queue = clCreateCommandQueue(test_context, test_device, 0, NULL);
  return test_queue ? 0 : 1;
}

int close_test_device(void **state) {
  clFinish(test_queue);
  anyblas_release_context(NULL);
  clReleaseCommandQueue(test_queue);
  return clReleaseContext(test_context);
}

bool device_has_type(anyblas_type type) {
  cl_device_fp_config doubles = 0;
  clGetDeviceInfo(test_device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
  return doubles || (type != ANYBLAS_F64 && type != ANYBLAS_C64);
}

bool device_is_gpu(void) {
  cl_device_type kind = 0;
  clGetDeviceInfo(test_device, CL_DEVICE_TYPE, sizeof kind, &kind, NULL);
  return kind & CL_DEVICE_TYPE_GPU;
}

bool testing_all(void) { return getenv("ANYBLAS_TEST_ALL"); }

anyblas_call *strict_call(const char *solver) {
  static _Thread_local anyblas_call call;
  call = (anyblas_call){.queue = test_queue, .flags = ANYBLAS_STRICT, .solver = solver};
  return &call;
}

bool can_run(const char *solver) {
  const anyblas_matrix a = anyblas_col_major(ANYBLAS_F16, NULL, 64, 64);
  anyblas_call *call = strict_call(solver);
  call->flags |= ANYBLAS_PLAN_ONLY;
  return anyblas_gemm(anyblas_real(1), a, a, anyblas_real(0), a, call) == ANYBLAS_OK;
}

void check_status(anyblas_status status, anyblas_status expected, const char *message_part,
                  const char *file, int line) {
  const char *message = status ? anyblas_last_error()->message : "";
  if (status == expected && (!message_part || strstr(message, message_part))) return;
  print_error("expected %s \"%s\", but got %s \"%s\"\n", anyblas_status_name(expected),
              message_part ? message_part : "", anyblas_status_name(status), message);
  _fail(file, line);
}
