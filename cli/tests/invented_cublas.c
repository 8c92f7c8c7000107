/* cuBLAS, cuBLASLt and CUDA's runtime on the host, for one untransposed f32 product with a bias and
 * ReLU. It prints the modes that are set. Preloaded, it makes any device pass for NVIDIA's. */
#include <CL/cl.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* PoCL starts a linker, which could not load this library if it was built with a sanitizer. */
__attribute__((constructor)) static void spare_child_processes(void) { unsetenv("LD_PRELOAD"); }

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret) {
  enum { PCI_ADDRESS = 0x410F };
  if (param_name == PCI_ADDRESS) return memset(param_value, 0, param_value_size), CL_SUCCESS;
  if (param_name == CL_DEVICE_VENDOR_ID) return *(cl_uint *)param_value = 0x10DE, CL_SUCCESS;
  __typeof__(clGetDeviceInfo) *real = dlsym(RTLD_NEXT, "clGetDeviceInfo");
  return real(device, param_name, param_value_size, param_value, param_value_size_ret);
}

#define SUCCEEDS(name)                                                                             \
  int name(void) { return 0; }
#define PRINTS(name)                                                                               \
  int name(void *handle, int mode) { return (void)handle, printf("%s %d\n", #name, mode) < 0; }
// clang-format off
SUCCEEDS(cudaDeviceGetByPCIBusId) SUCCEEDS(cudaSetDevice) SUCCEEDS(cudaDeviceSynchronize)
SUCCEEDS(cudaGetErrorString) SUCCEEDS(cublasCreate_v2) SUCCEEDS(cublasGetVersion_v2)
SUCCEEDS(cublasLtCreate) SUCCEEDS(cublasLtMatrixLayoutSetAttribute)
SUCCEEDS(cublasLtMatmulDescCreate) SUCCEEDS(cublasLtMatmulPreferenceCreate)
SUCCEEDS(cublasLtMatmulPreferenceSetAttribute) SUCCEEDS(cublasLtMatmulPreferenceDestroy)
PRINTS(cublasSetAtomicsMode) PRINTS(cublasSetMathMode) PRINTS(cublasSetPointerMode_v2)
SUCCEEDS(cublasLtMatmulDescDestroy)

int cudaMalloc(void **buffer, size_t bytes) { return !(*buffer = malloc(bytes)); }
// clang-format on
int cudaFree(void *buffer) { return free(buffer), 0; }
int cudaMemcpy(void *to, const void *from, size_t bytes) { return !memcpy(to, from, bytes); }

struct layout {
  int64_t rows, cols, ld;
};

int cublasLtMatrixLayoutCreate(struct layout **to, int type, int64_t rows, int64_t cols,
                               int64_t ld) {
  if (type != 0 || !(*to = malloc(sizeof **to))) return 1;
  **to = (struct layout){rows, cols, ld};
  return 0;
}
int cublasLtMatrixLayoutDestroy(void *layout) { return free(layout), 0; }

static int epilogue;
static const float *bias;

int cublasLtMatmulDescSetAttribute(void *operation, int attribute, const void *value, size_t size) {
  if (attribute == 7) memcpy(&epilogue, value, size);
  if (attribute == 8) memcpy(&bias, value, size);
  return (void)operation, 0;
}

/* NOLINTBEGIN(misc-unused-parameters) */
int cublasLtMatmulAlgoGetHeuristic(void *handle, void *operation, void *a, void *b, void *c,
                                   void *d, void *preference, int most, void *found, int *count) {
  return *count = 2, 0;
}

int cublasLtMatmul(void *handle, void *operation, const float *alpha, const float *a,
                   const struct layout *of_a, const float *b, const struct layout *of_b,
                   const float *beta, const float *c, const void *of_c, float *d,
                   const struct layout *of_d) {
  for (int64_t j = 0; j < of_d->cols; j++)
    for (int64_t i = 0; i < of_d->rows; i++) {
      float sum = 0;
      for (int64_t p = 0; p < of_a->cols; p++) sum += a[i + p * of_a->ld] * b[p + j * of_b->ld];
      sum = *alpha * sum + bias[i];
      d[i + j * of_d->ld] = sum > 0 ? sum : 0;
    }
  return epilogue != 6; /* CUBLASLT_EPILOGUE_RELU_BIAS */
}
/* NOLINTEND(misc-unused-parameters) */
