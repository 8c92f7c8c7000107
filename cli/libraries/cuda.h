/* NVIDIA's runtime, and what its libraries share. They are loaded, so no header of CUDA is needed.
 */
#pragma once

#include "libraries/classic.h"

enum {
  CUDA_R_32F = 0,
  CUDA_R_64F = 1,
  CUDA_R_16F = 2,
  CUDA_R_8I = 3,
  CUDA_C_32F = 4,
  CUDA_C_64F = 5,
  CUDA_R_32I = 10,
  CUDA_R_16BF = 14
};
enum { COMPUTE_32F = 68, COMPUTE_64F = 70, COMPUTE_32I = 72, COMPUTE_32F_FAST_TF32 = 77 };

extern const struct memory cuda_memory;

bool is_nvidia(const struct device *device);

/* Loads a library, given its file in CUDA 13, 12 and 11, with the runtime of the same release, and
 * has them use the OpenCL device's card. Null if that fails. */
void *cuda_open(const char *const files[3], const struct device *device, struct text *why);

/* As bind_classic_arguments(), with NVIDIA's constants. */
bool cuda_bind_arguments(struct binding *binding, void *handle);

int cuda_data_type(anyblas_type type);

static inline int cublas_operation(char transpose) {
  return transpose == 't' ? 1 : transpose == 'c' ? 2 : 0;
}

/* cuBLASLt comes with cuBLAS, and has its fused products. */
bool cublaslt_open(void *cublas, struct text *settings, struct text *why);
/* After bind_classic_arguments(). */
bool cublaslt_bind(struct binding *binding);
int cublaslt_run(const struct binding *binding);
