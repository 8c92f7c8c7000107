#include "device.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 32, MAX_DEVICES_PER_PLATFORM = 64 };

void require_cl(cl_int code, const char *function) {
  if (code != CL_SUCCESS) fail(EXIT_FAILURE, "%s failed with OpenCL error %d", function, code);
}

static struct device describe(cl_platform_id platform, cl_device_id id, size_t index) {
  struct device device = {.index = index, .id = id};
#define QUERY(what, field)                                                                         \
  require_cl(clGetDeviceInfo(id, what, sizeof device.field, &device.field, NULL), #what)
  QUERY(CL_DEVICE_NAME, name);
  QUERY(CL_DEVICE_VENDOR, vendor);
  QUERY(CL_DEVICE_VERSION, version);
  QUERY(CL_DRIVER_VERSION, driver);
  QUERY(CL_DEVICE_TYPE, type);
  QUERY(CL_DEVICE_VENDOR_ID, vendor_id);
  QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, compute_units);
  QUERY(CL_DEVICE_MAX_CLOCK_FREQUENCY, clock_mhz);
  QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, memory_bytes);
  QUERY(CL_DEVICE_LOCAL_MEM_SIZE, local_bytes);
  QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, max_buffer_bytes);
#undef QUERY
  require_cl(
      clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof device.platform, &device.platform, NULL),
      "CL_PLATFORM_NAME");
  return device;
}

struct device_list devices_find(void) {
  struct device_list list = {NULL, 0};
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint platform_count = 0;
  /* Having none is an error to OpenCL, for platforms and for devices: the count stays 0. */
  clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
  for (cl_uint p = 0; p < platform_count && p < MAX_PLATFORMS; p++) {
    cl_device_id ids[MAX_DEVICES_PER_PLATFORM];
    cl_uint count = 0;
    clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_DEVICES_PER_PLATFORM, ids, &count);
    for (cl_uint d = 0; d < count && d < MAX_DEVICES_PER_PLATFORM; d++, list.count++) {
      list.devices = reallocate(list.devices, list.count + 1, sizeof *list.devices);
      list.devices[list.count] = describe(platforms[p], ids[d], list.count);
    }
  }
  if (!list.count)
    fail(EXIT_FAILURE, "no OpenCL device: install your GPU's OpenCL driver, or PoCL for the CPU");
  return list;
}

/* Vendors count compute units differently, so this is rough; but it does put a discrete GPU before
 * an integrated one, which shares the host's memory. */
static double merit(const struct device *device) {
  cl_bool is_integrated = CL_FALSE;
  clGetDeviceInfo(device->id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_integrated, &is_integrated,
                  NULL);
  int rank = device_is_gpu(device) ? 3 - (int)is_integrated : device_is_cpu(device);
  return rank * 1e12 + (double)device->compute_units * (device->clock_mhz + 1.0);
}

bool devices_choose(struct device_list list, const char *wanted, size_t *index, struct text *why) {
  const char *source = wanted ? "--device" : "ANYBLAS_DEVICE";
  if (!wanted) wanted = getenv(source);
  if (!wanted) wanted = "";
  /* A number too large for an index is part of a name, such as 4090. */
  if (*wanted && strspn(wanted, "0123456789") == strlen(wanted) && strlen(wanted) <= 2) {
    *index = strtoul(wanted, NULL, 10);
    if (*index < list.count) return true;
    return REFUSE(why, "%s is %s, but the last device is %zu", source, wanted, list.count - 1);
  }
  const struct device *best = NULL;
  for (const struct device *device = list.devices; device < list.devices + list.count; device++) {
    bool matches =
        strcasestr(device->name.chars, wanted) || strcasestr(device->platform.chars, wanted);
    if (matches && (!best || merit(device) > merit(best))) best = device;
  }
  if (best) {
    *index = best->index;
    return true;
  }
  *why = text_of("%s is '%s', which is part of no device's name:", source, wanted);
  for (size_t i = 0; i < list.count; i++)
    text_append(why, "\n  %zu: %s", i, list.devices[i].name.chars);
  return false;
}

void device_open(struct device *device) {
  cl_int code;
  device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &code);
  require_cl(code, "clCreateContext");
  device->queue = clCreateCommandQueue(device->context, device->id, 0, &code);
  require_cl(code, "clCreateCommandQueue");
}

void device_close(struct device *device) {
  anyblas_release_context(device->context);
  clReleaseCommandQueue(device->queue);
  clReleaseContext(device->context);
}

struct device device_open_wanted(const char *wanted) {
  struct device_list list = devices_find();
  struct text why;
  size_t index;
  if (!devices_choose(list, wanted, &index, &why)) fail(EXIT_USAGE, "%s", why.chars);
  struct device device = list.devices[index];
  free(list.devices);
  device_open(&device);
  return device;
}
