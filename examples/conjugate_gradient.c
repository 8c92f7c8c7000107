// Solves A x = b by conjugate gradients. Every scalar stays on the device, so the host enqueues
// many iterations at a time and waits only to see whether they were enough.
//
//   cc conjugate_gradient.c -lanyblas -lOpenCL -lm
#define CL_TARGET_OPENCL_VERSION 120
#include <anyblas.h>

#include <math.h>
#include <stdbool.h>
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
  check(anyblas_read_vector(v, values, 1, &call));
  if (clFinish(call.queue) == CL_SUCCESS) return;
  fputs("the device failed\n", stderr);
  exit(1);
}

static void exchange(anyblas_vector *a, anyblas_vector *b) {
  const anyblas_vector was_a = *a;
  *a = *b;
  *b = was_a;
}

// x starts as zero, and r as b. Returns the iterations that it took, or -1 if it did not converge.
static int solve(anyblas_matrix a, anyblas_vector x, anyblas_vector r) {
  const anyblas_vector p = new_vector(N, NULL), q = new_vector(N, NULL), pq = new_vector(1, NULL);
  anyblas_vector rr = new_vector(1, NULL), former_rr = new_vector(1, NULL);
  check(anyblas_copy(r, p, &call));
  check(anyblas_dot(r, r, rr, &call));
  float latest = 0;
  read_back(rr, &latest);
  const float enough = 1e-12f * latest;

  // If r becomes exactly zero between two checks, both quotients are 0 / 0, which is 0 here.
  int done = 0;
  for (; latest > enough && done < MOST_ITERATIONS; read_back(rr, &latest))
    for (int i = 0; i < ITERATIONS_A_CHECK; i++, done++) {
      check(anyblas_symv(anyblas_real(1), a, p, anyblas_real(0), q, &call));
      check(anyblas_dot(p, q, pq, &call));
      const anyblas_scalar step = anyblas_quotient(rr, pq);
      check(anyblas_axpy(step, p, x, &call));
      check(anyblas_axpy(anyblas_negated(step), q, r, &call));

      exchange(&rr, &former_rr);
      check(anyblas_dot(r, r, rr, &call));
      check(anyblas_axpby(anyblas_real(1), r, anyblas_quotient(rr, former_rr), p, &call));
    }

  const anyblas_vector used[] = {p, q, pq, rr, former_rr};
  for (size_t i = 0; i < sizeof used / sizeof *used; i++) clReleaseMemObject(used[i].buffer);
  return isfinite(latest) && latest <= enough ? done : -1;
}

// Solves with a positive definite A, and the b for which x(j) is sin(j). Returns whether it did.
static bool solve_example(const char *name, float (*element)(int i, int j)) {
  static float a[N][N];
  float b[N] = {0}, x[N] = {0};
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) {
      a[i][j] = element(i, j);
      b[i] += a[i][j] * sinf((float)j);
    }
  const anyblas_vector elements = new_vector(N * N, a[0]), unknowns = new_vector(N, x),
                       residual = new_vector(N, b);

  const int iterations = solve(anyblas_lower(anyblas_row_major(ANYBLAS_F32, elements.buffer, N, N)),
                               unknowns, residual);
  read_back(unknowns, x);
  double squared_error = 0;
  for (int j = 0; j < N; j++) squared_error += pow(x[j] - sin(j), 2);
  if (iterations < 0)
    fprintf(stderr, "%s: it did not converge\n", name);
  else
    printf("%s: after %d iterations, x is within %.5f of the solution\n", name, iterations,
           sqrt(squared_error));

  clReleaseMemObject(elements.buffer);
  clReleaseMemObject(unknowns.buffer);
  clReleaseMemObject(residual.buffer);
  return iterations >= 0;
}

static float decaying(int i, int j) { return 1 / (float)(1 + abs(i - j)); }
static float twice_identity(int i, int j) { return i == j ? 2 : 0; }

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

  const bool solved =
      solve_example("A = 1 / (1 + |i - j|)", decaying) && solve_example("A = 2 I", twice_identity);
  clReleaseCommandQueue(call.queue);
  clReleaseContext(context);
  return solved ? 0 : 1;
}
