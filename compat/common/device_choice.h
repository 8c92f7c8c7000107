// The rule by which the anyblas program and libblas.so.3 choose a device.
#pragma once

#include <anyblas.h>

#include <stdbool.h>

enum { MOST_DEVICES = 256 };

// Those of all platforms, in the order that gives them their indices.
size_t list_devices(cl_device_id devices[MOST_DEVICES]);

// A number too large for an index is part of a name, such as 4090.
bool is_device_index(const char *wanted);

// `wanted` is an index, or part of the name of a device or its platform. Gives the index of the
// best match, or `count` if there is none. Each further `turn` moves on to the next match of the
// same kind on the same platform, round and round.
size_t choose_device(const cl_device_id *devices, size_t count, const char *wanted, size_t turn);
