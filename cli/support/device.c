#include "support/device.h"

#include "host/device_choice.h"

#include <stdio.h>
#include <stdlib.h>

void require_cl(cl_int code, const char *function) {
  if (code != CL_SUCCESS) fail(EXIT_FAILURE, "%s failed with OpenCL error %d", function, code);
}

static struct device describe(cl_device_id id, size_t index) {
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
  cl_platform_id platform = NULL;
  clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(void *), &platform, NULL);
  require_cl(
      clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof device.platform, &device.platform, NULL),
      "CL_PLATFORM_NAME");
  return device;
}

struct device_list devices_find(void) {
  cl_device_id ids[MOST_DEVICES];
  size_t count = list_devices(ids);
  if (!count)
    fail(EXIT_FAILURE, "no OpenCL device: install your GPU's OpenCL driver, or PoCL for the CPU");
  struct device_list list = {allocate(count, sizeof *list.devices), count};
  for (size_t i = 0; i < count; i++) list.devices[i] = describe(ids[i], i);
  return list;
}

bool devices_choose(struct device_list list, const char *wanted, size_t *index, struct text *why) {
  const char *source = wanted ? "--device" : "ANYBLAS_DEVICE";
  struct chosen_device chosen = choose_device(wanted, 0);
  *index = chosen.index;
  wanted = chosen.wanted;
  if (chosen.id) return true;
  if (is_device_index(wanted))
    return REFUSE(why, "%s is %s, but the last device is %zu", source, wanted, list.count - 1);
  *why = text_of("%s is '%s', which is part of no device's name:", source, wanted);
  for (size_t i = 0; i < list.count; i++)
    text_append(why, "\n  %zu: %s", i, list.devices[i].name.chars);
  return false;
}

void device_print(const struct device *device, const char *remark) {
  const char *kind = device_is_gpu(device) ? "GPU" : device_is_cpu(device) ? "CPU" : "accelerator";
  printf("%zu: %s%s\n", device->index, device->name.chars, remark);
  printf("   kind       %s by %s, %u compute units at %u MHz\n", kind, device->vendor.chars,
         device->compute_units, device->clock_mhz);
  printf("   driver     %s %s\n", device->platform.chars, device->driver.chars);
  printf("   version    %s\n", device->version.chars);
  printf("   memory     %.1f GiB, buffers up to %.1f GiB, %.0f KiB local\n",
         (double)device->memory_bytes / 0x1p30, (double)device->max_buffer_bytes / 0x1p30,
         (double)device->local_bytes / 0x1p10);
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
