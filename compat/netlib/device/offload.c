// Most calls go up whole, run, and come back. A large Level 3 call is streamed: its columns (or
// rows) are independent, so the operand that they share goes up once, and each lane takes panels of
// the others through upload, product and download. The lanes overlap one another. What is still too
// large for the device is halved until it fits.
#include "netlib/device/offload.h"

#include "netlib/device/transfer.h"
#include "netlib/route/traffic.h"

enum { PANEL_MULTIPLE = 128, NARROWEST_PANEL = 256, SMALLEST_PANEL_BYTES = 2 << 20 };
#define NO_SIZE SIZE_COUNT

// ---- Cutting a Level 3 call

static bool spans(const arguments *a, int operand, size_name size) {
  return size != NO_SIZE && (shape_of(a, operand)[0] == size || shape_of(a, operand)[1] == size);
}

static bool can_cut(const arguments *a, size_name size) {
  if (a->routine->level != 3 || a->sizes[size] < 2) return false;
  for (int i = 0; i < a->routine->operand_count; i++)
    if (a->routine->operands[i].triangle && spans(a, i, size)) return false;
  return true;
}

// The call on `count` of one size's indices. Slices along k add up, so they must run in order.
static arguments slice(const arguments *a, size_name size, int64_t first, int64_t count) {
  arguments part = *a;
  part.sizes[size] = count < a->sizes[size] - first ? count : a->sizes[size] - first;
  if (size == SIZE_K && first) part.beta = anyblas_real(1);
  for (int i = 0; i < a->routine->operand_count; i++) {
    if (!spans(a, i, size)) continue;
    const bool is_along_lines = shape_of(a, i)[is_row_major(a)] == size;
    const int64_t skipped = first * (is_along_lines ? 1 : a->operands[i].step);
    part.operands[i].memory =
        (char *)a->operands[i].memory + skipped * (int64_t)anyblas_type_size(a->type);
  }
  return part;
}

typedef struct stream {
  const arguments *call;
  size_name size; // NO_SIZE if the call goes whole
  int64_t width, panel_count;
  arguments first_panel;
} stream;

static int64_t byte_limit(const stream *s, int operand) {
  return device.operand_limit / (spans(s->call, operand, s->size) ? device.lane_count : 1);
}

// The first operand that is over its limit, among the streamed ones or the others; or -1.
static int oversized(const stream *s, bool streamed) {
  for (int i = 0; i < s->call->routine->operand_count; i++)
    if (spans(s->call, i, s->size) == streamed &&
        bytes_on_device(&s->first_panel, i) > byte_limit(s, i))
      return i;
  return -1;
}

static void set_width(stream *s, int64_t width) {
  s->width = width;
  s->panel_count = (s->call->sizes[s->size] + width - 1) / width;
  s->first_panel = slice(s->call, s->size, 0, width);
}

static stream plan_stream(const arguments *a) {
  const stream whole = {a, NO_SIZE, .first_panel = *a};
  stream s = whole;
  if (can_cut(a, SIZE_N)) s.size = SIZE_N;
  if (can_cut(a, SIZE_M) && (s.size == NO_SIZE || a->sizes[SIZE_M] > a->sizes[SIZE_N]))
    s.size = SIZE_M;
  if (s.size == NO_SIZE) return whole;

  // Two panels a lane, unless that makes them too narrow to compute well or too small to move well.
  int64_t bytes = 0;
  for (int i = 0; i < a->routine->operand_count; i++)
    if (spans(a, i, s.size)) bytes += bytes_on_device(a, i);
  int64_t panels = 2 * device.lane_count;
  if (panels > bytes / SMALLEST_PANEL_BYTES) panels = bytes / SMALLEST_PANEL_BYTES;
  if (panels > a->sizes[s.size] / NARROWEST_PANEL) panels = a->sizes[s.size] / NARROWEST_PANEL;
  if (2 * panels <= device.lane_count && oversized(&whole, false) < 0) return whole;

  const int64_t share = (a->sizes[s.size] - 1) / (panels ? panels : 1);
  set_width(&s, (share / PANEL_MULTIPLE + 1) * PANEL_MULTIPLE);
  while (oversized(&s, true) >= 0 && s.width > PANEL_MULTIPLE)
    set_width(&s, (s.width / PANEL_MULTIPLE + 1) / 2 * PANEL_MULTIPLE);
  return s;
}

// The longer side of an operand that does not fit, or NO_SIZE if all fit or none can be cut.
static size_name size_to_halve(const stream *s) {
  size_name longest = NO_SIZE;
  for (int i = 0; i < s->call->routine->operand_count; i++) {
    if (bytes_on_device(&s->first_panel, i) <= byte_limit(s, i)) continue;
    for (size_name size = SIZE_M; size <= SIZE_K; size++)
      if (size != s->size && spans(s->call, i, size) && can_cut(s->call, size) &&
          (longest == NO_SIZE || s->call->sizes[size] > s->call->sizes[longest]))
        longest = size;
  }
  return longest;
}

// ---- Running

static void place(arguments *placed, int operand, const held_buffer *held) {
  placed->operands[operand] = (placement){held->buffer, 0, step_on_device(placed, operand)};
}

static bool compute(const arguments *placed, lane *l, failure *why) {
  return check_native(placed->routine->call(placed, &(anyblas_call){.queue = l->queue}), why);
}

// Uploads the operands that do not span `streamed`.
static bool upload_shared(const arguments *a, size_name streamed, failure *why) {
  for (int i = 0; i < a->routine->operand_count; i++) {
    held_buffer *held = &device.wholes[i];
    if (spans(a, i, streamed)) continue;
    if (!reserve(held, bytes_on_device(a, i), why)) return false;
    if (is_read(a, i) && !transfer(TO_DEVICE, a, i, held->buffer, NULL, why)) return false;
  }
  return true;
}

static bool run_whole(const arguments *a, failure *why) {
  if (!upload_shared(a, NO_SIZE, why)) return false;
  arguments placed = *a;
  for (int i = 0; i < a->routine->operand_count; i++) place(&placed, i, &device.wholes[i]);
  if (!compute(&placed, &device.lanes[0], why)) return false;
  for (int i = 0; i < a->routine->operand_count; i++)
    if (is_written(a, i) && !transfer(TO_HOST, a, i, device.wholes[i].buffer, NULL, why))
      return false;
  return true;
}

static bool run_panel(lane *l, int64_t panel, const void *job, failure *why) {
  const stream *s = job;
  const arguments a = slice(s->call, s->size, panel * s->width, s->width);
  const int output = a.routine->operand_count - 1;
  arguments placed = a;
  for (int i = 0; i <= output; i++) {
    const bool is_streamed = spans(&a, i, s->size);
    place(&placed, i, is_streamed ? &l->panels[i] : &device.wholes[i]);
    if (is_streamed && is_read(&a, i) && !transfer(TO_DEVICE, &a, i, l->panels[i].buffer, l, why))
      return false;
  }
  return compute(&placed, l, why) &&
         transfer(TO_HOST, &a, output, l->panels[output].buffer, l, why);
}

static bool run_streamed(const stream *s, failure *why) {
  for (int l = 0; l < device.lane_count && l < s->panel_count; l++)
    for (int i = 0; i < s->call->routine->operand_count; i++)
      if (spans(s->call, i, s->size) &&
          !reserve(&device.lanes[l].panels[i], bytes_on_device(&s->first_panel, i), why))
        return false;
  return upload_shared(s->call, s->size, why) &&
         share_among_lanes(run_panel, s, s->panel_count, why);
}

static bool run_tile(const stream *s, failure *why) {
  return s->size == NO_SIZE ? run_whole(s->call, why) : run_streamed(s, why);
}

static bool for_each_tile(const arguments *a, bool (*work)(const stream *, failure *),
                          failure *why) {
  const stream s = plan_stream(a);
  const size_name size = size_to_halve(&s);
  if (size == NO_SIZE) return work(&s, why);
  const int64_t half = (a->sizes[size] + 1) / 2;
  const arguments first = slice(a, size, 0, half), second = slice(a, size, half, half);
  return for_each_tile(&first, work, why) && for_each_tile(&second, work, why);
}

bool offload(const arguments *a, failure *why) {
  const bool is_done = for_each_tile(a, run_tile, why);
  if (!is_done) drain(&device.lanes[0], why);
  release_buffers_over(device.operand_limit);
  return is_done;
}

// ---- Compiling ahead

static bool compile_call(arguments a, failure *why) {
  for (int i = 0; i < a.routine->operand_count; i++) place(&a, i, &(held_buffer){0});
  const anyblas_call call = {.queue = device.lanes[0].queue, .flags = ANYBLAS_COMPILE_ONLY};
  return check_native(a.routine->call(&a, &call), why);
}

static bool compile_tile(const stream *s, failure *why) {
  return compile_call(s->first_panel, why) &&
         (s->size == NO_SIZE ||
          compile_call(slice(s->call, s->size, (s->panel_count - 1) * s->width, s->width), why));
}

bool compile_for_offload(const arguments *a, failure *why) {
  return for_each_tile(a, compile_tile, why);
}
