/* Where a library keeps its operands. Each function ends the program if it fails. */
#pragma once

#include "support/device.h"

struct memory {
  void *(*allocate)(const struct device *device, size_t bytes);
  void (*release)(void *buffer);
  void (*write)(const struct device *device, void *buffer, const void *host, size_t bytes);
  void (*read)(const struct device *device, void *buffer, void *host, size_t bytes);
  void (*copy)(const struct device *device, void *to, const void *from, size_t bytes);
  void (*finish)(const struct device *device); /* waits for all work */
};

extern const struct memory opencl_memory, host_memory;
