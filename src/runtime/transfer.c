#include "runtime/transfer.h"

#include "base/error.h"

static cl_int enqueue_bytes(const chain *c, const transfer *t, size_t size, cl_event *event) {
  const size_t from = (size_t)t->from.offset, to = (size_t)t->to.offset;
  if (t->from.host)
    return clEnqueueWriteBuffer(c->queue, t->to.buffer, CL_FALSE, to, size,
                                (char *)t->from.host + from, NEXT_WAITS(c), event);
  if (t->to.host)
    return clEnqueueReadBuffer(c->queue, t->from.buffer, CL_FALSE, from, size,
                               (char *)t->to.host + to, NEXT_WAITS(c), event);
  return clEnqueueCopyBuffer(c->queue, t->from.buffer, t->to.buffer, from, to, size, NEXT_WAITS(c),
                             event);
}

static cl_int enqueue_rectangle(const chain *c, const transfer *t, cl_event *event) {
  const size_t from[3] = {(size_t)t->from.offset}, to[3] = {(size_t)t->to.offset}, start[3] = {0};
  const size_t region[3] = {(size_t)t->line_bytes, (size_t)t->lines, 1};
  const size_t from_pitch = (size_t)t->from.pitch, to_pitch = (size_t)t->to.pitch;
  if (t->from.host)
    return clEnqueueWriteBufferRect(c->queue, t->to.buffer, CL_FALSE, to, start, region, to_pitch,
                                    0, from_pitch, 0, (char *)t->from.host + from[0], NEXT_WAITS(c),
                                    event);
  if (t->to.host)
    return clEnqueueReadBufferRect(c->queue, t->from.buffer, CL_FALSE, from, start, region,
                                   from_pitch, 0, to_pitch, 0, (char *)t->to.host + to[0],
                                   NEXT_WAITS(c), event);
  return clEnqueueCopyBufferRect(c->queue, t->from.buffer, t->to.buffer, from, to, region,
                                 from_pitch, 0, to_pitch, 0, NEXT_WAITS(c), event);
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
  ab_extend_chain(c, event);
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
