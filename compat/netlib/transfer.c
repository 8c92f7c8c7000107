// An operand is a set of lines. They travel in pieces, each packed into a lane's staging memory.
#include "netlib/transfer.h"

#include <string.h>

enum { PIECE_BYTES = STAGING_BYTES / 2, ALIGNMENT = 128, PADDED_FROM = 2048 };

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
  int64_t piece_length, piece_lines, pieces_along;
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

static void copy_lines(const shipment *s, range along, range across, char *staging, int64_t pitch) {
  const int64_t size = s->element_bytes;
  char *const memory = s->call->operands[s->operand].memory;
  for (int64_t line = across.begin; line < across.end; line++) {
    const range own = common_part(own_part(s, line), along);
    if (own.begin >= own.end) continue;
    char *caller = memory + (line * s->host.pitch + own.begin) * size;
    char *staged = staging + ((line - across.begin) * pitch + own.begin - along.begin) * size;
    memcpy(s->way == TO_HOST ? caller : staged, s->way == TO_HOST ? staged : caller,
           (size_t)((own.end - own.begin) * size));
  }
}

static bool move_piece(lane *l, int64_t piece, const void *job, failure *why) {
  const shipment *s = job;
  const int64_t start = piece % s->pieces_along * s->piece_length;
  const int64_t first_line = piece / s->pieces_along * s->piece_lines;
  const range across = {first_line, smaller(first_line + s->piece_lines, s->host.count)};
  const range first = own_part(s, across.begin), last = own_part(s, across.end - 1);
  range along = common_part((range){smaller(first.begin, last.begin), larger(first.end, last.end)},
                            (range){start, start + s->piece_length});
  if (along.begin >= along.end) return true;
  // Whole lines take their padding along, so that the piece is one run of memory.
  if (along.end - along.begin == s->host.length) along.end = s->target.ld;

  anyblas_matrix part = s->target;
  part.rows = along.end - along.begin;
  part.cols = across.end - across.begin;
  part.offset = along.begin + across.begin * part.ld;
  const int64_t bytes = parts(part.rows * part.cols * s->element_bytes, ALIGNMENT) * ALIGNMENT;
  if (l->staged + bytes > STAGING_BYTES && !drain(l, why)) return false;
  char *staging = l->staging + l->staged;
  l->staged += bytes;

  const anyblas_call call = {.queue = l->queue};
  if (s->way == TO_DEVICE) {
    copy_lines(s, along, across, staging, part.rows);
    return check_native(anyblas_write_matrix(staging, part.rows, part, &call), why) &&
           check_driver(clFlush(l->queue), "clFlush", why);
  }
  if (!check_native(anyblas_read_matrix(part, staging, part.rows, &call), why) || !drain(l, why))
    return false;
  why->wrote_output = true;
  copy_lines(s, along, across, staging, part.rows);
  return true;
}

bool transfer(direction way, const arguments *a, int operand, cl_mem buffer, lane *l,
              failure *why) {
  shipment s = {way, a, operand, lines_of(a, operand), .element_bytes = element_bytes(a, operand)};
  s.target = anyblas_col_major(ANYBLAS_BYTES((uint32_t)s.element_bytes), buffer,
                               pitch_on_device(a, operand), s.host.count);
  s.piece_length = smaller(s.target.ld, PIECE_BYTES / s.element_bytes);
  s.piece_lines = PIECE_BYTES / s.element_bytes / s.piece_length;
  s.pieces_along = parts(s.host.length, s.piece_length);
  const int64_t pieces = s.pieces_along * parts(s.host.count, s.piece_lines);
  if (!l) return share_among_lanes(move_piece, &s, pieces, why);
  for (int64_t piece = 0; piece < pieces; piece++)
    if (!move_piece(l, piece, &s, why)) return false;
  return true;
}
