#include "host/device_choice.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PLATFORMS = 32 };

size_t list_devices(cl_device_id devices[MOST_DEVICES]) {
  cl_platform_id platforms[MOST_PLATFORMS];
  cl_uint platform_count = 0, count = 0;
  // Having none is an error to OpenCL, for platforms and for devices: the count stays 0.
  clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count);
  for (cl_uint p = 0; p < platform_count && p < MOST_PLATFORMS && count < MOST_DEVICES; p++) {
    cl_uint found = 0;
    clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MOST_DEVICES - count, devices + count, &found);
    count += found;
  }
  return count < MOST_DEVICES ? count : MOST_DEVICES;
}

bool is_device_index(const char *wanted) {
  return *wanted && strlen(wanted) <= 2 && strspn(wanted, "0123456789") == strlen(wanted);
}

typedef struct candidate {
  cl_platform_id platform;
  bool matches;
  int kind;     // a discrete GPU comes before an integrated one, and that before a CPU
  double speed; // rough, since vendors count compute units differently
} candidate;

static candidate judge(cl_device_id device, const char *wanted) {
  candidate c = {0};
  char name[768] = "", platform_name[768] = "";
  cl_device_type type = 0;
  cl_bool is_integrated = CL_FALSE;
  cl_uint units = 0, clock = 0;
  clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
  clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(void *), &c.platform, NULL);
  clGetPlatformInfo(c.platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name, NULL);
  clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof(cl_bool), &is_integrated, NULL);
  clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
  clGetDeviceInfo(device, CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof clock, &clock, NULL);
  c.matches = strcasestr(name, wanted) || strcasestr(platform_name, wanted);
  c.kind = type & CL_DEVICE_TYPE_GPU ? 3 - (int)is_integrated : (type & CL_DEVICE_TYPE_CPU) != 0;
  c.speed = units * (clock + 1.0);
  return c;
}

// Returns `count` if there is no match.
static size_t best_match(const cl_device_id *devices, size_t count, const char *wanted,
                         size_t rank) {
  if (is_device_index(wanted)) {
    const size_t index = strtoul(wanted, NULL, 10);
    return index < count ? index : count;
  }
  candidate all[MOST_DEVICES];
  size_t best = count;
  for (size_t i = 0; i < count; i++) {
    all[i] = judge(devices[i], wanted);
    if (all[i].matches && (best == count || all[i].kind > all[best].kind ||
                           (all[i].kind == all[best].kind && all[i].speed > all[best].speed)))
      best = i;
  }
  if (best == count) return count;
  size_t peers[MOST_DEVICES] = {best}, peer_count = 1;
  for (size_t i = 0; i < count; i++)
    if (i != best && all[i].matches && all[i].kind == all[best].kind &&
        all[i].platform == all[best].platform)
      peers[peer_count++] = i;
  return peers[rank % peer_count];
}

struct chosen_device choose_device(const char *wanted, size_t rank) {
  if (!wanted) wanted = getenv("ANYBLAS_DEVICE");
  if (!wanted) wanted = "";
  cl_device_id all[MOST_DEVICES];
  const size_t count = list_devices(all), index = best_match(all, count, wanted, rank);
  return (struct chosen_device){index < count ? all[index] : NULL, index, count, wanted};
}
