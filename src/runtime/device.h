// Asks the driver about a device.
#pragma once

#include "anyblas.h"
#include "plan/device.h"

typedef struct device_names {
  char vendor[256], name[256];
  char identity[1024]; // those two, and the versions of the device and its driver
} device_names;

anyblas_status ab_query_device(cl_device_id device, device_facts *facts, device_names *names);
