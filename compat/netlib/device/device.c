#include "netlib/device/device.h"

#include "host/device_choice.h"
#include "netlib/route/settings.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

open_device device;

bool fail(failure *why, const char *format, ...) {
  if (atomic_exchange(&why->happened, true)) return false;
  va_list values;
  va_start(values, format);
  vsnprintf(why->text, sizeof why->text, format, values);
  va_end(values);
  return false;
}

bool check_driver(cl_int code, const char *function, failure *why) {
  return !code || fail(why, "%s failed with OpenCL error %d", function, code);
}

bool check_native(anyblas_status status, failure *why) {
  return !status || fail(why, "%s", anyblas_last_error()->message);
}

static bool open_lane(lane *l, failure *why) {
  cl_int code = CL_SUCCESS;
  if (!l->queue) l->queue = clCreateCommandQueue(device.context, device.id, 0, &code);
  if (!check_driver(code, "clCreateCommandQueue", why)) return false;
  const size_t bytes = 2 * TRAY_BYTES;
  cl_mem pinned = clCreateBuffer(device.context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &code);
  if (!check_driver(code, "clCreateBuffer", why)) return false;
  char *memory = clEnqueueMapBuffer(l->queue, pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes,
                                    0, NULL, NULL, &code);
  if (code) clReleaseMemObject(pinned);
  for (int i = 0; i < 2 && !code; i++) l->trays[i].memory = memory + i * TRAY_BYTES;
  return check_driver(code, "clEnqueueMapBuffer", why);
}

bool ready_lanes(int count, failure *why) {
  for (int i = 0; i < count; i++)
    if (!device.lanes[i].trays[0].memory && !open_lane(&device.lanes[i], why)) return false;
  return true;
}

bool open_chosen_device(failure *why) {
  const struct chosen_device chosen = choose_device(NULL, (size_t)settings.local_rank);
  if (!chosen.count) return fail(why, "there is no OpenCL device");
  if (!chosen.id) return fail(why, "ANYBLAS_DEVICE is \"%s\", which is no device", chosen.wanted);
  device.id = chosen.id;

  char name[sizeof device.channel->device_name - 32] = "";
  cl_ulong memory = 0, largest = 0;
  cl_device_type kind = 0;
  clGetDeviceInfo(device.id, CL_DEVICE_TYPE, sizeof kind, &kind, NULL);
  device.is_cpu = kind & CL_DEVICE_TYPE_CPU;
  clGetDeviceInfo(device.id, CL_DEVICE_NAME, sizeof name, name, NULL);
  clGetDeviceInfo(device.id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
  clGetDeviceInfo(device.id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL);
  snprintf(device.channel->device_name, sizeof device.channel->device_name, "device %zu: %s",
           chosen.index, name);
  if (settings.device_bytes && (cl_ulong)settings.device_bytes < memory)
    memory = (cl_ulong)settings.device_bytes;
  device.largest_buffer = (int64_t)(largest < memory ? largest : memory);
  // Three operands whole and three in panels may be held at once, beside the native scratch.
  device.operand_limit = (int64_t)(largest < memory / 7 ? largest : memory / 7);
  device.lane_count = lanes_for(settings.cores);

  cl_int code = CL_SUCCESS;
  device.context = clCreateContext(NULL, 1, &device.id, NULL, NULL, &code);
  return check_driver(code, "clCreateContext", why) && ready_lanes(1, why);
}

static void release(held_buffer *held) {
  if (held->buffer) clReleaseMemObject(held->buffer);
  *held = (held_buffer){0};
}

void release_buffers_over(int64_t bytes) {
  for (int i = 0; i < MOST_OPERANDS; i++) {
    if (device.wholes[i].bytes > bytes) release(&device.wholes[i]);
    for (lane *l = device.lanes; l < device.lanes + MOST_LANES; l++)
      if (l->panels[i].bytes > bytes) release(&l->panels[i]);
  }
}

void ask_program(shared_lane *l) {
  sem_post(&l->asked);
  while (sem_wait(&l->answered)) continue;
}

bool reserve(held_buffer *held, int64_t bytes, failure *why) {
  if (held->buffer && held->bytes >= bytes) return true;
  if (bytes > device.largest_buffer)
    return fail(why, "an operand of %.0f MiB is more than it can hold", (double)bytes / (1 << 20));
  release(held);
  const int64_t rounded = (bytes | 0xFFFF) + 1,
                size = rounded < device.operand_limit ? rounded : bytes;
  cl_int code = CL_SUCCESS;
  *held = (held_buffer){
      clCreateBuffer(device.context, CL_MEM_READ_WRITE, (size_t)size, NULL, &code), size};
  // Drivers allocate at first use. Make that now, before any work is done in vain.
  if (!code)
    code =
        clEnqueueWriteBuffer(device.lanes[0].queue, held->buffer, CL_TRUE, 0, 1, "", 0, NULL, NULL);
  if (!code) return true;
  release(held);
  return fail(why, "%.0f MiB could not be allocated (OpenCL error %d)", (double)size / (1 << 20),
              code);
}

bool wait_for_tray(tray *t, failure *why) {
  if (!t->last_use) return true;
  const cl_int code = clWaitForEvents(1, &t->last_use);
  clReleaseEvent(t->last_use);
  t->last_use = NULL;
  return check_driver(code, "clWaitForEvents", why);
}

bool drain(lane *l, failure *why) {
  bool drained = check_driver(clFinish(l->queue), "clFinish", why);
  for (int i = 0; i < 2; i++) drained &= wait_for_tray(&l->trays[i], why);
  return drained;
}

typedef struct shared_work {
  lane_work *work;
  const void *job;
  int64_t count;
  failure *why;
  _Atomic int64_t next_item;
  atomic_int next_lane;
} shared_work;

static void *work_in_lane(void *argument) {
  shared_work *s = argument;
  lane *l = &device.lanes[s->next_lane++];
  for (int64_t item = s->next_item++; item < s->count && !s->why->happened; item = s->next_item++)
    s->work(l, item, s->job, s->why);
  drain(l, s->why);
  return NULL;
}

bool share_among_lanes(lane_work *work, const void *job, int64_t count, failure *why) {
  if (count <= 1) return !count || work(&device.lanes[0], 0, job, why);
  shared_lane *first = shared_end_of(device.lanes);
  first->request = START_LANES;
  first->lane_count = count < device.lane_count ? (int)count : device.lane_count;
  ask_program(first);
  const int lanes = first->lane_count;
  if (!ready_lanes(lanes, why) || !drain(&device.lanes[0], why)) return false;

  shared_work s = {work, job, count, why, .next_item = 0};
  pthread_t threads[MOST_LANES];
  int started = 0;
  while (started < lanes - 1 && !pthread_create(&threads[started], NULL, work_in_lane, &s))
    started++;
  work_in_lane(&s);
  while (started) pthread_join(threads[--started], NULL);
  return !why->happened;
}
