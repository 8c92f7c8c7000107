#include "watched_driver.h"

#include "runtime/chain.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function)                                                                             \
  ({                                                                                               \
    static void *_Atomic address;                                                                  \
    if (!address) address = dlsym(RTLD_NEXT, #function);                                           \
    (__typeof__(&(function)))(void *)address;                                                      \
  })

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_watching;
static faults plan;
static const char *first_failed;
static _Atomic int64_t counts[HELD_KINDS], device_bytes, buffers_made, programs_made;
static cl_mem unbacked; // the latest buffer made under faults.is_out_of_memory
static bool is_unbacked_an_argument;

void start_faults(faults wanted) {
  plan = wanted;
  first_failed = NULL;
  is_watching = true;
}

const char *stop_faults(void) {
  if (plan.is_out_of_memory) unbacked = NULL;
  is_watching = false;
  return first_failed;
}

static bool fails_on(const char *function, const char *kernel) {
  if (!is_watching || (plan.function && strcmp(function, plan.function) != 0) ||
      (plan.kernel && strcmp(kernel, plan.kernel) != 0))
    return false;
  if (plan.skipped-- > 0 || plan.count-- <= 0) return false;
  if (!first_failed) first_failed = function;
  return true;
}

static bool fails(const char *function) { return fails_on(function, ""); }

holdings current_holdings(void) {
  ab_release_ended_commands(NULL);
  holdings now = {
      .device_bytes = device_bytes, .buffers_made = buffers_made, .programs_made = programs_made};
  for (int kind = 0; kind < HELD_KINDS; kind++) now.counts[kind] = counts[kind];
  return now;
}

const char *changed_holding(holdings before) {
  static const char *const names[] = {"contexts", "queues", "buffers",     "programs",
                                      "kernels",  "events", "host memory", "files"};
  ab_release_ended_commands(NULL);
  for (int kind = 0; kind < HELD_KINDS; kind++)
    if (counts[kind] != before.counts[kind]) return names[kind];
  return NULL;
}

// ---- The C library, through the linker's --wrap

static void *blocks[1 << 16];

static void *note_block(void *block) {
  if (!block) return NULL;
  pthread_mutex_lock(&guard);
  blocks[counts[HOST_BLOCKS]++] = block;
  pthread_mutex_unlock(&guard);
  return block;
}

static bool forget_block(const void *block) {
  pthread_mutex_lock(&guard);
  int64_t place = counts[HOST_BLOCKS] - 1;
  while (place >= 0 && blocks[place] != block) place--;
  if (place >= 0) blocks[place] = blocks[--counts[HOST_BLOCKS]];
  pthread_mutex_unlock(&guard);
  return place >= 0;
}

static void *noted(void *block) { return is_watching ? note_block(block) : block; }

static void *opened(void *file) {
  counts[FILES] += file != NULL;
  return file;
}

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses)
#define WRAP(type, name, parameters, failure, success)                                             \
  type __real_##name parameters;                                                                   \
  type __wrap_##name parameters { return fails(#name) ? (errno = ENOMEM, failure) : (success); }

WRAP(void *, malloc, (size_t size), NULL, noted(__real_malloc(size)))
WRAP(void *, calloc, (size_t count, size_t size), NULL, noted(__real_calloc(count, size)))
WRAP(void *, realloc, (void *block, size_t size), NULL,
     (forget_block(block), noted(__real_realloc(block, size))))
WRAP(FILE *, fopen, (const char *path, const char *mode), NULL, opened(__real_fopen(path, mode)))
WRAP(FILE *, fdopen, (int file, const char *mode), NULL, opened(__real_fdopen(file, mode)))
WRAP(DIR *, opendir, (const char *path), NULL, opened(__real_opendir(path)))
WRAP(int, mkstemp, (char *path), -1, __real_mkstemp(path))
WRAP(int, rename, (const char *from, const char *to), -1, __real_rename(from, to))
WRAP(size_t, fwrite, (const void *bytes, size_t size, size_t count, FILE *file), 0,
     __real_fwrite(bytes, size, count, file))

void __real_free(void *block);
int __real_fclose(FILE *file);
int __real_closedir(DIR *folder);
void __wrap_free(void *block) { forget_block(block), __real_free(block); }
int __wrap_fclose(FILE *file) { return counts[FILES]--, __real_fclose(file); }
int __wrap_closedir(DIR *folder) { return counts[FILES]--, __real_closedir(folder); }

// ---- OpenCL

#define EXPORTED __attribute__((visibility("default")))
#define SPREAD(...) __VA_ARGS__

#define PLAIN(name, parameters, arguments)                                                         \
  EXPORTED cl_int name parameters { return fails(#name) ? plan.code : REAL(name) arguments; }

#define QUERY(name, type)                                                                          \
  PLAIN(name, (type object, cl_uint what, size_t size, void *value, size_t *written),              \
        (object, what, size, value, written))

#define COUNTED(name, type, kind)                                                                  \
  EXPORTED cl_int clRetain##name(type object) {                                                    \
    return fails("clRetain" #name) ? plan.code : (counts[kind]++, REAL(clRetain##name)(object));   \
  }                                                                                                \
  EXPORTED cl_int clRelease##name(type object) {                                                   \
    return counts[kind]--, REAL(clRelease##name)(object);                                          \
  }

static void *made(void *object, int kind) {
  counts[kind] += object != NULL;
  programs_made += object && kind == PROGRAMS;
  return object;
}

static void *not_made(cl_int *code) {
  if (code) *code = plan.code;
  return NULL;
}

#define CREATE(type, name, kind, parameters, arguments)                                            \
  EXPORTED type name(SPREAD parameters, cl_int *code) {                                            \
    return fails(#name) ? not_made(code) : made(REAL(name)(SPREAD arguments, code), kind);         \
  }

static cl_int enqueued(cl_int code, const cl_event *event) {
  counts[EVENTS] += !code && event;
  return code;
}

#define WAITS cl_uint wait_count, const cl_event *wait_list, cl_event *event
#define ENQUEUE(name, parameters, arguments)                                                       \
  EXPORTED cl_int name(SPREAD parameters, WAITS) {                                                 \
    if (fails(#name)) return plan.code;                                                            \
    return enqueued(REAL(name)(SPREAD arguments, wait_count, wait_list, event), event);            \
  }
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)

QUERY(clGetDeviceInfo, cl_device_id)
QUERY(clGetCommandQueueInfo, cl_command_queue)
QUERY(clGetMemObjectInfo, cl_mem)
QUERY(clGetProgramInfo, cl_program)
QUERY(clGetKernelInfo, cl_kernel)
QUERY(clGetEventInfo, cl_event)
PLAIN(clGetProgramBuildInfo,
      (cl_program p, cl_device_id d, cl_uint what, size_t size, void *value, size_t *written),
      (p, d, what, size, value, written))
PLAIN(clFinish, (cl_command_queue q), (q))
PLAIN(clWaitForEvents, (cl_uint count, const cl_event *events), (count, events))
PLAIN(clFlush, (cl_command_queue q), (q))

COUNTED(Context, cl_context, CONTEXTS)
COUNTED(CommandQueue, cl_command_queue, QUEUES)
COUNTED(MemObject, cl_mem, BUFFERS)
COUNTED(Program, cl_program, PROGRAMS)
COUNTED(Kernel, cl_kernel, KERNELS)
COUNTED(Event, cl_event, EVENTS)

CREATE(cl_context, clCreateContext, CONTEXTS,
       (const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
        void (*notify)(const char *, const void *, size_t, void *), void *user),
       (properties, count, devices, notify, user))
CREATE(cl_command_queue, clCreateCommandQueue, QUEUES,
       (cl_context c, cl_device_id d, cl_command_queue_properties properties), (c, d, properties))
CREATE(cl_kernel, clCreateKernel, KERNELS, (cl_program p, const char *name), (p, name))
CREATE(cl_event, clCreateUserEvent, EVENTS, (cl_context c), (c))

#define TRANSFER cl_command_queue q, cl_mem buffer, cl_bool blocks
#define RECTANGLE                                                                                  \
  const size_t *from, const size_t *to, const size_t *region, size_t a, size_t b, size_t c, size_t d
ENQUEUE(clEnqueueMarkerWithWaitList, (cl_command_queue q), (q))
ENQUEUE(clEnqueueBarrierWithWaitList, (cl_command_queue q), (q))
ENQUEUE(clEnqueueReadBuffer, (TRANSFER, size_t at, size_t size, void *host),
        (q, buffer, blocks, at, size, host))
ENQUEUE(clEnqueueWriteBuffer, (TRANSFER, size_t at, size_t size, const void *host),
        (q, buffer, blocks, at, size, host))
ENQUEUE(clEnqueueReadBufferRect, (TRANSFER, RECTANGLE, void *host),
        (q, buffer, blocks, from, to, region, a, b, c, d, host))
ENQUEUE(clEnqueueWriteBufferRect, (TRANSFER, RECTANGLE, const void *host),
        (q, buffer, blocks, from, to, region, a, b, c, d, host))
ENQUEUE(clEnqueueCopyBuffer,
        (cl_command_queue q, cl_mem x, cl_mem y, size_t from, size_t to, size_t size),
        (q, x, y, from, to, size))
ENQUEUE(clEnqueueCopyBufferRect, (cl_command_queue q, cl_mem x, cl_mem y, RECTANGLE),
        (q, x, y, from, to, region, a, b, c, d))

EXPORTED cl_int clEnqueueFillBuffer(cl_command_queue q, cl_mem x, const void *pattern, size_t width,
                                    size_t at, size_t size, WAITS) {
  if (fails("clEnqueueFillBuffer")) return plan.code;
  if (x == unbacked) return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  return enqueued(
      REAL(clEnqueueFillBuffer)(q, x, pattern, width, at, size, wait_count, wait_list, event),
      event);
}

EXPORTED cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  if (fails("clSetKernelArg")) return plan.code;
  if (unbacked && size == sizeof(cl_mem) && !memcmp(value, &unbacked, size))
    is_unbacked_an_argument = true;
  return REAL(clSetKernelArg)(kernel, index, size, value);
}

static void CL_CALLBACK note_freed(cl_mem buffer, void *size) { device_bytes -= (intptr_t)size; }

EXPORTED cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                               cl_int *code) {
  if (fails("clCreateBuffer")) return not_made(code);
  cl_mem buffer = REAL(clCreateBuffer)(context, flags, size, host, code);
  if (!buffer) return NULL;
  if (is_watching && plan.is_out_of_memory) unbacked = buffer;
  buffers_made++;
  device_bytes += (int64_t)size;
  clSetMemObjectDestructorCallback(buffer, note_freed, (void *)size); // NOLINT(*-int-to-ptr)
  return made(buffer, BUFFERS);
}

EXPORTED cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_uint what,
                                         size_t size, void *value, size_t *written) {
  if (fails("clGetKernelWorkGroupInfo")) return plan.code;
  const cl_int code = REAL(clGetKernelWorkGroupInfo)(kernel, device, what, size, value, written);
  if (is_watching && plan.group_limit && what == CL_KERNEL_WORK_GROUP_SIZE)
    *(size_t *)value = plan.group_limit;
  return code;
}

EXPORTED cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                       const size_t *offset, const size_t *global,
                                       const size_t *local, WAITS) {
  char name[64] = "";
  if (plan.kernel) REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  if (fails_on("clEnqueueNDRangeKernel", name)) return plan.code;
  if (is_unbacked_an_argument)
    return is_unbacked_an_argument = false, CL_MEM_OBJECT_ALLOCATION_FAILURE;
  if (is_watching && plan.group_limit && *local > plan.group_limit)
    return CL_INVALID_WORK_GROUP_SIZE;
  return enqueued(REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local,
                                               wait_count, wait_list, event),
                  event);
}

// ---- Programs

static cl_context reusing_context;
static struct known_program {
  uint64_t hash;
  cl_program program;
  bool is_built;
} known[1024];
static int known_count;

void reuse_programs(cl_context context) {
  while (known_count) REAL(clReleaseProgram)(known[--known_count].program);
  reusing_context = context;
}

static struct known_program *entry_for(const void *bytes, size_t size) {
  uint64_t hash = size;
  for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001B3u;
  struct known_program *entry = known;
  while (entry < known + known_count && entry->hash != hash) entry++;
  if (entry == known + known_count) known[known_count++] = (struct known_program){hash};
  return entry;
}

static cl_program reused(const struct known_program *entry, cl_int *code) {
  const cl_int retained = REAL(clRetainProgram)(entry->program);
  if (code) *code = retained;
  return made(entry->program, PROGRAMS);
}

EXPORTED cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                              const size_t *sizes, cl_int *code) {
  if (fails("clCreateProgramWithSource")) return not_made(code);
  struct known_program *entry = context == reusing_context ? entry_for(*texts, *sizes) : NULL;
  if (entry && entry->program) return reused(entry, code);
  cl_program program = REAL(clCreateProgramWithSource)(context, count, texts, sizes, code);
  if (!entry) return made(program, PROGRAMS);
  entry->program = program;
  return reused(entry, code);
}

EXPORTED cl_program clCreateProgramWithBinary(cl_context context, cl_uint count,
                                              const cl_device_id *devices, const size_t *sizes,
                                              const unsigned char **binaries, cl_int *states,
                                              cl_int *code) {
  if (fails("clCreateProgramWithBinary")) return not_made(code);
  return made(
      REAL(clCreateProgramWithBinary)(context, count, devices, sizes, binaries, states, code),
      PROGRAMS);
}

EXPORTED cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                               const char *options, void (*notify)(cl_program, void *),
                               void *user) {
  struct known_program *entry = known;
  while (entry < known + known_count && entry->program != program) entry++;
  const bool is_known = entry < known + known_count;
  if (fails("clBuildProgram")) {
    if (is_known || plan.code != CL_BUILD_PROGRAM_FAILURE) return plan.code;
    options = "-Dfirst_group=@"; // for a real log
  }
  if (is_known && entry->is_built) return CL_SUCCESS;
  if (is_known) entry->is_built = true;
  return REAL(clBuildProgram)(program, count, devices, options, notify, user);
}
