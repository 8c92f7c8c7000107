#include "runtime/chain.h"

#include "base/error.h"
#include "base/lock.h"

#include <stdlib.h>
#include <string.h>

// ---- Commands that need their event, or some host memory, kept until they end
//
// They are polled. A callback would not do: PoCL 3 calls none for a command that fails.

typedef struct pending {
  struct pending *next;
  cl_event event;
  char bytes[];
} pending;

static mutex lock = MUTEX_INIT;
static pending *first, **end = &first;
static size_t pending_count;

static void append(pending *p) {
  p->next = NULL;
  *end = p;
  end = &p->next;
  pending_count++;
}

static bool has_ended(const pending *p, cl_context failed_in) {
  cl_int state = CL_QUEUED;
  cl_context context = NULL;
  clGetEventInfo(p->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  if (state < CL_COMPLETE && failed_in)
    clGetEventInfo(p->event, CL_EVENT_CONTEXT, sizeof(void *), &context, NULL);
  return state == CL_COMPLETE || (context && context == failed_in);
}

// Releases the first of the list, or else moves it to the end, where it holds up no other.
static bool release_first(cl_context failed_in) {
  pending *p = first;
  first = p->next;
  if (--pending_count == 0) end = &first;
  if (!has_ended(p, failed_in)) return append(p), false;
  clReleaseEvent(p->event);
  free(p);
  return true;
}

void ab_release_ended_commands(cl_context context) {
  mutex_lock(&lock);
  for (size_t left = pending_count; left > 0; left--) release_first(context);
  mutex_unlock(&lock);
}

// Takes over `p` and a reference to the event.
static void keep_until_ended(pending *p, cl_event event) {
  p->event = event;
  mutex_lock(&lock);
  while (first && release_first(NULL)) continue;
  append(p);
  mutex_unlock(&lock);
}

// ---- The chain

void ab_extend_chain(chain *c, cl_event event) {
  if (c->last) clReleaseEvent(c->last);
  c->last = event;
  c->has_begun = true;
  if (!c->keeps_events) return;
  pending *p = malloc(sizeof *p);
  if (p && clRetainEvent(event) == CL_SUCCESS)
    keep_until_ended(p, event);
  else
    free(p);
}

anyblas_status ab_enqueue_marker(chain *c, cl_event other) {
  cl_uint count = next_wait_count(c);
  cl_event event = NULL, *both = other ? malloc((count + 1) * sizeof(cl_event)) : NULL;
  if (other && !both) return ab_host_out_of_memory();
  if (other) {
    if (count) memcpy(both, next_wait_list(c), count * sizeof(cl_event));
    both[count++] = other;
  }
  const cl_int code =
      clEnqueueMarkerWithWaitList(c->queue, count, both ? both : next_wait_list(c), &event);
  free(both);
  if (code) return ab_driver_failed(code, "clEnqueueMarkerWithWaitList");
  ab_extend_chain(c, event);
  return ANYBLAS_OK;
}

anyblas_status ab_enqueue_upload(chain *c, cl_mem buffer, const void *bytes, int64_t size) {
  pending *p = malloc(sizeof *p + (size_t)size);
  if (!p) return ab_host_out_of_memory();
  memcpy(p->bytes, bytes, (size_t)size);
  cl_event event = NULL;
  cl_int code = clEnqueueWriteBuffer(c->queue, buffer, CL_FALSE, 0, (size_t)size, p->bytes,
                                     NEXT_WAITS(c), &event);
  if (code) {
    free(p);
    return ab_driver_failed(code, "clEnqueueWriteBuffer");
  }
  code = clRetainEvent(event);
  if (!code) ab_extend_chain(c, event);
  keep_until_ended(p, event);
  return code ? ab_driver_failed(code, "clRetainEvent") : ANYBLAS_OK;
}
