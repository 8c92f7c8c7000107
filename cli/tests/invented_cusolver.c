/* cuSOLVER's LU, Cholesky and QR in f32, and cuBLAS's batched LU, over the host's LAPACK. INVENTED
 * names the interface that is to be refused: "narrow" or "wide". */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void sgetrf_(const int *m, const int *n, float *a, const int *ld, int *pivots, int *info);
void spotrf_(const char *uplo, const int *n, float *a, const int *ld, int *info, size_t);
void sgeqrf_(const int *m, const int *n, float *a, const int *ld, float *tau, float *work,
             const int *length, int *info);

static int is_refused(const char *interface) {
  const char *refused = getenv("INVENTED");
  return refused && !strcmp(refused, interface);
}

/* NOLINTBEGIN(misc-unused-parameters) */
int cusolverDnCreate(void **handle) { return 0; }
int cusolverDnCreateParams(void **params) { return 0; }
int cusolverGetVersion(int *version) { return *version = 12004, 0; }

int cusolverDnSgetrf(void *handle, int m, int n, float *a, int ld, float *work, int *pivots,
                     int *info) {
  sgetrf_(&m, &n, a, &ld, pivots, info);
  return is_refused("narrow");
}

int cusolverDnXgetrf_bufferSize(void *handle, void *params, int64_t m, int64_t n, int type, void *a,
                                int64_t ld, int compute_type, size_t *bytes, size_t *host_bytes) {
  *bytes = 0, *host_bytes = (size_t)n * sizeof(int);
  return is_refused("wide");
}

int cusolverDnXgetrf(void *handle, void *params, int64_t m, int64_t n, int type, void *a,
                     int64_t ld, int64_t *pivots, int compute_type, void *work, size_t bytes,
                     void *host_work, size_t host_bytes, int *info) {
  sgetrf_(&(int){(int)m}, &(int){(int)n}, a, &(int){(int)ld}, host_work, info);
  for (int64_t i = 0; i < m && i < n; i++) pivots[i] = ((int *)host_work)[i];
  return type || compute_type;
}

int cublasSgetrfBatched(void *handle, int n, float **a, int ld, int *pivots, int *info, int count) {
  for (int i = 0; i < count; i++) sgetrf_(&n, &n, a[i], &ld, pivots + i * n, info + i);
  return 0;
}

int cusolverDnSpotrfBatched(void *handle, int upper, int n, float **a, int ld, int *info,
                            int count) {
  for (int i = 0; i < count; i++) spotrf_(upper ? "U" : "L", &n, a[i], &ld, info + i, 1);
  return 0;
}

int cusolverDnSgeqrf_bufferSize(void *handle, int m, int n, float *a, int ld, int *length) {
  return *length = n, 0;
}

int cusolverDnSgeqrf(void *handle, int m, int n, float *a, int ld, float *tau, float *work,
                     int length, int *info) {
  sgeqrf_(&m, &n, a, &ld, tau, work, &length, info);
  return *info;
}
/* NOLINTEND(misc-unused-parameters) */
