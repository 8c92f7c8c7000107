// CLBlast's C++ interface, as anyblas provides it.  SPDX-License-Identifier: Apache-2.0
#ifndef CLBLAST_CLBLAST_H_
#define CLBLAST_CLBLAST_H_

#include <cstdlib>
#include <string>
#include <unordered_map>

#ifdef __APPLE__
#include <OpenCL/opencl.h>
#else
#include <CL/opencl.h>
#endif

#define CLBLAST_VERSION_MAJOR 1
#define CLBLAST_VERSION_MINOR 7
#define CLBLAST_VERSION_PATCH 0

namespace clblast {

// The constants and the routines. T is float, double, std::complex of either, or cl_half.
#include "clblast.gen.h"

// Drops the kernels and scratch memory that this process holds.
StatusCode ClearCache();

// Compiles the kernels for common sizes, in every type but half.
StatusCode FillCache(cl_device_id device);

// These store and give back tuning parameters of CLBlast's own kernels, with no effect on speed.
StatusCode OverrideParameters(cl_device_id device, const std::string &kernel_name,
                              Precision precision,
                              const std::unordered_map<std::string, size_t> &parameters);
StatusCode RetrieveParameters(cl_device_id device, const std::string &kernel_name,
                              Precision precision,
                              std::unordered_map<std::string, size_t> &parameters);

} // namespace clblast

#endif
