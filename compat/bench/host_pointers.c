// libblas.so.3 beside the host's BLAS alone, transfers included:
//
//   ANYBLAS_HOST_BLAS=libopenblas.so.0 bench_host_pointers ROUTINE[,ROUTINE...] SIZE...
//
// Under `anyblas run` it times the preloaded library instead.
// ANYBLAS_OFFLOAD applies as usual. Each result is checked against the host's. The two take turns,
// and the best round of each counts. "mean" covers every call, so also opening the device,
// compiling, and the calls that auto left on the host meanwhile. "link" is what the operands'
// transfers alone would take, one after another.
#include "bench/support.h"

#include <cblas.h>

#include <dlfcn.h>
#include <math.h>
#include <string.h>

enum { ROUNDS = 101, FEW_ROUNDS = 7, WARM_CALLS = 5 };
static const double ROUND_SECONDS = 0.0005, WARM_SECONDS = 0.25, LONG_SECONDS = 0.02;

typedef struct problem {
  const char *routine;
  int n;
  void *a, *b, *c;
} problem;

#define AS(function) ((__typeof__(&(function)))address)
#define SQUARE CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n

static void sgemm(void *address, const problem *p, int n) {
  AS(cblas_sgemm)(SQUARE, 1, p->a, n, p->b, n, 0, p->c, n);
}
static void dgemm(void *address, const problem *p, int n) {
  AS(cblas_dgemm)(SQUARE, 1, p->a, n, p->b, n, 0, p->c, n);
}
static void dsyrk(void *address, const problem *p, int n) {
  AS(cblas_dsyrk)(CblasColMajor, CblasLower, CblasNoTrans, n, n, 1, p->a, n, 0, p->c, n);
}
static void dtrsm(void *address, const problem *p, int n) {
  AS(cblas_dtrsm)
  (CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, n, n, 1, p->a, n, p->c, n);
}
static void dgemv(void *address, const problem *p, int n) {
  AS(cblas_dgemv)(CblasColMajor, CblasNoTrans, n, n, 1, p->a, n, p->b, 1, 0, p->c, 1);
}
static void daxpy(void *address, const problem *p, int n) { // on n x n elements
  AS(cblas_daxpy)(n * n, 1, p->a, 1, p->c, 1);
}

typedef void routine_call(void *address, const problem *p, int n);
static const struct routine {
  const char *name;
  routine_call *call;
  double uploads, downloads; // in matrices of n x n
} routines[] = {{"sgemm", sgemm, 2, 1},   {"dgemm", dgemm, 2, 1}, {"dsyrk", dsyrk, 1, 0.5},
                {"dtrsm", dtrsm, 1.5, 1}, {"dgemv", dgemv, 1, 0}, {"daxpy", daxpy, 2, 1}};

static double upload_rate, download_rate; // bytes a second, between the device and pinned memory

static void measure_link(void) {
  enum { BYTES = 64 << 20 };
  cl_context context = NULL;
  cl_command_queue queue = open_queue(&context);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, BYTES, NULL, NULL);
  cl_mem pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, BYTES, NULL, NULL);
  void *memory = clEnqueueMapBuffer(queue, pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, BYTES, 0,
                                    NULL, NULL, NULL);
  require(buffer && memory, "the device is out of memory");
  for (int round = 0; round < FEW_ROUNDS; round++) {
    const double start = seconds_now();
    cl_int code = clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, memory, 0, NULL, NULL);
    code |= clFinish(queue);
    const double middle = seconds_now();
    code |= clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, memory, 0, NULL, NULL);
    require(!code, "a transfer failed");
    upload_rate = fmax(upload_rate, BYTES / (middle - start));
    download_rate = fmax(download_rate, BYTES / (seconds_now() - middle));
  }
  printf("link: %.1f GB/s up, %.1f GB/s down\n", upload_rate / 1e9, download_rate / 1e9);
  clEnqueueUnmapMemObject(queue, pinned, memory, 0, NULL, NULL);
  clFinish(queue);
  clReleaseMemObject(buffer), clReleaseMemObject(pinned);
  clReleaseCommandQueue(queue), clReleaseContext(context);
}

static double element(const problem *p, const void *array, size_t i) {
  return *p->routine == 's' ? ((const float *)array)[i] : ((const double *)array)[i];
}

// Small enough that solving again and again stays in range.
static void *random_array(const problem *p, uint64_t seed) {
  const size_t count = (size_t)p->n * (size_t)p->n;
  void *array = aligned_alloc(64, (count * sizeof(double) | 63) + 1);
  require(array, "out of memory");
  for (size_t i = 0; i < count; i++) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    const double value = (double)(int64_t)seed * 0x1p-83;
    if (*p->routine == 's')
      ((float *)array)[i] = (float)value;
    else
      ((double *)array)[i] = value;
  }
  return array;
}

static double seconds_a_call(routine_call *call, void *address, const problem *p, long calls) {
  const double start = seconds_now();
  for (long i = 0; i < calls; i++) call(address, p, p->n);
  return (seconds_now() - start) / (double)calls;
}

static void require_agreement(const problem *ours, const problem *host) {
  double largest = 0, error = 0;
  for (size_t i = 0; i < (size_t)ours->n * (size_t)ours->n; i++) {
    const double expected = element(host, host->c, i);
    const double difference = fabs(element(ours, ours->c, i) - expected);
    if (fabs(expected) > largest) largest = fabs(expected);
    if (difference > error || isnan(difference)) error = difference;
  }
  require(error <= largest * (*ours->routine == 's' ? 1e-4 : 1e-12), "the results differ");
}

static void measure(void *host_blas, const struct routine *r, int n) {
  char symbol[32];
  snprintf(symbol, sizeof symbol, "cblas_%s", r->name);
  void *ours = dlsym(RTLD_DEFAULT, symbol), *host = dlsym(host_blas, symbol);
  void *(*unhooked)(void *) = (void *(*)(void *))dlsym(RTLD_DEFAULT, "anyblas_unhooked");
  if (unhooked) ours = host, host = unhooked(host);
  require(ours && host, "the host's BLAS lacks the routine");
  problem p = {r->name, n, NULL, NULL, NULL};
  p.a = random_array(&p, 1), p.b = random_array(&p, 2), p.c = random_array(&p, 3);
  const size_t bytes = (size_t)n * (size_t)n * (*r->name == 's' ? sizeof(float) : sizeof(double));

  seconds_a_call(r->call, host, &p, 1);
  double once = seconds_a_call(r->call, host, &p, 1), spent = 0;
  const int rounds = once < LONG_SECONDS ? ROUNDS : FEW_ROUNDS;
  long all_calls = 0;
  for (; all_calls < WARM_CALLS || spent < WARM_SECONDS; all_calls++) {
    const double seconds = seconds_a_call(r->call, ours, &p, 1);
    once = fmin(once, seconds);
    spent += seconds;
  }
  const long calls = (long)(ROUND_SECONDS / once) + 1;
  double host_time = INFINITY, our_time = INFINITY;
  for (int round = 0; round < rounds; round++) {
    host_time = fmin(host_time, seconds_a_call(r->call, host, &p, calls));
    const double seconds = seconds_a_call(r->call, ours, &p, calls);
    our_time = fmin(our_time, seconds);
    spent += seconds * (double)calls;
    all_calls += calls;
  }
  // Last, when auto has settled on the place that was timed.
  problem expected = p;
  free(p.c), p.c = random_array(&p, 3), expected.c = random_array(&p, 3);
  r->call(ours, &p, n), r->call(host, &expected, n);
  require_agreement(&p, &expected);

  const double link_time =
      (double)bytes * (r->uploads / upload_rate + r->downloads / download_rate);
  printf("%-7s %6d %12.3f %12.3f %9.2f %12.2f %12.2f\n", r->name, n, host_time * 1e6,
         our_time * 1e6, host_time / our_time, spent / (double)all_calls * 1e6, link_time * 1e6);
  free(p.a), free(p.b), free(p.c), free(expected.c);
}

int main(int argc, char **argv) {
  const char *host_name = getenv("ANYBLAS_HOST_BLAS");
  require(argc > 2 && host_name, "usage: ANYBLAS_HOST_BLAS=LIBRARY bench_host_pointers "
                                 "sgemm,dgemm,dsyrk,dtrsm,dgemv,daxpy SIZE...");
  // Bound to itself, or its C functions might call our Fortran ones.
  void *host_blas = dlopen(host_name, RTLD_NOW | RTLD_DEEPBIND);
  require(host_blas, dlerror());
  setvbuf(stdout, NULL, _IOLBF, 0);
  const char *(*describe)(void) = (const char *(*)(void))dlsym(host_blas, "openblas_get_config");
  printf("host: %s\n", describe ? describe() : host_name);
  measure_link();
  printf("%-7s %6s %12s %12s %9s %12s %12s\n", "", "size", "host us", "anyblas us", "speed-up",
         "mean us", "link us");
  for (char *name = strtok(argv[1], ","); name; name = strtok(NULL, ",")) {
    const struct routine *r = NULL;
    for (size_t i = 0; i < sizeof routines / sizeof *routines; i++)
      if (strcmp(name, routines[i].name) == 0) r = &routines[i];
    require(r, "the routines are sgemm, dgemm, dsyrk, dtrsm, dgemv and daxpy");
    for (int i = 2; i < argc; i++) {
      const long size = strtol(argv[i], NULL, 10);
      require(size >= 1 && size <= 46340, "a size must be from 1 to 46340");
      measure(host_blas, r, (int)size);
    }
  }
  return 0;
}
