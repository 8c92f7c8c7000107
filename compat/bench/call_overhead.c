// The host's time for one warm call through the native API, CLBlast's and clBLAS's.
#include "bench/support.h"

#include <clBLAS.h>
#include <clblast_c.h>

enum { N = 16, CALLS = 32, ROUNDS = 301 };
enum { NATIVE, CLBLAST, CLBLAS, WAYS };

static cl_command_queue queue;
static cl_mem a, b, c;

#define CLBLAS_TAIL 1, &queue, 0, NULL, NULL
#define VECTOR(buffer) anyblas_contiguous(ANYBLAS_F32, buffer, N)
#define MATRIX(buffer) anyblas_col_major(ANYBLAS_F32, buffer, N, N)

static int saxpy(int way) {
  if (way == CLBLAST) return CLBlastSaxpy(N, 2, a, 0, 1, c, 0, 1, &queue, NULL);
  if (way == CLBLAS) return clblasSaxpy(N, 2, a, 0, 1, c, 0, 1, CLBLAS_TAIL);
  return (int)anyblas_axpy(anyblas_real(2), VECTOR(a), VECTOR(c), &(anyblas_call){.queue = queue});
}

static int sgemv(int way) {
  if (way == CLBLAST)
    return CLBlastSgemv(CLBlastLayoutColMajor, CLBlastTransposeNo, N, N, 2, a, 0, N, b, 0, 1, 0, c,
                        0, 1, &queue, NULL);
  if (way == CLBLAS)
    return clblasSgemv(clblasColumnMajor, clblasNoTrans, N, N, 2, a, 0, N, b, 0, 1, 0, c, 0, 1,
                       CLBLAS_TAIL);
  return (int)anyblas_gemv(anyblas_real(2), MATRIX(a), VECTOR(b), anyblas_real(0), VECTOR(c),
                           &(anyblas_call){.queue = queue});
}

static int sgemm(int way) {
  if (way == CLBLAST)
    return CLBlastSgemm(CLBlastLayoutColMajor, CLBlastTransposeNo, CLBlastTransposeNo, N, N, N, 2,
                        a, 0, N, b, 0, N, 0, c, 0, N, &queue, NULL);
  if (way == CLBLAS)
    return clblasSgemm(clblasColumnMajor, clblasNoTrans, clblasNoTrans, N, N, N, 2, a, 0, N, b, 0,
                       N, 0, c, 0, N, CLBLAS_TAIL);
  return (int)anyblas_gemm(anyblas_real(2), MATRIX(a), MATRIX(b), anyblas_real(0), MATRIX(c),
                           &(anyblas_call){.queue = queue});
}

static int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count) {
  qsort(values, count, sizeof *values, compare_doubles);
  return values[count / 2];
}

static void measure(const char *name, int (*call)(int way)) {
  double microseconds[WAYS][ROUNDS];
  for (int turn = 0; turn < ROUNDS * WAYS; turn++) {
    const double start = seconds_now();
    for (int i = 0; i < CALLS; i++) require(call(turn % WAYS) == 0, "a call failed");
    microseconds[turn % WAYS][turn / WAYS] = (seconds_now() - start) / CALLS * 1e6;
    clFinish(queue);
  }
  const double native = median(microseconds[NATIVE], ROUNDS);
  printf("%-8s %8.2f %+8.2f %+8.2f\n", name, native, median(microseconds[CLBLAST], ROUNDS) - native,
         median(microseconds[CLBLAS], ROUNDS) - native);
}

int main(void) {
  static float zeros[N * N];
  cl_context context;
  queue = open_queue(&context);
  a = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, NULL);
  b = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, NULL);
  c = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, NULL);
  clblasSetup();
  printf("%-8s %8s %8s %8s\n", "us", "native", "CLBlast", "clBLAS");
  measure("saxpy", saxpy);
  measure("sgemv", sgemv);
  measure("sgemm", sgemm);
  return 0;
}
