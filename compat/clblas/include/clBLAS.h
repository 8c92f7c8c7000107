/* clBLAS's interface, as anyblas provides it.  SPDX-License-Identifier: Apache-2.0 */
#ifndef CLBLAS_H_
#define CLBLAS_H_

#include "clBLAS-complex.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum clblasOrder_ { clblasRowMajor, clblasColumnMajor } clblasOrder;
typedef enum clblasTranspose_ { clblasNoTrans, clblasTrans, clblasConjTrans } clblasTranspose;
typedef enum clblasUplo_ { clblasUpper, clblasLower } clblasUplo;
typedef enum clblasDiag_ { clblasUnit, clblasNonUnit } clblasDiag;
typedef enum clblasSide_ { clblasLeft, clblasRight } clblasSide;

typedef enum clblasStatus_ {
  clblasSuccess = 0,
  clblasCompilerNotAvailable = -3,
  clblasOutOfResources = -5,
  clblasOutOfHostMemory = -6,
  clblasBuildProgramFailure = -11,
  clblasInvalidValue = -30,
  clblasInvalidDevice = -33,
  clblasInvalidContext = -34,
  clblasInvalidCommandQueue = -36,
  clblasInvalidMemObject = -38,
  clblasInvalidEventWaitList = -57,
  clblasInvalidOperation = -59,
  clblasNotImplemented = -1024,
  clblasNotInitialized = -1023,
  clblasInvalidMatA = -1022,
  clblasInvalidMatB = -1021,
  clblasInvalidMatC = -1020,
  clblasInvalidVecX = -1019,
  clblasInvalidVecY = -1018,
  clblasInvalidDim = -1017,
  clblasInvalidLeadDimA = -1016,
  clblasInvalidLeadDimB = -1015,
  clblasInvalidLeadDimC = -1014,
  clblasInvalidIncX = -1013,
  clblasInvalidIncY = -1012,
  clblasInsufficientMemMatA = -1011,
  clblasInsufficientMemMatB = -1010,
  clblasInsufficientMemMatC = -1009,
  clblasInsufficientMemVecX = -1008,
  clblasInsufficientMemVecY = -1007
} clblasStatus;

clblasStatus clblasGetVersion(cl_uint *major, cl_uint *minor, cl_uint *patch);

/* Every BLAS routine but gemm wants a setup first. One teardown ends any number of them. */
clblasStatus clblasSetup(void);
void clblasTeardown(void);

/* A matrix's leading dimension with `padding` added, and its size in bytes. Here and below,
 * outputs may be null. */
clblasStatus clblasMatrixSizeInfo(clblasOrder layout, size_t rows, size_t cols, size_t element_size,
                                  size_t padding, size_t *ld, size_t *bytes);

/* These make a read-write buffer for a matrix. The last also fills it, and waits until it has. */
cl_mem clblasCreateMatrix(cl_context context, clblasOrder layout, size_t rows, size_t cols,
                          size_t element_size, size_t padding, size_t *ld, size_t *bytes,
                          cl_int *error);
cl_mem clblasCreateMatrixWithLd(cl_context context, clblasOrder layout, size_t rows, size_t cols,
                                size_t element_size, size_t ld, size_t *bytes, cl_int *error);
cl_mem clblasCreateMatrixFromHost(cl_context context, clblasOrder layout, size_t rows, size_t cols,
                                  size_t element_size, size_t ld, void *host, size_t host_offset,
                                  size_t host_ld, cl_command_queue queue, cl_uint wait_count,
                                  const cl_event *wait_list, cl_int *error);

/* The BLAS routines; then Write, Read and Copy, which move a to b, and Fill. Offsets and leading
 * dimensions count elements. Reads, and all forms without Async, wait until they are done. */
#include "clBLAS.gen.h"

#ifdef __cplusplus
}
#endif

#endif
