// The part of the C++ interface that is not a routine.
#include "clblast/cxx.h"

#include "clblast/parameters.h"

#include <new>
#include <vector>

namespace clblast {

StatusCode ClearCache() { return StatusCode(CLBlastClearCache()); }

StatusCode FillCache(cl_device_id device) { return StatusCode(CLBlastFillCache(device)); }

StatusCode OverrideParameters(cl_device_id device, const std::string &kernel_name,
                              Precision precision,
                              const std::unordered_map<std::string, size_t> &parameters) try {
  std::vector<const char *> names;
  std::vector<size_t> values;
  for (const auto &parameter : parameters) {
    names.push_back(parameter.first.c_str());
    values.push_back(parameter.second);
  }
  return StatusCode(CLBlastOverrideParameters(device, kernel_name.c_str(),
                                              CLBlastPrecision(precision), names.size(),
                                              names.data(), values.data()));
} catch (const std::bad_alloc &) {
  return StatusCode::kOpenCLOutOfHostMemory;
}

StatusCode RetrieveParameters(cl_device_id device, const std::string &kernel_name,
                              Precision precision,
                              std::unordered_map<std::string, size_t> &parameters) try {
  parameter_set set = {};
  const CLBlastStatusCode code =
      retrieve_parameters(device, kernel_name.c_str(), CLBlastPrecision(precision), &set);
  for (const auto *entry = set.entries; entry->name; entry++)
    parameters[entry->name] = entry->value;
  return StatusCode(code);
} catch (const std::bad_alloc &) {
  return StatusCode::kOpenCLOutOfHostMemory;
}

StatusCode tuned(cl_command_queue *queue, Precision precision,
                 std::initializer_list<const char *> kernels,
                 std::unordered_map<std::string, size_t> &parameters) {
  cl_device_id device = nullptr;
  if (!queue || clGetCommandQueueInfo(*queue, CL_QUEUE_DEVICE, sizeof(void *), &device, nullptr))
    return StatusCode::kInvalidCommandQueue;
  for (const char *kernel : kernels) {
    const StatusCode code = RetrieveParameters(device, kernel, precision, parameters);
    if (code != StatusCode::kSuccess) return code;
  }
  return StatusCode::kSuccess;
}

} // namespace clblast
