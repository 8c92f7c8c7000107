// Keeps the commands of one call in order, between the caller's wait list and its event.
#pragma once

#include "anyblas.h"

#include <stdbool.h>

typedef struct chain {
  cl_command_queue queue;
  bool in_order;
  bool keeps_events;         // until their commands end; see device_facts.mishandles_failed_events
  cl_uint caller_wait_count; // every command of the call comes after these
  const cl_event *caller_wait_list;
  cl_event last; // of the latest command, if it was asked for one
  bool has_begun;
} chain;

// The wait list of the next command, as two arguments of a clEnqueue function.
#define NEXT_WAITS(c) next_wait_count(c), next_wait_list(c)
static inline cl_uint next_wait_count(const chain *c) {
  return c->has_begun ? !c->in_order : c->caller_wait_count;
}
static inline const cl_event *next_wait_list(const chain *c) {
  return !next_wait_count(c) ? NULL : c->has_begun ? &c->last : c->caller_wait_list;
}

// An in-order queue needs no events between commands, and they are not free.
static inline bool needs_event(const chain *c, bool wanted) {
  return wanted || !c->in_order || c->keeps_events;
}

// Records an enqueued command, and takes over its event, which may be null.
void ab_extend_chain(chain *c, cl_event event);

// Enqueues a marker, which also waits for `other` unless that is null.
anyblas_status ab_enqueue_marker(chain *c, cl_event other);

// Writes a private copy of `bytes` to the start of the buffer, so the original may go at once.
anyblas_status ab_enqueue_upload(chain *c, cl_mem buffer, const void *bytes, int64_t size);

// Lets go of the events and copies of commands that have ended. Those of failed commands may still
// be in the driver's use, so they stay until their context is named here. It may be null.
void ab_release_ended_commands(cl_context context);
