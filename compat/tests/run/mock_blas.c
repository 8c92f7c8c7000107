// A BLAS of plain loops that checks no argument. INTEGER, PREFIX and SUFFIX make its variants.
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#define JOINED(prefix, name, suffix) prefix##name##suffix
#define SPELLED(prefix, name, suffix) JOINED(prefix, name, suffix)
#define NAME(name) SPELLED(PREFIX, name, SUFFIX)

// An extension, as every real BLAS has some: the number of products that it has computed.
static _Atomic int products;
int mock_products(void) { return products; }

static void linger(INTEGER microseconds) {
  if (getenv("MOCK_IS_SLOW")) usleep((useconds_t)microseconds);
}

// For untransposed operands. It lingers most over a square, as anyblas's timed products are.
void NAME(sgemm_)(const char *trans_a, const char *trans_b, const INTEGER *m, const INTEGER *n,
                  const INTEGER *k, const float *alpha, const float *a, const INTEGER *a_ld,
                  const float *b, const INTEGER *b_ld, const float *beta, float *c,
                  const INTEGER *c_ld) {
  linger(*m * *n * *k / (a == b ? 100 : 1000));
  products += a != b;
  for (INTEGER j = 0; j < *n; j++) {
    float *column = c + j * *c_ld;
    for (INTEGER i = 0; i < *m; i++) column[i] = *beta == 0 ? 0 : *beta * column[i];
    for (INTEGER l = 0; l < *k; l++)
      for (INTEGER i = 0; i < *m; i++) column[i] += *alpha * a[i + l * *a_ld] * b[l + j * *b_ld];
  }
}

void NAME(cblas_sgemm)(int layout, int trans_a, int trans_b, INTEGER m, INTEGER n, INTEGER k,
                       float alpha, const float *a, INTEGER a_ld, const float *b, INTEGER b_ld,
                       float beta, float *c, INTEGER c_ld) {
  NAME(sgemm_)("N", "N", &m, &n, &k, &alpha, a, &a_ld, b, &b_ld, &beta, c, &c_ld);
}

#ifdef HAS_DGEMM
// libblas.so.3 knows a BLAS by this one, and times it. It is right for a first factor of one row.
void dgemm_(const char *trans_a, const char *trans_b, const int *m, const int *n, const int *k,
            const double *alpha, const double *a, const int *a_ld, const double *b, const int *b_ld,
            const double *beta, double *c, const INTEGER *c_ld) {
  linger(*m * *n * *k / 50);
  for (INTEGER j = 0; j < *n; j++) c[j * *c_ld] = *a * b[j * *b_ld];
}
#endif

#ifdef HAS_LAPACK
// anyblas knows a LAPACK by this one, and times it.
void NAME(spotrs_)(const char *uplo, const INTEGER *n, const INTEGER *k, const float *a,
                   const INTEGER *a_ld, float *b, const INTEGER *b_ld, INTEGER *info) {
  linger(*n * *n * *k / 50);
  *info = 0;
}

// A result of these can only have come from the device.
void NAME(sgetrf_)(void) { linger(10000); }
void NAME(sgetrs_)(void) {}

// Netlib's would end the program.
void xerbla_(void) {}
#endif
