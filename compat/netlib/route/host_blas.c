#include "netlib/route/host_blas.h"

#include "netlib/route/clock.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

_Thread_local bool is_probing;

static size_t number_bytes(const host_blas *blas) {
  return blas->probe_entry->type == ANYBLAS_F32 ? sizeof(float) : sizeof(double);
}

// An integer as a BLAS of either width reads it: by reference, a narrow one takes the first half.
typedef union integer {
  int32_t narrow;
  int64_t wide;
} integer;

typedef void fortran_gemm(const char *, const char *, const integer *, const integer *,
                          const integer *, const real *, const void *, const integer *,
                          const void *, const integer *, const real *, void *, const integer *,
                          size_t, size_t);
#define CALL_CBLAS_GEMM(number)                                                                    \
  ((void (*)(int, int, int, intptr_t, intptr_t, intptr_t, number, const void *, intptr_t,          \
             const void *, intptr_t, number, void *, intptr_t))blas->probe)(                       \
      COLUMN_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, order, columns, order, 1, a, order, a, order, 0,   \
      c, ld)

// C = A B, where A is square, and B is at A's address.
static void multiply(const host_blas *blas, integer m, integer n, const void *a, void *c,
                     integer c_ld) {
  const bool is_float = number_bytes(blas) == sizeof(float);
  const real one = is_float ? (real){.f32 = 1} : (real){.f64 = 1}, zero = {.f64 = 0};
  const intptr_t order = (intptr_t)m.wide, columns = (intptr_t)n.wide, ld = (intptr_t)c_ld.wide;
  is_probing = true;
  if (blas->probe_entry->is_fortran)
    ((fortran_gemm *)blas->probe)("N", "N", &m, &n, &m, &one, a, &m, a, &m, &zero, c, &c_ld, 1, 1);
  else if (is_float)
    CALL_CBLAS_GEMM(float);
  else
    CALL_CBLAS_GEMM(double);
  is_probing = false;
}

static integer as_integer(int64_t value) {
  integer x = {.wide = value};
  x.narrow = (int32_t)value;
  return x;
}

typedef void fortran_potrs(const char *, const integer *, const integer *, const void *,
                           const integer *, void *, const integer *, integer *, size_t);

// B = (L L^T)^-1 B for squares. Gives info, with ones in the bits that were not written.
static int64_t solve(const host_blas *blas, integer n, const void *l, void *b) {
  integer info = {.wide = -1};
  is_probing = true;
  ((fortran_potrs *)blas->probe)("L", &n, &n, l, &n, b, &n, &info, 1);
  is_probing = false;
  return info.wide;
}

static real number_for(const host_blas *blas, int value) {
  return number_bytes(blas) == sizeof(float) ? (real){.f32 = (float)value} : (real){.f64 = value};
}

static int integer_bytes_of_potrs(const host_blas *blas) {
  real l = number_for(blas, 1), b = l;
  const int64_t info = solve(blas, as_integer(1), &l, &b);
  return info == 0 ? 8 : (int32_t)info == 0 ? 4 : -1;
}

// A product with two columns, whose ldc is 1 in 32 bits and 2^32 + 1 in 64. It is a legal call
// either way, and the place of the second column gives the answer.
static int integer_bytes_of_gemm(const host_blas *blas) {
  const size_t size = number_bytes(blas), page = (size_t)getpagesize();
  const size_t distance = (size_t)((uint64_t)size << 32);
  char *c =
      mmap(NULL, distance + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (c == MAP_FAILED) return -1;
  int bytes = -1;
  if (!mprotect(c, page, PROT_READ | PROT_WRITE) &&
      !mprotect(c + distance, page, PROT_READ | PROT_WRITE)) {
    static const float floats[16] = {1, 1};
    static const double doubles[16] = {1, 1};
    const void *ones = size == sizeof(float) ? (const void *)floats : doubles;
    multiply(blas, as_integer(1), as_integer(2), ones, c, as_integer(((int64_t)1 << 32) + 1));
    if (memcmp(c + size, ones, size) == 0) bytes = 4;
    if (memcmp(c + distance + size, ones, size) == 0) bytes = 8;
  }
  munmap(c, distance + page);
  return bytes;
}

static int probe_integer_bytes(const host_blas *blas) {
  if (sizeof(size_t) < 8 || as_integer(1).wide != 1) return -1;
  return is_lapack(blas->probe_entry->routine) ? integer_bytes_of_potrs(blas)
                                               : integer_bytes_of_gemm(blas);
}

int integer_bytes_of(host_blas *blas) {
  if (!blas->integer_bytes) blas->integer_bytes = probe_integer_bytes(blas);
  return blas->integer_bytes;
}

double time_host_probe(host_blas *blas, int order) {
  const size_t bytes = (size_t)order * (size_t)order * number_bytes(blas);
  char *numbers = malloc(2 * bytes);
  if (!numbers) return 0;
  memset(numbers, 0x3F, 2 * bytes);
  // With such a diagonal, solutions stay in range.
  const real diagonal = number_for(blas, order);
  for (size_t place = 0; place < bytes; place += (size_t)(order + 1) * number_bytes(blas))
    memcpy(numbers + place, &diagonal, number_bytes(blas));
  const integer n = as_integer(order);
  double least = 0;
  for (int round = 0; round < 2; round++) {
    const double start = seconds_now();
    if (is_lapack(blas->probe_entry->routine))
      solve(blas, n, numbers, numbers + bytes);
    else
      multiply(blas, n, n, numbers, numbers + bytes, n);
    const double seconds = seconds_now() - start + 1e-9;
    if (!round || seconds < least) least = seconds;
  }
  free(numbers);
  // A CPU is twice as fast in single precision.
  return (number_bytes(blas) == sizeof(float) ? 1.0 : 2.0) * order * order * order / least;
}
