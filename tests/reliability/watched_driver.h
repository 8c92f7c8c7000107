// OpenCL and the C library as the library sees them in these tests: counted, and failing on
// request. The library's objects are linked into the program, so its calls arrive here.
#pragma once

#include <anyblas.h>
#include <stdbool.h>

typedef struct faults {
  int64_t skipped;       // calls that succeed first
  int64_t count;         // calls that then fail
  cl_int code;           // what an OpenCL function then returns
  const char *function;  // if not null, calls of other functions neither fail nor count
  const char *kernel;    // likewise, for all but launches of this kernel
  size_t group_limit;    // if not 0, the most work-items that any kernel can take
  bool is_out_of_memory; // buffers are made, and then every command that uses one fails
} faults;

// Between these two, allocations are the library's and are watched too. The second returns the name
// of the first function that failed, or null.
void start_faults(faults plan);
const char *stop_faults(void);

// Answers a second build of the same source in this context with the first one's program,
// which makes a cold start quick. Null ends that.
void reuse_programs(cl_context context);

// References to OpenCL's objects, whoever holds them; and the library's blocks of host memory.
enum { CONTEXTS, QUEUES, BUFFERS, PROGRAMS, KERNELS, EVENTS, HOST_BLOCKS, FILES, HELD_KINDS };
typedef struct holdings {
  int64_t counts[HELD_KINDS];
  int64_t device_bytes, buffers_made, programs_made;
} holdings;

holdings current_holdings(void);

// The name of a kind whose count differs from `before`, or null.
const char *changed_holding(holdings before);
