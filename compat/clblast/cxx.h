// What the C++ templates need to call the C functions.
#pragma once

#include <clblast.h>
#include <clblast_c.h>

#include <complex>
#include <initializer_list>

namespace clblast {

static inline cl_float2 to_c(std::complex<float> x) { return {{x.real(), x.imag()}}; }
static inline cl_double2 to_c(std::complex<double> x) { return {{x.real(), x.imag()}}; }

// The C side reads these arrays part by part, so their lesser alignment does not matter.
static inline const cl_float2 *to_c(const std::complex<float> *array) {
  return reinterpret_cast<const cl_float2 *>(array);
}
static inline const cl_double2 *to_c(const std::complex<double> *array) {
  return reinterpret_cast<const cl_double2 *>(array);
}

// What a tuner gives: the present parameters of its kernels, with nothing measured.
__attribute__((visibility("hidden"))) StatusCode
tuned(cl_command_queue *queue, Precision precision, std::initializer_list<const char *> kernels,
      std::unordered_map<std::string, size_t> &parameters);

} // namespace clblast
