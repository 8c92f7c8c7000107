// An operand is a set of lines. They travel in pieces, each packed into one of a lane's trays.
#include "netlib/transfer.h"

#include <string.h>

enum { PIECE_BYTES = TRAY_BYTES, ALIGNMENT = 128, PADDED_FROM = 2048 };

typedef struct range {
  int64_t begin, end;
} range;

typedef struct shipment {
  direction way;
  const arguments *call;
  int operand;
  lines host;
  int64_t element_bytes;
  anyblas_matrix target; // a line is a column
  cl_command_queue
      queue; // one for all pieces, since OpenCL lets one queue at a time write a buffer
  int64_t piece_length, piece_lines, pieces_along, piece_count;
  _Atomic int64_t *next_piece;
} shipment;

static int64_t smaller(int64_t x, int64_t y) { return x < y ? x : y; }
static int64_t larger(int64_t x, int64_t y) { return x > y ? x : y; }
static int64_t parts(int64_t whole, int64_t part) { return (whole + part - 1) / part; }

static int64_t element_bytes(const arguments *a, int operand) {
  return (int64_t)anyblas_type_size(element_type(a, operand));
}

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

// The elements of one line that belong to the operand. Both ends move one way from line to line.
static range own_part(const shipment *s, int64_t line) {
  const arguments *a = s->call;
  const operand_rule *rule = &a->routine->operands[s->operand];
  // Whether a line of the triangle runs up to the diagonal, or on from it.
  const bool leads = (a->options[OPTION_UPLO] == UPPER) != is_row_major(a);
  if (rule->storage == FULL && rule->triangle)
    return leads ? (range){0, line + 1} : (range){line, s->host.length};
  if (rule->storage != BANDED) return (range){0, s->host.length};

  const int64_t lead =
      rule->triangle ? leads * a->sizes[SIZE_K] : a->sizes[is_row_major(a) ? SIZE_KL : SIZE_KU];
  const int64_t extent = a->sizes[shape_of(a, s->operand)[is_row_major(a)]];
  return (range){larger(lead - line, 0), smaller(s->host.length, lead + extent - line)};
}

static range common_part(range x, range y) {
  return (range){larger(x.begin, y.begin), smaller(x.end, y.end)};
}

typedef struct piece {
  range along, across; // of a line, and of the lines
  tray *tray;          // null if the piece holds no element of the operand
  char *staged;
} piece;

static void copy_lines(const shipment *s, const piece *p) {
  const int64_t size = s->element_bytes, pitch = p->along.end - p->along.begin;
  char *const memory = s->call->operands[s->operand].memory;
  for (int64_t line = p->across.begin; line < p->across.end; line++) {
    const range own = common_part(own_part(s, line), p->along);
    if (own.begin >= own.end) continue;
    char *caller = memory + (line * s->host.pitch + own.begin) * size;
    char *staged =
        p->staged + ((line - p->across.begin) * pitch + own.begin - p->along.begin) * size;
    memcpy(s->way == TO_HOST ? caller : staged, s->way == TO_HOST ? staged : caller,
           (size_t)((own.end - own.begin) * size));
  }
}

static piece piece_at(const shipment *s, int64_t index) {
  const int64_t start = index % s->pieces_along * s->piece_length;
  const int64_t first_line = index / s->pieces_along * s->piece_lines;
  piece p = {.across = {first_line, smaller(first_line + s->piece_lines, s->host.count)}};
  const range first = own_part(s, p.across.begin), last = own_part(s, p.across.end - 1);
  p.along = common_part((range){smaller(first.begin, last.begin), larger(first.end, last.end)},
                        (range){start, start + s->piece_length});
  // Whole lines take their padding along, so that the piece is one run of memory.
  if (p.along.end - p.along.begin == s->host.length) p.along.end = s->target.ld;
  return p;
}

// Enqueues the piece's transfer. Small uploads share a tray, so that a small call waits only once.
static bool start_piece(const shipment *s, piece *p, lane *l, failure *why) {
  if (p->along.begin >= p->along.end) return true;
  anyblas_matrix part = s->target;
  part.rows = p->along.end - p->along.begin;
  part.cols = p->across.end - p->across.begin;
  part.offset = p->along.begin + p->across.begin * part.ld;
  const int64_t bytes = parts(part.rows * part.cols * s->element_bytes, ALIGNMENT) * ALIGNMENT;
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
  if (s->way == TO_DEVICE) copy_lines(s, p);
  if (!check_native(s->way == TO_DEVICE ? anyblas_write_matrix(p->staged, part.rows, part, &call)
                                        : anyblas_read_matrix(part, p->staged, part.rows, &call),
                    why))
    return false;
  if (p->tray->last_use) clReleaseEvent(p->tray->last_use);
  p->tray->last_use = done;
  return check_driver(clFlush(s->queue), "clFlush", why);
}

static bool finish_piece(const shipment *s, const piece *p, failure *why) {
  if (s->way == TO_DEVICE || !p->tray) return true;
  if (!wait_for_tray(p->tray, why)) return false;
  why->wrote_output = true;
  copy_lines(s, p);
  return true;
}

// Moves the pieces that this lane claims. Each is started before the one before it is finished.
static bool move_pieces(lane *l, int64_t lane_number, const void *job, failure *why) {
  (void)lane_number;
  const shipment *s = job;
  piece former = {0};
  for (int64_t index; (index = (*s->next_piece)++) < s->piece_count && !why->happened;) {
    piece p = piece_at(s, index);
    if (!start_piece(s, &p, l, why) || !finish_piece(s, &former, why)) return false;
    former = p;
  }
  return !why->happened && finish_piece(s, &former, why);
}

bool transfer(direction way, const arguments *a, int operand, cl_mem buffer, lane *l,
              failure *why) {
  shipment s = {way, a, operand, lines_of(a, operand), .element_bytes = element_bytes(a, operand)};
  s.target = anyblas_col_major(ANYBLAS_BYTES((uint32_t)s.element_bytes), buffer,
                               pitch_on_device(a, operand), s.host.count);
  s.piece_length = smaller(s.target.ld, PIECE_BYTES / s.element_bytes);
  s.piece_lines = PIECE_BYTES / s.element_bytes / s.piece_length;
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
