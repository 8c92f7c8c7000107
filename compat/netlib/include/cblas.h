/* The C interface to the BLAS, as anyblas provides it.  SPDX-License-Identifier: Apache-2.0 */
#ifndef CBLAS_H
#define CBLAS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CBLAS_INT int
#define CBLAS_INDEX size_t
#define CBLAS_ORDER CBLAS_LAYOUT

typedef enum CBLAS_LAYOUT { CblasRowMajor = 101, CblasColMajor } CBLAS_LAYOUT;
typedef enum CBLAS_TRANSPOSE { CblasNoTrans = 111, CblasTrans, CblasConjTrans } CBLAS_TRANSPOSE;
typedef enum CBLAS_UPLO { CblasUpper = 121, CblasLower } CBLAS_UPLO;
typedef enum CBLAS_DIAG { CblasNonUnit = 131, CblasUnit } CBLAS_DIAG;
typedef enum CBLAS_SIDE { CblasLeft = 141, CblasRight } CBLAS_SIDE;

/* The routines. A void pointer leads to complex numbers. */
#include "cblas.gen.h"

/* |re| + |im| */
float cblas_scabs1(const void *z);
double cblas_dcabs1(const void *z);

/* Reports a bad argument and ends the program, unless the program defines its own. */
void cblas_xerbla(int position, const char *name, const char *format, ...);

#ifdef __cplusplus
}
#endif

#endif
