#include "runtime/device.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// From cl_nv_device_attribute_query.
enum {
  COMPUTE_CAPABILITY_MAJOR = 0x4000,
  COMPUTE_CAPABILITY_MINOR = 0x4001,
  KERNEL_EXEC_TIMEOUT = 0x4005
};
// From cl_intel_required_subgroup_size.
enum { SUB_GROUP_SIZES = 0x4108 };
// From cl_khr_integer_dot_product.
enum { PACKED_DOT_ACCELERATION = 0x1075 };
enum { FULL_PROFILE_ARGUMENT_BYTES = 1024 };

static anyblas_status query(cl_device_id device, cl_device_info what, size_t size, void *value) {
  const cl_int code = clGetDeviceInfo(device, what, size, value, NULL);
  return code ? ab_driver_failed(code, "clGetDeviceInfo") : ANYBLAS_OK;
}

static anyblas_status append_string(cl_device_id device, cl_device_info what, text *to) {
  size_t size = 0;
  const cl_int code = clGetDeviceInfo(device, what, 0, NULL, &size);
  if (code) return ab_driver_failed(code, "clGetDeviceInfo");
  char *value = calloc(size + 1, 1);
  if (!value) return ab_host_out_of_memory();
  const anyblas_status status = query(device, what, size, value);
  ab_append(to, "%s ", value);
  free(value);
  return to->out_of_memory ? ab_host_out_of_memory() : status;
}

static anyblas_status query_limits(cl_device_id device, device_facts *facts) {
  cl_device_type type = 0;
  cl_uint units = 0, clock_mhz = 0, float_width = 0;
  cl_ulong local_bytes = 0, buffer_bytes = 0;
  size_t group_size = 0, group_sides[16] = {0};
  TRY(query(device, CL_DEVICE_TYPE, sizeof type, &type));
  TRY(query(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units));
  TRY(query(device, CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof clock_mhz, &clock_mhz));
  TRY(query(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, sizeof float_width, &float_width));
  TRY(query(device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes));
  TRY(query(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof buffer_bytes, &buffer_bytes));
  TRY(query(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof group_size, &group_size));
  TRY(query(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof group_sides, group_sides));

  cl_bool has_compiler = CL_FALSE;
  size_t argument_bytes = 0;
  TRY(query(device, CL_DEVICE_COMPILER_AVAILABLE, sizeof has_compiler, &has_compiler));
  TRY(query(device, CL_DEVICE_MAX_PARAMETER_SIZE, sizeof argument_bytes, &argument_bytes));
  if (!has_compiler) facts->cannot_compute = "anyblas needs a compiler, which this device lacks";
  if (argument_bytes < FULL_PROFILE_ARGUMENT_BYTES) facts->few_argument_bytes = (int)argument_bytes;

  // A simulator claims every type at once; treat it as a GPU.
  facts->is_cpu = type & CL_DEVICE_TYPE_CPU && !(type & CL_DEVICE_TYPE_GPU);
  facts->has_watchdog = !facts->is_cpu;
  facts->clock_mhz = (int)min64(clock_mhz, INT32_MAX);
  facts->compute_units = (int)max64(units, 1);
  facts->vector_bytes = 4 * (int)float_width;
  facts->local_bytes = (int64_t)local_bytes;
  facts->max_buffer_bytes = (int64_t)buffer_bytes;
  facts->max_group_size = (int)min64((int64_t)group_size, (int64_t)group_sides[0]);
  return ANYBLAS_OK;
}

static anyblas_status query_sub_groups(cl_device_id device, device_facts *facts) {
  size_t sizes[16] = {0}, least = 0;
  TRY(query(device, SUB_GROUP_SIZES, sizeof sizes, sizes));
  for (int i = 0; i < COUNT_OF(sizes) && sizes[i]; i++)
    if (!least || sizes[i] < least) least = sizes[i];
  facts->narrowest_sub_group = (int)least;
  return ANYBLAS_OK;
}

// Some drivers offer the extension with no instruction behind it, and its first version cannot
// tell.
static bool has_fast_byte_dot(cl_device_id device) {
  cl_bool is_fast[6] = {0}; // the first is for signed bytes
  return !clGetDeviceInfo(device, PACKED_DOT_ACCELERATION, sizeof is_fast, is_fast, NULL) &&
         is_fast[0];
}

static anyblas_status query_features(cl_device_id device, device_facts *facts, text *extensions) {
  TRY(append_string(device, CL_DEVICE_EXTENSIONS, extensions));
  char profile[32] = "";
  TRY(query(device, CL_DEVICE_PROFILE, sizeof profile - 1, profile));
  if (strstr(profile, "EMBEDDED") && !strstr(extensions->chars, "cles_khr_int64"))
    facts->cannot_compute =
        "anyblas needs 64-bit integers (cles_khr_int64), which this device lacks";
  facts->has_double = strstr(extensions->chars, "cl_khr_fp64");
  if (!facts->is_cpu && strstr(extensions->chars, "cl_intel_required_subgroup_size"))
    TRY(query_sub_groups(device, facts));
  // In any wider sub-group than the device's narrowest, the products vanish.
  if (strstr(extensions->chars, "cl_intel_subgroup_matrix_multiply_accumulate"))
    facts->matrix_unit = facts->narrowest_sub_group == 8    ? UNIT_XMX_8
                         : facts->narrowest_sub_group == 16 ? UNIT_XMX_16
                                                            : NO_UNIT;
  if (strstr(extensions->chars, "cl_khr_integer_dot_product") && has_fast_byte_dot(device))
    facts->byte_dot = DOT_KHRONOS;
  if (!strstr(extensions->chars, "cl_nv_device_attribute_query")) return ANYBLAS_OK;
  cl_uint major = 0, minor = 0;
  TRY(query(device, COMPUTE_CAPABILITY_MAJOR, sizeof major, &major));
  TRY(query(device, COMPUTE_CAPABILITY_MINOR, sizeof minor, &minor));
  facts->ptx_level = (int)(10 * major + minor);
  cl_bool has_timeout = CL_TRUE;
  TRY(query(device, KERNEL_EXEC_TIMEOUT, sizeof has_timeout, &has_timeout));
  facts->has_watchdog = has_timeout;
  return ANYBLAS_OK;
}

// Some devices give their make only in a version string.
static anyblas_status query_names(cl_device_id device, device_facts *facts, device_names *names,
                                  text *identity) {
  TRY(append_string(device, CL_DEVICE_VENDOR, identity));
  snprintf(names->vendor, sizeof names->vendor, "%s", identity->chars);
  const size_t name_start = identity->length;
  TRY(append_string(device, CL_DEVICE_NAME, identity));
  snprintf(names->name, sizeof names->name, "%s", identity->chars + name_start);
  TRY(append_string(device, CL_DEVICE_VERSION, identity));
  const size_t version_start = identity->length;
  TRY(append_string(device, CL_DRIVER_VERSION, identity));
  facts->driver_major =
      (int)clamp64(strtol(identity->chars + version_start, NULL, 10), 0, INT32_MAX);
  snprintf(names->identity, sizeof names->identity, "%s", identity->chars);
  return ANYBLAS_OK;
}

static anyblas_status query_platform(cl_device_id device, device_facts *facts) {
  cl_platform_id platform = NULL;
  TRY(query(device, CL_DEVICE_PLATFORM, sizeof(void *), &platform));
  // A name that does not fit is none that the device table knows.
  clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof facts->platform - 1, facts->platform, NULL);
  return ANYBLAS_OK;
}

anyblas_status ab_query_device(cl_device_id device, device_facts *facts, device_names *names) {
  *facts = (device_facts){0};
  text extensions = {0}, identity = {0};
  anyblas_status status = query_limits(device, facts);
  if (!status) status = query_features(device, facts, &extensions);
  if (!status) status = query_names(device, facts, names, &identity);
  if (!status) status = query_platform(device, facts);
  if (!status) ab_complete_device_facts(facts, identity.chars);
  free(extensions.chars);
  free(identity.chars);
  return status;
}
