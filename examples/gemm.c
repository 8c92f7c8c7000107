// Multiplies two small matrices on the first OpenCL device.
//
//   cc gemm.c -lanyblas -lOpenCL
#define CL_TARGET_OPENCL_VERSION 120
#include <anyblas.h>

#include <stdio.h>

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) {
    fputs("no OpenCL device was found\n", stderr);
    return 1;
  }
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);

  float a[2][3] = {{1, 2, 3}, {4, 5, 6}}, b[2][3] = {{1, 0, 1}, {0, 2, 0}}, c[2][2];
  cl_mem a_buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof a, a, NULL);
  cl_mem b_buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof b, b, NULL);
  cl_mem c_buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof c, NULL, NULL);

  // C = A B^T. The call returns at once; `done` completes when C is ready.
  cl_event done = NULL;
  const anyblas_status status =
      anyblas_gemm(anyblas_real(1), anyblas_row_major(ANYBLAS_F32, a_buffer, 2, 3),
                   anyblas_transposed(anyblas_row_major(ANYBLAS_F32, b_buffer, 2, 3)),
                   anyblas_real(0), anyblas_row_major(ANYBLAS_F32, c_buffer, 2, 2),
                   &(anyblas_call){.queue = queue, .event = &done});
  if (status != ANYBLAS_OK) {
    fprintf(stderr, "gemm failed: %s\n", anyblas_last_error()->message);
    return 1;
  }
  clEnqueueReadBuffer(queue, c_buffer, CL_TRUE, 0, sizeof c, c, 1, &done, NULL);
  printf("%g %g\n%g %g\n", c[0][0], c[0][1], c[1][0], c[1][1]);

  clReleaseEvent(done);
  clReleaseMemObject(a_buffer);
  clReleaseMemObject(b_buffer);
  clReleaseMemObject(c_buffer);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
