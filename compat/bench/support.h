// What the two benchmarks share.
#pragma once

#include "host/device_choice.h"
#include "netlib/route/clock.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static inline void require(bool holds, const char *otherwise) {
  if (holds) return;
  fprintf(stderr, "%s\n", otherwise);
  exit(EXIT_FAILURE);
}

// On the device that ANYBLAS_DEVICE names, or else the best.
static inline cl_command_queue open_queue(cl_context *context) {
  cl_device_id device = choose_device(NULL, 0).id;
  require(device, "there is no such OpenCL device");
  char name[256] = "";
  clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
  printf("device: %s\n", name);
  *context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(*context, device, 0, NULL);
  require(queue, "the device cannot be opened");
  return queue;
}
