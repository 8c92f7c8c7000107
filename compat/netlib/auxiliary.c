// The reference library's helpers on single values.
#include <cblas.h>

#include <math.h>

static int upper_case(char letter) { return letter >= 'a' && letter <= 'z' ? letter - 32 : letter; }

int lsame_(const char *a, const char *b) { return upper_case(*a) == upper_case(*b); }

float scabs1_(const float *z) { return fabsf(z[0]) + fabsf(z[1]); }
double dcabs1_(const double *z) { return fabs(z[0]) + fabs(z[1]); }

void scabs1sub_(const float *z, float *result) { *result = scabs1_(z); }
void dcabs1sub_(const double *z, double *result) { *result = dcabs1_(z); }

float cblas_scabs1(const void *z) { return scabs1_(z); }
double cblas_dcabs1(const void *z) { return dcabs1_(z); }
