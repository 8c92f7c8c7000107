// The rule by which the anyblas program, libblas.so.3 and the tests choose a device.
#pragma once

#include <anyblas.h>

#include <stdbool.h>

enum { MOST_DEVICES = 256 };

// Those of all platforms, in the order that gives them their indices.
size_t list_devices(cl_device_id devices[MOST_DEVICES]);

// A number too large for an index is part of a name, such as 4090.
bool is_device_index(const char *wanted);

struct chosen_device {
  cl_device_id id;     // null if there is no match
  size_t index, count; // among all devices
  const char *wanted;
};

// `wanted` is an index, or part of the name of a device or its platform; null stands for
// ANYBLAS_DEVICE. Rank 0 gets the best match. Higher ranks, as of MPI, cycle through the matches of
// the same kind on the same platform.
struct chosen_device choose_device(const char *wanted, size_t rank);
