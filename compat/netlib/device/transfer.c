// An operand is a set of lines. They travel in pieces, each packed into one of a lane's trays.
#include "netlib/device/transfer.h"

#include "netlib/route/traffic.h"

#include <string.h>

enum { PIECE_BYTES = TRAY_BYTES, ALIGNMENT = 128, PADDED_FROM = 2048 };

typedef struct shipment {
  direction way;
  const arguments *call;
  int operand;
  lines host;
  parcel whole;
  anyblas_matrix target; // a line is a column
  cl_command_queue
      queue; // one for all pieces, since OpenCL lets one queue at a time write a buffer
  int64_t piece_length, piece_lines, pieces_along, piece_count;
  _Atomic int64_t *next_piece;
} shipment;

static int64_t smaller(int64_t x, int64_t y) { return x < y ? x : y; }
static int64_t larger(int64_t x, int64_t y) { return x > y ? x : y; }
static int64_t parts(int64_t whole, int64_t part) { return (whole + part - 1) / part; }

// Long columns start on aligned addresses, which the fastest kernels need.
static int64_t pitch_on_device(const arguments *a, int operand) {
  const int64_t length = larger(lines_of(a, operand).length, 1), size = element_bytes(a, operand);
  if (a->routine->operands[operand].storage != FULL || length * size < PADDED_FROM) return length;
  return parts(length * size, ALIGNMENT) * ALIGNMENT / size;
}

int64_t bytes_on_device(const arguments *a, int operand) {
  const int64_t elements = pitch_on_device(a, operand) * larger(lines_of(a, operand).count, 1);
  return smaller(elements, INT64_MAX / 64) * element_bytes(a, operand);
}

int64_t step_on_device(const arguments *a, int operand) {
  const int64_t step = a->operands[operand].step;
  return a->routine->operands[operand].storage <= BANDED ? pitch_on_device(a, operand)
                                                         : (step > 0) - (step < 0);
}

static parcel whole_operand(const arguments *a, int operand) {
  const operand_rule *rule = &a->routine->operands[operand];
  const lines host = lines_of(a, operand);
  const int64_t size = element_bytes(a, operand);
  parcel p = {a->operands[operand].memory, host.pitch * size,         size,
              .along = {0, host.length},   .across = {0, host.count}, .own = {0, host.length}};
  // Whether a line of the triangle runs up to the diagonal, or on from it.
  const bool leads = (a->options[OPTION_UPLO] == UPPER) != is_row_major(a);
  if (rule->storage == FULL && rule->triangle) {
    p.own.end = leads ? 1 : host.length;
    p.slopes = (range){!leads, leads};
  } else if (rule->storage == BANDED) {
    const int64_t lead =
        rule->triangle ? leads * a->sizes[SIZE_K] : a->sizes[is_row_major(a) ? SIZE_KL : SIZE_KU];
    p.own = (range){lead, lead + a->sizes[shape_of(a, operand)[is_row_major(a)]]};
    p.slopes = (range){-1, -1};
  }
  return p;
}

typedef struct piece {
  parcel parcel;
  tray *tray; // null if the piece holds no element of the operand
  char *staged;
} piece;

// One more than the largest exponent carries into the sign.
#define DEFINE_IS_FINITE(name, bits, exponent, last_place)                                         \
  static bool name(const char *numbers, int64_t bytes) {                                           \
    bits carries = 0;                                                                              \
    for (int64_t i = 0; i < bytes / (int64_t)sizeof(bits); i++)                                    \
      carries |= (((const bits *)numbers)[i] & (exponent)) + (last_place);                         \
    return carries <= ((bits)-1 >> 1);                                                             \
  }
DEFINE_IS_FINITE(are_finite_floats, uint32_t, 0xFFU << 23, 1U << 23)
DEFINE_IS_FINITE(are_finite_doubles, uint64_t, (uint64_t)0x7FF << 52, (uint64_t)1 << 52)

static bool is_finite(const shipment *s, const piece *p) {
  const anyblas_type type = element_type(s->call, s->operand);
  if (type == ANYBLAS_U32 || type == ANYBLAS_I32) return true;
  for (int64_t line = p->parcel.across.begin; line < p->parcel.across.end; line++) {
    const range own = own_part(&p->parcel, line);
    const int64_t bytes = (own.end - own.begin) * p->parcel.element_bytes;
    if (bytes > 0 && !(is_single(type) ? are_finite_floats : are_finite_doubles)(
                         p->staged + place_in_tray(&p->parcel, line, own.begin), bytes))
      return false;
  }
  return true;
}

static void have_program_copy(const shipment *s, const piece *p, const lane *l) {
  shared_lane *shared = shared_end_of(l);
  shared->request = s->way == TO_DEVICE ? FILL_TRAY : EMPTY_TRAY;
  shared->parcel = p->parcel;
  shared->overwrites_input = is_read(&device.channel->call.arguments, s->operand); // not a tile's
  const size_t bytes = (size_t)parcel_bytes(&p->parcel);
  if (s->way == TO_HOST) memcpy(shared->tray, p->staged, bytes);
  ask_program(shared);
  if (s->way == TO_DEVICE) memcpy(p->staged, shared->tray, bytes);
}

static piece piece_at(const shipment *s, int64_t index) {
  const int64_t start = index % s->pieces_along * s->piece_length;
  const int64_t first_line = index / s->pieces_along * s->piece_lines;
  parcel p = s->whole;
  p.across = (range){first_line, smaller(first_line + s->piece_lines, s->host.count)};
  p.along = (range){start, smaller(start + s->piece_length, s->host.length)};
  // Both ends of the own part move one way from line to line.
  const range first = own_part(&p, p.across.begin), last = own_part(&p, p.across.end - 1);
  p.along = (range){smaller(first.begin, last.begin), larger(first.end, last.end)};
  // Whole lines take their padding along, so that the piece is one run of memory.
  if (p.along.end - p.along.begin == s->host.length) p.along.end = s->target.ld;
  return (piece){.parcel = p};
}

// Enqueues the piece's transfer. Small uploads share a tray, so that a small call waits only once.
static bool start_piece(const shipment *s, piece *p, lane *l, failure *why) {
  if (p->parcel.along.begin >= p->parcel.along.end) return true;
  anyblas_matrix part = s->target;
  part.rows = p->parcel.along.end - p->parcel.along.begin;
  part.cols = p->parcel.across.end - p->parcel.across.begin;
  part.offset = p->parcel.along.begin + p->parcel.across.begin * part.ld;
  const int64_t bytes = parts(parcel_bytes(&p->parcel), ALIGNMENT) * ALIGNMENT;
  if (l->trays[l->turn].filled + bytes > TRAY_BYTES) {
    l->turn = !l->turn;
    if (!wait_for_tray(&l->trays[l->turn], why)) return false;
    l->trays[l->turn].filled = 0;
  }
  p->tray = &l->trays[l->turn];
  p->staged = p->tray->memory + p->tray->filled;
  p->tray->filled += bytes;

  cl_event done = NULL;
  const anyblas_call call = {.queue = s->queue, .event = &done};
  if (s->way == TO_DEVICE) have_program_copy(s, p, l);
  if (!check_native(s->way == TO_DEVICE ? anyblas_write_matrix(p->staged, part.rows, part, &call)
                                        : anyblas_read_matrix(part, p->staged, part.rows, &call),
                    why))
    return false;
  if (p->tray->last_use) clReleaseEvent(p->tray->last_use);
  p->tray->last_use = done;
  return check_driver(clFlush(s->queue), "clFlush", why);
}

static bool finish_piece(const shipment *s, const piece *p, const lane *l, failure *why) {
  if (s->way == TO_DEVICE || !p->tray) return true;
  if (!wait_for_tray(p->tray, why)) return false;
  // Where NaN and infinity spread, and which exceptions they raise, is for the host's BLAS to say.
  if (!is_finite(s, p) && settle_standing(device.channel, REVOKED))
    return fail(why, "its result held NaN or infinity");
  have_program_copy(s, p, l);
  return true;
}

// Moves the pieces that this lane claims. Each is started before the one before it is finished.
static bool move_pieces(lane *l, int64_t lane_number, const void *job, failure *why) {
  (void)lane_number;
  const shipment *s = job;
  piece former = {0};
  for (int64_t index; (index = (*s->next_piece)++) < s->piece_count && !why->happened;) {
    piece p = piece_at(s, index);
    if (!start_piece(s, &p, l, why) || !finish_piece(s, &former, l, why)) return false;
    former = p;
  }
  return !why->happened && finish_piece(s, &former, l, why);
}

bool transfer(direction way, const arguments *a, int operand, cl_mem buffer, lane *l,
              failure *why) {
  shipment s = {way, a, operand, lines_of(a, operand), .whole = whole_operand(a, operand)};
  s.target = anyblas_col_major(ANYBLAS_BYTES((uint32_t)s.whole.element_bytes), buffer,
                               pitch_on_device(a, operand), s.host.count);
  s.piece_length = smaller(s.target.ld, PIECE_BYTES / s.whole.element_bytes);
  s.piece_lines = PIECE_BYTES / s.whole.element_bytes / s.piece_length;
  s.pieces_along = parts(s.host.length, s.piece_length);
  s.piece_count = s.pieces_along * parts(s.host.count, s.piece_lines);
  _Atomic int64_t next_piece = 0;
  s.next_piece = &next_piece;
  s.queue = (l ? l : &device.lanes[0])->queue;
  if (l) return move_pieces(l, 0, &s, why);
  // A thread costs about as much to start as a piece does to copy.
  return share_among_lanes(move_pieces, &s, smaller(parts(s.piece_count, 2), device.lane_count),
                           why);
}
