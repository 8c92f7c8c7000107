// The one long-lived context, and the lanes that feed it. One call at a time has the device.
#pragma once

#include "common/arguments.h"

#include <stdatomic.h>

// The first failure of a call, from whichever thread. The functions that take one return success.
typedef struct failure {
  atomic_bool happened;
  atomic_bool wrote_output; // so the host cannot start the call afresh
  char text[512];
} failure;

__attribute__((format(printf, 2, 3))) bool fail(failure *why, const char *format, ...);
bool check_driver(cl_int code, const char *function, failure *why);
bool check_native(anyblas_status status, failure *why);

// Kept from call to call, since a new buffer costs more than a small transfer.
typedef struct held_buffer {
  cl_mem buffer;
  int64_t bytes;
} held_buffer;

enum { MOST_LANES = 8, TRAY_BYTES = 2 << 20 };

// Pinned memory, which the device reaches directly.
typedef struct tray {
  char *memory;
  int64_t filled;    // bytes
  cl_event last_use; // the latest transfer from or to it, or null
} tray;

// What one thread needs to move data and to compute beside the others. One thread copying memory
// cannot keep a GPU's link busy.
typedef struct lane {
  cl_command_queue queue; // in order
  tray trays[2];          // the thread copies in one while the device transfers the other
  int turn;
  held_buffer panels[MOST_OPERANDS];
} lane;

typedef struct open_device {
  char name[256];
  cl_device_id id;
  cl_context context;
  bool is_cpu;
  int64_t largest_buffer;
  int64_t operand_limit; // in bytes, for an operand that can be cut
  int lane_count;
  lane lanes[MOST_LANES]; // the first is ready from the start
  held_buffer wholes[MOST_OPERANDS];
} open_device;

extern open_device device;

// Takes the device, opening it if need be. If `waits` is false and another thread has it, fails.
// A forked child gets it only as a last resort, and only if its parent never opened it.
bool enter_device(bool waits, bool is_last_resort, failure *why);
void leave_device(void);

bool ready_lanes(int count, failure *why);
bool reserve(held_buffer *held, int64_t bytes, failure *why);
bool drain(lane *l, failure *why);

bool wait_for_tray(tray *t, failure *why);

// Does work on the items from 0 to count - 1, over as many lanes as there are. With one lane its
// queue may still be busy afterwards; with more, all are drained before and after.
typedef bool lane_work(lane *l, int64_t item, const void *job, failure *why);
bool share_among_lanes(lane_work *work, const void *job, int64_t count, failure *why);
