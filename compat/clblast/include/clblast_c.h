/* CLBlast's C interface, as anyblas provides it.  SPDX-License-Identifier: Apache-2.0 */
#ifndef CLBLAST_CLBLAST_C_H_
#define CLBLAST_CLBLAST_C_H_

#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/opencl.h>
#endif

#define CLBLAST_VERSION_MAJOR 1
#define CLBLAST_VERSION_MINOR 7
#define CLBLAST_VERSION_PATCH 0

#ifdef __cplusplus
extern "C" {
#endif

/* The constants and the routines. */
#include "clblast_c.gen.h"

/* Drops the kernels and scratch memory that this process holds. */
CLBlastStatusCode CLBlastClearCache(void);

/* Compiles the kernels for common sizes, in every type but half. */
CLBlastStatusCode CLBlastFillCache(cl_device_id device);

/* Stores tuning parameters of one of CLBlast's own kernels. They have no effect on speed. */
CLBlastStatusCode CLBlastOverrideParameters(cl_device_id device, const char *kernel_name,
                                            CLBlastPrecision precision, size_t count,
                                            const char **names, const size_t *values);

#ifdef __cplusplus
}
#endif

#endif
