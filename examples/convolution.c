// A convolution layer: two 3 x 3 edge filters, each with a bias, over a 4 x 4 image.
//
//   cc convolution.c -lanyblas -lOpenCL
#define CL_TARGET_OPENCL_VERSION 120
#include <anyblas.h>

#include <stdio.h>

enum { SIDE = 4, PIXELS = SIDE * SIDE, FILTERS = 2, TAPS = 9 };

static anyblas_vector on_device(cl_context context, float *values, int count) {
  cl_mem buffer = clCreateBuffer(context, values ? CL_MEM_COPY_HOST_PTR : 0,
                                 sizeof(float) * (size_t)count, values, NULL);
  return anyblas_contiguous(ANYBLAS_F32, buffer, count);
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

  float bright_right_half[SIDE][SIDE] = {{0, 0, 1, 1}, {0, 0, 1, 1}, {0, 0, 1, 1}, {0, 0, 1, 1}};
  float sobel[FILTERS][TAPS] = {{-1, 0, 1, -2, 0, 2, -1, 0, 1}, {-1, -2, -1, 0, 0, 0, 1, 2, 1}};
  float biases[FILTERS] = {10, 20}, one = 1, maps[FILTERS * PIXELS];
  const anyblas_vector image = on_device(context, bright_right_half[0], PIXELS);
  const anyblas_vector filters = on_device(context, sobel[0], FILTERS * TAPS);
  const anyblas_vector bias = on_device(context, biases, FILTERS);
  const anyblas_vector ones = on_device(context, NULL, PIXELS);
  const anyblas_vector result = on_device(context, NULL, FILTERS * PIXELS);

  // A padding of 1 keeps the image's size. The biases are added as bias times ones, transposed.
  const anyblas_window window = {.channels = 1,
                                 .height = SIDE,
                                 .width = SIDE,
                                 .filter_height = 3,
                                 .filter_width = 3,
                                 .pad_y = 1,
                                 .pad_x = 1};
  const anyblas_matrix planes = anyblas_row_major(ANYBLAS_F32, result.buffer, FILTERS, PIXELS);
  if (anyblas_convgemm(window, 1, image, FILTERS, filters, result, &call) ||
      anyblas_fill_vector(&one, ones, &call) ||
      anyblas_ger(anyblas_real(1), bias, ones, planes, &call) ||
      anyblas_read_vector(result, maps, 1, &call)) {
    fprintf(stderr, "the layer failed: %s\n", anyblas_last_error()->message);
    return 1;
  }
  clFinish(call.queue);
  for (int i = 0; i < FILTERS * PIXELS; i++) printf("%g%c", maps[i], (i + 1) % SIDE ? ' ' : '\n');

  const cl_mem buffers[] = {image.buffer, filters.buffer, bias.buffer, ones.buffer, result.buffer};
  for (int i = 0; i < 5; i++) clReleaseMemObject(buffers[i]);
  clReleaseCommandQueue(call.queue);
  clReleaseContext(context);
  return 0;
}
