// Makes three good calls of the system's BLAS, and then a bad one of each interface.
#include <cblas.h>

#include <stdio.h>

void sscal_(const int *n, const float *alpha, float *x, const int *increment);
void sger_(const int *m, const int *n, const float *alpha, const float *x, const int *x_increment,
           const float *y, const int *y_increment, float *a, const int *ld);

int main(void) {
  float x = 1;
  const int one = 1, zero = 0;
  for (int i = 0; i < 3; i++) sscal_(&one, &(float){2}, &x, &one);
  sger_(&one, &one, &x, &x, &one, &x, &zero, &x, &one);
  printf("%g\n", x);
  cblas_sger(CblasRowMajor, -1, 1, 1, &x, 1, &x, 1, &x, 1);
  return 0;
}
