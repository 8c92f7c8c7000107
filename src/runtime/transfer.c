#include "runtime/transfer.h"

#include "base/error.h"
#include "base/lock.h"

#include <stdlib.h>
#include <string.h>

static cl_int enqueue_bytes(const chain *c, const transfer *t, size_t size, cl_event *event) {
  const size_t from = (size_t)t->from.offset, to = (size_t)t->to.offset;
  if (t->from.host)
    return clEnqueueWriteBuffer(c->queue, t->to.buffer, CL_FALSE, to, size,
                                (char *)t->from.host + from, c->wait_count, c->wait_list, event);
  if (t->to.host)
    return clEnqueueReadBuffer(c->queue, t->from.buffer, CL_FALSE, from, size,
                               (char *)t->to.host + to, c->wait_count, c->wait_list, event);
  return clEnqueueCopyBuffer(c->queue, t->from.buffer, t->to.buffer, from, to, size, c->wait_count,
                             c->wait_list, event);
}

static cl_int enqueue_rectangle(const chain *c, const transfer *t, cl_event *event) {
  const size_t from[3] = {(size_t)t->from.offset}, to[3] = {(size_t)t->to.offset}, start[3] = {0};
  const size_t region[3] = {(size_t)t->line_bytes, (size_t)t->lines, 1};
  const size_t from_pitch = (size_t)t->from.pitch, to_pitch = (size_t)t->to.pitch;
  if (t->from.host)
    return clEnqueueWriteBufferRect(c->queue, t->to.buffer, CL_FALSE, to, start, region, to_pitch,
                                    0, from_pitch, 0, (char *)t->from.host + from[0], c->wait_count,
                                    c->wait_list, event);
  if (t->to.host)
    return clEnqueueReadBufferRect(c->queue, t->from.buffer, CL_FALSE, from, start, region,
                                   from_pitch, 0, to_pitch, 0, (char *)t->to.host + to[0],
                                   c->wait_count, c->wait_list, event);
  return clEnqueueCopyBufferRect(c->queue, t->from.buffer, t->to.buffer, from, to, region,
                                 from_pitch, 0, to_pitch, 0, c->wait_count, c->wait_list, event);
}

static anyblas_status enqueue_forwards(chain *c, const transfer *t, bool wants_event) {
  const bool gapless =
      t->lines == 1 || (t->from.pitch == t->line_bytes && t->to.pitch == t->line_bytes);
  cl_event event = NULL, *wanted = needs_event(c, wants_event) ? &event : NULL;
  const cl_int code = gapless ? enqueue_bytes(c, t, (size_t)(t->line_bytes * t->lines), wanted)
                              : enqueue_rectangle(c, t, wanted);
  if (code)
    return ab_driver_failed(code, t->from.host ? "clEnqueueWriteBuffer"
                                  : t->to.host ? "clEnqueueReadBuffer"
                                               : "clEnqueueCopyBuffer");
  extend_chain(c, event);
  return ANYBLAS_OK;
}

// NVIDIA's driver refuses a rectangle unless the buffer is as long as all its lines with their
// gaps, the last one's too. Its offset counts towards that.
static bool may_lack_last_gap(const transfer_end *end, int64_t line_bytes) {
  return !end->host && end->offset + line_bytes < end->pitch;
}

anyblas_status ab_enqueue_transfer(chain *c, const transfer *t, bool wants_event) {
  transfer part = *t;
  if (t->from.pitch < 0 || t->to.pitch < 0)
    part.lines = 1;
  else if (may_lack_last_gap(&t->from, t->line_bytes) || may_lack_last_gap(&t->to, t->line_bytes))
    part.lines = max64(t->lines - 1, 1);
  for (int64_t left = t->lines; left > 0; part.lines = 1) {
    left -= part.lines;
    TRY(enqueue_forwards(c, &part, wants_event && left == 0));
    part.from.offset += part.lines * t->from.pitch;
    part.to.offset += part.lines * t->to.pitch;
  }
  return ANYBLAS_OK;
}

// ---- Uploads

typedef struct upload {
  struct upload *next; // these two are for orphans
  cl_event written;
  char bytes[];
} upload;

// Those whose end the driver would not undertake to announce. It may still be reading them.
static mutex guard = MUTEX_INIT;
static upload *orphans;

void ab_free_finished_uploads(void) {
  mutex_lock(&guard);
  for (upload **link = &orphans; *link;) {
    upload *u = *link;
    cl_int state = CL_QUEUED;
    clGetEventInfo(u->written, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    if (state > CL_COMPLETE) {
      link = &u->next;
      continue;
    }
    *link = u->next;
    clReleaseEvent(u->written);
    free(u);
  }
  mutex_unlock(&guard);
}

static void CL_CALLBACK free_upload(cl_event written, cl_int state, void *u) {
  (void)written, (void)state;
  free(u);
}

anyblas_status ab_enqueue_upload(chain *c, cl_mem buffer, const void *bytes, int64_t size) {
  upload *u = malloc(sizeof *u + (size_t)size);
  if (!u) return ab_host_out_of_memory();
  memcpy(u->bytes, bytes, (size_t)size);
  const anyblas_status status =
      enqueue_forwards(c, &(transfer){{.host = u->bytes}, {.buffer = buffer}, size, 1}, true);
  if (status) {
    free(u);
    return status;
  }
  const cl_int code = clSetEventCallback(c->last, CL_COMPLETE, free_upload, u);
  if (!code) return ANYBLAS_OK;

  ab_free_finished_uploads();
  u->written = c->last; // the call ends here, so the chain can do without
  c->last = NULL;
  mutex_lock(&guard);
  u->next = orphans;
  orphans = u;
  mutex_unlock(&guard);
  return ab_driver_failed(code, "clSetEventCallback");
}
