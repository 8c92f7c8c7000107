// The memory that a program shares with its device process, and what they say through it.
//
// A driver replaces signal handlers, starts threads and children, and may abort. So it never runs
// in the program. The device process plans each call, and has the program copy parcels of the
// operands to and from a tray: neither can reach the other's memory.
#pragma once

#include "common/arguments.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum { MOST_LANES = 16, TRAY_BYTES = 2 << 20, MOST_JOBS = 512 };

typedef struct range {
  int64_t begin, end;
} range;

// A rectangle of an operand. In a tray its lines lie side by side.
typedef struct parcel {
  char *memory;  // of the whole operand, in the program
  int64_t pitch; // in bytes there
  int64_t element_bytes;
  range along, across; // of a line, and of the lines
  // Only these elements of line 0 belong to the operand. Each end moves on by its slope a line.
  range own, slopes;
} parcel;

static inline range own_part(const parcel *p, int64_t line) {
  const int64_t begin = p->own.begin + line * p->slopes.begin;
  const int64_t end = p->own.end + line * p->slopes.end;
  return (range){begin > p->along.begin ? begin : p->along.begin,
                 end < p->along.end ? end : p->along.end};
}

// Where an element lies in a tray, in bytes.
static inline int64_t place_in_tray(const parcel *p, int64_t line, int64_t element) {
  const int64_t length = p->along.end - p->along.begin;
  return ((line - p->across.begin) * length + element - p->along.begin) * p->element_bytes;
}

static inline int64_t parcel_bytes(const parcel *p) {
  return place_in_tray(p, p->across.end, p->along.begin);
}

// One thread on each side. The device process posts `asked`, and the program `answered`.
typedef struct shared_lane {
  sem_t asked, answered;
  // The last two come on the first lane alone, which the calling thread serves.
  enum { FILL_TRAY, EMPTY_TRAY, START_LANES, END_CALL } request;
  parcel parcel;
  bool overwrites_input; // with EMPTY_TRAY
  int lane_count;        // wanted with START_LANES, and granted in its answer
  _Alignas(4096) char tray[TRAY_BYTES];
} shared_lane;

// A call in a form that means the same in both processes.
typedef struct sent_call {
  int entry; // among entry_points
  arguments arguments;
} sent_call;

// A second; negative for a device that is of no use.
typedef struct device_speed {
  int64_t bytes, flops;
} device_speed;

// Work that the device process does in the background, in order, while calls stay on the host.
typedef struct job {
  enum { COMPILE, MEASURE } kind;
  sent_call call;
  bool may_use_cpu; // these three are for MEASURE, which stores its figures under `key`
  uint64_t key;
  device_speed speed;
} job;

// Whether the host could still start the call afresh. Either side may leave the first state.
enum { REVOCABLE, COMMITTED, REVOKED };

typedef struct channel {
  pthread_mutex_t life; // robust, and held by the device process until it ends
  char device_name[256];
  char complaint[512]; // why the latest call failed, or why the device process gave up

  sem_t called;
  sent_call call;
  atomic_int standing;

  sem_t job_posted, job_done;
  atomic_int jobs_done;
  job jobs[MOST_JOBS];

  shared_lane lanes[MOST_LANES];
} channel;

// Returns whether the call now stands so.
static inline bool settle_standing(channel *c, int wanted) {
  int found = REVOCABLE;
  return atomic_compare_exchange_strong(&c->standing, &found, wanted) || found == wanted;
}

// A lane's two threads take turns, so each lane keeps one core busy.
static inline int lanes_for(int cores) {
  return cores < 2 ? 2 : cores < MOST_LANES ? cores : MOST_LANES;
}
