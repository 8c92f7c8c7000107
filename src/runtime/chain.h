// Keeps the commands of one call in order, between the caller's wait list and its event.
#pragma once

#include "anyblas.h"

#include <stdbool.h>

typedef struct chain {
  cl_command_queue queue;
  bool in_order;
  cl_uint wait_count; // what the next command must wait for
  const cl_event *wait_list;
  cl_event last; // of the latest command, if it was asked for one
} chain;

// An in-order queue needs no events between commands, and they are not free.
static inline bool needs_event(const chain *c, bool wanted) { return wanted || !c->in_order; }

// Records an enqueued command, and takes over its event, which may be null.
static inline void extend_chain(chain *c, cl_event event) {
  if (c->last) clReleaseEvent(c->last);
  c->last = event;
  c->wait_count = c->in_order ? 0 : 1;
  c->wait_list = c->in_order ? NULL : &c->last;
}
