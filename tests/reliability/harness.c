#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct device test_device;

bool is_long_run(void) { return getenv("ANYBLAS_TEST_ALL"); }

int open_test_device(void **state) {
  alarm(is_long_run() ? 4 * 3600 : 1500); // a deadlock must end too
  setvbuf(stdout, NULL, _IOLBF, 0);
  test_device = device_open_wanted(NULL);
  return 0;
}

int close_test_device(void **state) {
  clFinish(test_device.queue);
  anyblas_release_context(NULL);
  device_close(&test_device);
  return 0;
}

bool has_type(anyblas_type type) {
  cl_device_fp_config doubles = 0;
  clGetDeviceInfo(test_device.id, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
  return doubles || facts_of(type)->real != ANYBLAS_F64;
}

cl_command_queue new_queue(cl_context context, bool out_of_order) {
  cl_command_queue queue = clCreateCommandQueue(
      context, test_device.id, out_of_order ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0, NULL);
  return queue || !out_of_order ? queue : new_queue(context, false);
}

static _Thread_local uint64_t random_state;

void seed_random(uint64_t seed) {
  const char *chosen = getenv("ANYBLAS_TEST_SEED");
  random_state = (seed + (chosen ? strtoull(chosen, NULL, 10) << 32 : 0)) * 0xD1342543DE82EF95u;
}

int64_t random_below(int64_t limit) {
  uint64_t bits = random_state += 0x9E3779B97F4A7C15u;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
  return (int64_t)((bits ^ bits >> 31) % (uint64_t)limit);
}
