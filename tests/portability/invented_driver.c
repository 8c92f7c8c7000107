// As much of an OpenCL driver as planning needs, for devices that are not here. Linked into a
// program, it takes the place of the real loader. The limits are typical of each kind of device.
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <stdbool.h>
#include <string.h>

#define GIB ((cl_ulong)1 << 30)
#define FP64 "cl_khr_fp64"
#define NVIDIA FP64 " cl_nv_device_attribute_query"
#define INTEL "cl_intel_required_subgroup_size "
#define DOT "cl_khr_integer_dot_product "
#define XMX INTEL "cl_intel_subgroup_matrix_multiply_accumulate "
#define ROCM "AMD Accelerated Parallel Processing"
#define POCL "Portable Computing Language"
#define AMD "Advanced Micro Devices, Inc."

typedef struct invented_device {
  const char *name, *vendor, *version, *extensions;
  cl_uint units;
  size_t group_size, group_side;
  cl_ulong local_kib, buffer_bytes;
  cl_uint major, minor; // NVIDIA's compute capability
  cl_uint cpu_floats;   // in a vector; 0 for a GPU
  bool has_wide_lanes;  // no sub-groups of 8
  bool has_timeout;     // NVIDIA's answer; other GPUs cannot be asked, and are taken to have one
  const char *platform, *driver; // if null, "Invented" and "580.0"
  size_t argument_bytes;         // 0 for the full profile; else the device is an embedded one
} invented_device;

// compile_offline.py knows the first word of each name.
static invented_device devices[] = {
    {"sm_90 H100", "NVIDIA Corporation", "OpenCL 3.0 CUDA", NVIDIA, 132, 1024, 1024, 48, 20 * GIB,
     9, 0},
    {"sm_80 A100", "NVIDIA Corporation", "OpenCL 3.0 CUDA", NVIDIA, 108, 1024, 1024, 48, 10 * GIB,
     8, 0},
    {"sm_86 RTX 3090", "NVIDIA Corporation", "OpenCL 3.0 CUDA", NVIDIA, 82, 1024, 1024, 48, 6 * GIB,
     8, 6, .has_timeout = true},
    {"sm_75 T4", "NVIDIA Corporation", "OpenCL 3.0 CUDA", NVIDIA, 40, 1024, 1024, 48, 4 * GIB, 7,
     5},
    {"gfx906", AMD, "OpenCL 2.0", FP64, 60, 256, 1024, 64, 13 * GIB, .platform = ROCM},
    {"gfx90a", AMD, "OpenCL 2.0", FP64, 104, 256, 1024, 64, 54 * GIB, .platform = ROCM},
    {"gfx942", AMD, "OpenCL 2.0", FP64, 304, 256, 1024, 64, 160 * GIB, .platform = ROCM},
    {"gfx1030", AMD, "OpenCL 2.0", FP64, 40, 256, 1024, 64, 13 * GIB, .platform = ROCM},
    {"gfx1100", AMD, "OpenCL 2.0", FP64, 48, 256, 1024, 64, 20 * GIB, .platform = ROCM},
    {"gfx1201", AMD, "OpenCL 2.0", FP64, 32, 256, 1024, 64, 13 * GIB, .platform = ROCM},
    {"ponte-vecchio", "Intel(R) Corporation", "OpenCL 3.0 NEO", XMX FP64, 448, 1024, 1024, 128,
     45 * GIB, .has_wide_lanes = true},
    {"iris", "Intel(R) Corporation", "OpenCL 3.0 NEO", INTEL, 96, 512, 512, 64, 4 * GIB},
    {"arc A770", "Intel(R) Corporation", "OpenCL 3.0 NEO", XMX, 512, 1024, 1024, 64, 4 * GIB},
    {"uhd 620", "Intel(R) Corporation", "OpenCL 3.0 NEO", INTEL FP64, 24, 256, 256, 64, 4 * GIB},
    {"apple M1", "Apple", "OpenCL 1.2", "", 8, 256, 256, 32, GIB},
    {"mali-G78", "ARM", "OpenCL 3.0 v1.r32p1", DOT, 20, 512, 512, 32, GIB},
    // Only the version tells what this one is, and a group may not be as long as it is large.
    {"snapdragon", "", "OpenCL 2.0 Adreno(TM) 740", "", 6, 2048, 1024, 32, GIB},
    {"tiny", "", "OpenCL 1.2", FP64, 1, 16, 16, 1, GIB / 8},
    {"llvmpipe", "Mesa/X.org", "OpenCL 3.0", "", 8, 1024, 1024, 32, 2 * GIB, .cpu_floats = 1,
     .platform = "rusticl"},
    {"avx2", "", "OpenCL 3.0 PoCL", FP64, 8, 4096, 4096, 32, 8 * GIB, .cpu_floats = 8},
    {"serial", "Apple", "OpenCL 1.2", FP64, 4, 1, 1, 32, 2 * GIB, .cpu_floats = 4},
    {"driver-550", "NVIDIA Corporation", "OpenCL 3.0 CUDA", NVIDIA, 132, 1024, 1024, 48, 20 * GIB,
     9, 0, .driver = "550.54.15"},
    {"driver-555", "NVIDIA Corporation", "OpenCL 3.0 CUDA", NVIDIA, 132, 1024, 1024, 48, 20 * GIB,
     9, 0, .driver = "555.42.02"},
    {"driver-580 GTX 1660", "NVIDIA Corporation", "OpenCL 3.0 CUDA", NVIDIA, 22, 1024, 1024, 48,
     GIB, 7, 5},
    {"orin", "NVIDIA Corporation", "OpenCL 3.0 PoCL HSTR: CUDA-sm_75", NVIDIA, 16, 1024, 1024, 48,
     8 * GIB, 8, 7, .platform = POCL, .driver = "7.1"},
    {"level-zero", "Intel Corporation", "OpenCL 3.0 PoCL", "", 512, 1024, 1024, 64, 8 * GIB,
     .platform = POCL},
    {"mesa-xe", "Intel", "OpenCL 3.0", "", 6, 1024, 1024, 64, 2 * GIB, .platform = "rusticl"},
    {"radeonsi gfx1151", "AMD", "OpenCL 3.0", "", 60, 1024, 1024, 64, 2 * GIB,
     .platform = "rusticl"},
    {"no-long", "", "OpenCL 1.2", "", 2, 256, 256, 16, GIB / 4, .argument_bytes = 1024},
    {"few-arguments", "", "OpenCL 1.2", "cles_khr_int64", 2, 256, 256, 16, GIB / 4,
     .argument_bytes = 256}};
enum { DEVICE_COUNT = sizeof devices / sizeof devices[0] };

static cl_int answer(const void *value, size_t size, size_t room, void *to, size_t *size_out) {
  if (to && room < size) return CL_INVALID_VALUE;
  if (to) memcpy(to, value, size);
  if (size_out) *size_out = size;
  return CL_SUCCESS;
}
#define TEXT(chars) answer(chars, strlen(chars) + 1, room, to, size_out)
#define VALUE(type, ...)                                                                           \
  answer((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), room, to, size_out)

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms) {
  if (num_entries) platforms[0] = (cl_platform_id)devices;
  if (num_platforms) *num_platforms = 1;
  return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t room, void *to,
                         size_t *size_out) {
  const char *name = ((const invented_device *)platform)->platform;
  return TEXT(name ? name : "Invented");
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *to,
                      cl_uint *count) {
  for (cl_uint i = 0; i < room && i < DEVICE_COUNT; i++) to[i] = (cl_device_id)&devices[i];
  if (count) *count = DEVICE_COUNT;
  return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void *to,
                       size_t *size_out) {
  const invented_device *d = (const invented_device *)device;
  switch (what) {
  case CL_DEVICE_NAME: return TEXT(d->name);
  case CL_DEVICE_VENDOR: return TEXT(d->vendor);
  case CL_DEVICE_VERSION: return TEXT(d->version);
  case CL_DRIVER_VERSION: return TEXT(d->driver ? d->driver : "580.0");
  case CL_DEVICE_PLATFORM: return VALUE(const void *, d);
  case CL_DEVICE_PROFILE: return TEXT(d->argument_bytes ? "EMBEDDED_PROFILE" : "FULL_PROFILE");
  case CL_DEVICE_MAX_PARAMETER_SIZE:
    return VALUE(size_t, d->argument_bytes ? d->argument_bytes : 1024);
  case CL_DEVICE_COMPILER_AVAILABLE: return VALUE(cl_bool, CL_TRUE);
  case CL_DEVICE_EXTENSIONS: return TEXT(d->extensions);
  case CL_DEVICE_TYPE:
    return VALUE(cl_device_type, d->cpu_floats ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU);
  case CL_DEVICE_VENDOR_ID: return VALUE(cl_uint, 0);
  case CL_DEVICE_MAX_CLOCK_FREQUENCY: return VALUE(cl_uint, 1000);
  case CL_DEVICE_MAX_COMPUTE_UNITS: return VALUE(cl_uint, d->units);
  case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
    return VALUE(cl_uint, d->cpu_floats ? d->cpu_floats : 1);
  case CL_DEVICE_GLOBAL_MEM_SIZE: return VALUE(cl_ulong, 4 * d->buffer_bytes);
  case CL_DEVICE_MAX_MEM_ALLOC_SIZE: return VALUE(cl_ulong, d->buffer_bytes);
  case CL_DEVICE_LOCAL_MEM_SIZE: return VALUE(cl_ulong, d->local_kib * 1024);
  case CL_DEVICE_MAX_WORK_GROUP_SIZE: return VALUE(size_t, d->group_size);
  case CL_DEVICE_MAX_WORK_ITEM_SIZES: return VALUE(size_t, d->group_side, 1, 1);
  case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV: return VALUE(cl_uint, d->major);
  case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV: return VALUE(cl_uint, d->minor);
  case CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV: return VALUE(cl_bool, d->has_timeout);
  case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
    return d->has_wide_lanes ? VALUE(size_t, 16, 32) : VALUE(size_t, 8, 16, 32);
  case CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR:
    return VALUE(cl_bool, CL_TRUE, CL_TRUE, CL_TRUE, CL_TRUE, CL_TRUE, CL_TRUE);
  default: return CL_INVALID_VALUE;
  }
}

// A device is its own context and queue.
cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *members,
                           void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
                           void *user, cl_int *code) {
  if (code) *code = CL_SUCCESS;
  return (cl_context)members[0];
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *code) {
  if (code) *code = CL_SUCCESS;
  return (cl_command_queue)device;
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info what, size_t room,
                             void *to, size_t *size_out) {
  if (what == CL_QUEUE_REFERENCE_COUNT) return VALUE(cl_uint, 2);
  return what == CL_QUEUE_PROPERTIES ? VALUE(cl_command_queue_properties, 0) : VALUE(void *, queue);
}

cl_int clRetainContext(cl_context context) { return CL_SUCCESS; }
cl_int clReleaseContext(cl_context context) { return CL_SUCCESS; }
cl_int clRetainCommandQueue(cl_command_queue queue) { return CL_SUCCESS; }
cl_int clReleaseCommandQueue(cl_command_queue queue) { return CL_SUCCESS; }
