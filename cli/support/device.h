/* Finding and opening an OpenCL device. */
#pragma once

#include "support/support.h"

#include <anyblas.h>

struct device {
  size_t index; /* over all platforms */
  cl_device_id id;
  struct text name, vendor, platform, version, driver;
  cl_device_type type;
  cl_uint vendor_id, compute_units, clock_mhz;
  cl_ulong memory_bytes, local_bytes, max_buffer_bytes;
  cl_context context; /* these two are null until it is opened */
  cl_command_queue queue;
};

struct device_list {
  struct device *devices; /* free() it */
  size_t count;
};

/* Ends the program if there is no device. */
struct device_list devices_find(void);

/* `wanted` is an index or part of a name. Null means ANYBLAS_DEVICE or, without it, the best. */
bool devices_choose(struct device_list list, const char *wanted, size_t *index, struct text *why);

/* Its name, then the remark, then a line each for its kind, driver, version and memory. */
void device_print(const struct device *device, const char *remark);

void device_open(struct device *device);
void device_close(struct device *device);

/* Finds, chooses and opens, or ends the program. */
struct device device_open_wanted(const char *wanted);

static inline bool device_is_gpu(const struct device *device) {
  return device->type & CL_DEVICE_TYPE_GPU;
}

static inline bool device_is_cpu(const struct device *device) {
  return device->type & CL_DEVICE_TYPE_CPU;
}

/* Ends the program unless `code` is CL_SUCCESS. */
void require_cl(cl_int code, const char *function);
