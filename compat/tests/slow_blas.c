// A host BLAS that any device beats: its sgemm takes over a second, and gives zeros.
#include <string.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED void dgemm_(void) {}

EXPORTED void cblas_sgemm(int layout, int trans_a, int trans_b, int m, int n, int k, float alpha,
                          const float *a, int a_ld, const float *b, int b_ld, float beta, float *c,
                          int c_ld) {
  usleep(1100000);
  memset(c, 0, sizeof *c * (size_t)(c_ld * n));
}
