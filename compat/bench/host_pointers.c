// libblas.so.3 beside the host's BLAS alone, transfers included:
//
//   ANYBLAS_HOST_BLAS=libopenblas.so.0 bench_host_pointers ROUTINE[,ROUTINE...] SIZE...
//
// ANYBLAS_OFFLOAD applies as usual. Each result is checked against the host's.
#include "bench/timing.h"

#include <cblas.h>

#include <dlfcn.h>
#include <math.h>
#include <string.h>

enum { ROUNDS = 5 };
static const double ROUND_SECONDS = 0.01, WARM_SECONDS = 0.25, LONG_SECONDS = 0.3;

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

typedef void routine(void *address, const problem *p, int n);
static const struct {
  const char *name;
  routine *call;
} routines[] = {{"sgemm", sgemm}, {"dgemm", dgemm}, {"dsyrk", dsyrk},
                {"dtrsm", dtrsm}, {"dgemv", dgemv}, {"daxpy", daxpy}};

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

static double seconds_a_call(routine *call, void *address, const problem *p, long calls) {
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

static void measure(void *host_blas, const char *name, routine *call, int n) {
  char symbol[32];
  snprintf(symbol, sizeof symbol, "cblas_%s", name);
  void *ours = dlsym(RTLD_DEFAULT, symbol), *host = dlsym(host_blas, symbol);
  require(ours && host, "the host's BLAS lacks the routine");
  problem p = {name, n, NULL, NULL, NULL};
  p.a = random_array(&p, 1), p.b = random_array(&p, 2), p.c = random_array(&p, 3);
  problem expected = p;
  expected.c = random_array(&p, 3);
  double once = seconds_a_call(call, host, &expected, 1);
  const double first = seconds_a_call(call, ours, &p, 1);
  require_agreement(&p, &expected);

  long warm_calls = 0;
  for (const double start = seconds_now(); warm_calls < 3 || seconds_now() - start < WARM_SECONDS;
       warm_calls++)
    once = fmin(once, seconds_a_call(call, ours, &p, 1));
  const long calls = (long)(ROUND_SECONDS / once) + 1;
  double on_host[ROUNDS], on_ours[ROUNDS];
  size_t host_rounds = 0;
  for (int round = 0; round < ROUNDS; round++) {
    if (host_rounds < 2 || on_host[0] < LONG_SECONDS)
      on_host[host_rounds++] = seconds_a_call(call, host, &p, calls);
    on_ours[round] = seconds_a_call(call, ours, &p, calls);
  }
  // Of two long rounds the faster counts, in the host's favour.
  const double host_time =
      host_rounds == 2 ? fmin(on_host[0], on_host[1]) : median(on_host, ROUNDS);
  const double our_time = median(on_ours, ROUNDS);
  printf("%-7s %6d %12.2f %12.2f %9.2f %12.0f\n", name, n, host_time * 1e6, our_time * 1e6,
         host_time / our_time, first * 1e6);
  free(p.a), free(p.b), free(p.c), free(expected.c);
}

int main(int argc, char **argv) {
  const char *host_name = getenv("ANYBLAS_HOST_BLAS");
  require(argc > 2 && host_name, "usage: ANYBLAS_HOST_BLAS=LIBRARY bench_host_pointers "
                                 "sgemm,dgemm,dsyrk,dtrsm,dgemv,daxpy SIZE...");
  void *host_blas = dlopen(host_name, RTLD_NOW);
  require(host_blas, dlerror());
  setvbuf(stdout, NULL, _IOLBF, 0);
  const char *(*describe)(void) = (const char *(*)(void))dlsym(host_blas, "openblas_get_config");
  printf("host: %s\n", describe ? describe() : host_name);
  printf("%-7s %6s %12s %12s %9s %12s\n", "", "size", "host us", "anyblas us", "speed-up",
         "first us");
  for (char *name = strtok(argv[1], ","); name; name = strtok(NULL, ",")) {
    routine *call = NULL;
    for (size_t i = 0; i < sizeof routines / sizeof *routines; i++)
      if (strcmp(name, routines[i].name) == 0) call = routines[i].call;
    require(call, "the routines are sgemm, dgemm, dsyrk, dtrsm, dgemv and daxpy");
    for (int i = 2; i < argc; i++) {
      const long size = strtol(argv[i], NULL, 10);
      require(size >= 1 && size <= 46340, "a size must be from 1 to 46340");
      measure(host_blas, name, call, (int)size);
    }
  }
  return 0;
}
