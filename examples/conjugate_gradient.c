// Solves A x = b by conjugate gradients. Every scalar stays on the device, so the host enqueues
// many iterations at a time and waits only to see whether they were enough.
//
//   cc conjugate_gradient.c -lanyblas -lOpenCL -lm
#define CL_TARGET_OPENCL_VERSION 120
#include <anyblas.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 500, ITERATIONS_A_CHECK = 8, MOST_ITERATIONS = 400 };

static cl_context context;
static anyblas_call call;

static void check(anyblas_status status) {
  if (status == ANYBLAS_OK) return;
  fprintf(stderr, "%s\n", anyblas_last_error()->message);
  exit(1);
}

static anyblas_vector new_vector(int64_t length, float *values) {
  cl_mem buffer = clCreateBuffer(context, values ? CL_MEM_COPY_HOST_PTR : 0,
                                 (size_t)length * sizeof(float), values, NULL);
  return anyblas_contiguous(ANYBLAS_F32, buffer, length);
}

static void read_back(anyblas_vector v, float *values) {
  clEnqueueReadBuffer(call.queue, v.buffer, CL_TRUE, 0, (size_t)v.length * sizeof(float), values, 0,
                      NULL, NULL);
}

static anyblas_matrix as_column(anyblas_vector v) {
  return anyblas_col_major(v.type, v.buffer, v.length, 1);
}

// quotient = top / bottom: a triangular solve of size 1.
static void divide(anyblas_vector top, anyblas_vector bottom, anyblas_vector quotient) {
  check(anyblas_copy(top, quotient, &call));
  check(anyblas_trsv(anyblas_lower(as_column(bottom)), quotient, &call));
}

// y += sign factor x: a product with a matrix of one column.
static void add_multiple(double sign, anyblas_vector factor, anyblas_vector x, anyblas_vector y) {
  check(anyblas_gemv(anyblas_real(sign), as_column(x), factor, anyblas_real(1), y, &call));
}

static void exchange(anyblas_vector *a, anyblas_vector *b) {
  const anyblas_vector was_a = *a;
  *a = *b;
  *b = was_a;
}

// x starts as zero, and r as b. Returns the iterations that it took.
static int solve(anyblas_matrix a, anyblas_vector x, anyblas_vector r) {
  anyblas_vector p = new_vector(N, NULL), q = new_vector(N, NULL);
  anyblas_vector rr = new_vector(1, NULL), other = new_vector(1, NULL),
                 factor = new_vector(1, NULL);
  check(anyblas_copy(r, p, &call));
  check(anyblas_dot(r, r, rr, &call));
  float first = 0;
  read_back(rr, &first);

  int done = 0;
  for (float latest = first; latest > 1e-12f * first && done < MOST_ITERATIONS;
       read_back(rr, &latest))
    for (int i = 0; i < ITERATIONS_A_CHECK; i++, done++) {
      // Step along p by (r . r) / (p . A p).
      check(anyblas_symv(anyblas_real(1), a, p, anyblas_real(0), q, &call));
      check(anyblas_dot(p, q, other, &call));
      divide(rr, other, factor);
      add_multiple(1, factor, p, x);
      add_multiple(-1, factor, q, r);

      // The next p is r, plus p times the ratio of the new r . r to the old.
      check(anyblas_dot(r, r, other, &call));
      divide(other, rr, factor);
      check(anyblas_copy(r, q, &call));
      add_multiple(1, factor, p, q);
      exchange(&p, &q);
      exchange(&rr, &other);
    }

  const anyblas_vector used[] = {p, q, rr, other, factor};
  for (size_t i = 0; i < sizeof used / sizeof *used; i++) clReleaseMemObject(used[i].buffer);
  return done;
}

int main(void) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) {
    fputs("no OpenCL device was found\n", stderr);
    return 1;
  }
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  call.queue = clCreateCommandQueue(context, device, 0, NULL);

  // A positive definite A, and the b for which x(j) is sin(j).
  static float a[N][N], b[N], x[N];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      a[i][j] = 1 / (float)(1 + abs(i - j));
      b[i] += a[i][j] * sinf((float)j);
    }
  const anyblas_vector elements = new_vector(N * N, a[0]), unknowns = new_vector(N, x),
                       residual = new_vector(N, b);

  const int iterations = solve(anyblas_lower(anyblas_row_major(ANYBLAS_F32, elements.buffer, N, N)),
                               unknowns, residual);
  read_back(unknowns, x);
  double squared_error = 0;
  for (int j = 0; j < N; j++) squared_error += pow(x[j] - sin(j), 2);
  printf("after %d iterations, x is within %.5f of the solution\n", iterations,
         sqrt(squared_error));

  clReleaseMemObject(elements.buffer);
  clReleaseMemObject(unknowns.buffer);
  clReleaseMemObject(residual.buffer);
  clReleaseCommandQueue(call.queue);
  clReleaseContext(context);
  return 0;
}
