// The one long-lived context, and the lanes that feed it. One call at a time has the device.
#pragma once

#include "netlib/channel.h"

// The first failure of a call, from whichever thread. The functions that take one return success.
typedef struct failure {
  atomic_bool happened;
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

// Pinned memory, which the device reaches directly. Drivers promise that only for memory of their
// own, so each parcel is copied between this and the tray that the program shares.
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
  channel *channel;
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

bool open_chosen_device(failure *why);

// Releases the buffers of more than `bytes`.
void release_buffers_over(int64_t bytes);

// Has the program carry out the request that is in the lane, and waits for that.
void ask_program(shared_lane *l);
static inline shared_lane *shared_end_of(const lane *l) {
  return &device.channel->lanes[l - device.lanes];
}

bool ready_lanes(int count, failure *why);
bool reserve(held_buffer *held, int64_t bytes, failure *why);
bool drain(lane *l, failure *why);

bool wait_for_tray(tray *t, failure *why);

// Does work on the items from 0 to count - 1, over as many lanes as there are. With one lane its
// queue may still be busy afterwards; with more, all are drained before and after.
typedef bool lane_work(lane *l, int64_t item, const void *job, failure *why);
bool share_among_lanes(lane_work *work, const void *job, int64_t count, failure *why);
