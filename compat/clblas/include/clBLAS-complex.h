/* clBLAS's complex scalars.  SPDX-License-Identifier: Apache-2.0 */
#ifndef CLBLAS_COMPLEX_H_
#define CLBLAS_COMPLEX_H_

#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

typedef cl_float2 FloatComplex;
typedef cl_double2 DoubleComplex;

#define CREAL(z) ((z).s[0])
#define CIMAG(z) ((z).s[1])

static __inline FloatComplex floatComplex(float re, float im) {
  const FloatComplex value = {{re, im}};
  return value;
}

static __inline DoubleComplex doubleComplex(double re, double im) {
  const DoubleComplex value = {{re, im}};
  return value;
}

#endif
