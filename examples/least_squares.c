// Fits a parabola to noisy points by least squares, with QR on the device.
//
//   cc least_squares.c -lanyblas -lOpenCL -lm
#define CL_TARGET_OPENCL_VERSION 120
#include <anyblas.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { POINTS = 10000, TERMS = 3 };

static void check(anyblas_status status) {
  if (status == ANYBLAS_OK) return;
  fprintf(stderr, "%s\n", anyblas_last_error()->message);
  exit(1);
}

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) {
    fputs("no OpenCL device was found\n", stderr);
    return 1;
  }
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  const anyblas_call call = {.queue = clCreateCommandQueue(context, device, 0, NULL)};

  // Column j of A holds each point's t to the power j.
  static float powers[TERMS][POINTS], y[POINTS];
  for (int i = 0; i < POINTS; i++) {
    const float t = 2.0f * (float)i / POINTS - 1, noise = 0.1f * sinf((float)i);
    for (int j = 0; j < TERMS; j++) powers[j][i] = powf(t, (float)j);
    y[i] = 1 - 2 * t + 3 * t * t + noise;
  }
  cl_mem a = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof powers, powers, NULL);
  cl_mem b = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof y, y, NULL);
  cl_mem status = clCreateBuffer(context, 0, sizeof(cl_int), NULL, NULL);

  // The coefficients replace the top of b.
  const anyblas_vector info_on_device = anyblas_element(ANYBLAS_I32, status, 0);
  check(anyblas_gels(anyblas_col_major(ANYBLAS_F32, a, POINTS, TERMS),
                     anyblas_col_major(ANYBLAS_F32, b, POINTS, 1), info_on_device, &call));
  float fit[TERMS] = {0};
  cl_int info = 0;
  check(anyblas_read_vector(anyblas_contiguous(ANYBLAS_F32, b, TERMS), fit, 1, &call));
  check(anyblas_read_vector(info_on_device, &info, 1, &call));
  const char *failure = clFinish(call.queue) != CL_SUCCESS ? "the device failed"
                        : info ? "a column of A depends on those before it"
                               : NULL;
  if (failure)
    fprintf(stderr, "%s\n", failure);
  else
    printf("y = %.2f %+.2f t %+.2f t^2\n", fit[0], fit[1], fit[2]);

  clReleaseMemObject(a);
  clReleaseMemObject(b);
  clReleaseMemObject(status);
  clReleaseCommandQueue(call.queue);
  clReleaseContext(context);
  return failure != NULL;
}
