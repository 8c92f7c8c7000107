// A product through CBLAS, beside plain loops. It declares the function itself, as any BLAS has it.
#include <stdio.h>

#ifndef INTEGER
#define INTEGER int
#endif

void cblas_dgemm(int, int, int, INTEGER, INTEGER, INTEGER, double, const double *, INTEGER,
                 const double *, INTEGER, double, double *, INTEGER);

int main(void) {
  enum { M = 150, N = 70, K = 90, ROW_MAJOR = 101, NO_TRANSPOSE = 111 };
  static double a[M * K], b[K * N], c[M * N];
  for (int i = 0; i < M * K; i++) a[i] = i % 7;
  for (int i = 0; i < K * N; i++) b[i] = i % 11;
  cblas_dgemm(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, M, N, K, 1, a, K, b, N, 0, c, N);
  double squares = 0;
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++) {
      double error = c[i * N + j];
      for (int l = 0; l < K; l++) error -= a[i * K + l] * b[l * N + j];
      squares += error * error;
    }
  printf("error %g\n", squares);
  return 0;
}
