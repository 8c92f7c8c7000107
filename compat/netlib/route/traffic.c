#include "netlib/route/traffic.h"

int64_t element_bytes(const arguments *a, int operand) {
  const anyblas_type type = element_type(a, operand);
  return type == ANYBLAS_C64 ? 16 : type == ANYBLAS_F64 || type == ANYBLAS_C32 ? 8 : 4;
}

bool is_read(const arguments *a, int operand) {
  const routine *r = a->routine;
  if (r->operands[operand].access == INPUT) return !(r->traits & HAS_ALPHA && is_zero(a->alpha));
  return r->operands[operand].access == INOUT && !(r->traits & HAS_BETA && is_zero(a->beta));
}

bool is_written(const arguments *a, int operand) {
  return a->routine->operands[operand].access != INPUT;
}

double bytes_moved(const arguments *a) {
  double bytes = 0;
  for (int i = 0; i < a->routine->operand_count; i++) {
    const lines l = lines_of(a, i);
    bytes += (is_read(a, i) + is_written(a, i)) * (double)l.length * (double)l.count *
             (double)element_bytes(a, i) / (a->routine->operands[i].triangle ? 2 : 1);
  }
  return bytes;
}

// Routines with two operands have a triangle, and so half the work. So has gemmt.
double flops_of(const arguments *a) {
  const routine *r = a->routine;
  const size_name *output = shape_of(a, r->operand_count - 1);
  const int64_t depth = a->sizes[has_size(a, SIZE_K) ? SIZE_K : shape_of(a, 0)[0]];
  const bool is_half = r->operand_count == 2 ||
                       (r->option_positions[OPTION_TRANS_B] && r->option_positions[OPTION_UPLO]);
  return (double)a->sizes[output[0]] * (double)a->sizes[output[1]] * (double)depth *
         (is_half ? 1 : 2) * (is_complex_call(a) ? 4 : 1);
}

typedef struct extent {
  uint64_t start, length, count, pitch; // in bytes, but for the count
} extent;

static extent extent_of(const arguments *a, int operand) {
  const lines l = lines_of(a, operand);
  const uint64_t size = (uint64_t)element_bytes(a, operand);
  return (extent){(uintptr_t)a->operands[operand].memory, (uint64_t)l.length * size,
                  (uint64_t)l.count, (uint64_t)l.pitch * size};
}

static bool may_meet(extent x, extent y) {
  if (x.start > y.start) return may_meet(y, x);
  const uint64_t distance = y.start - x.start;
  if (distance >= (x.count - 1) * x.pitch + x.length) return false;
  if (x.count == 1 || (y.count > 1 && y.pitch != x.pitch)) return true;
  return distance % x.pitch < x.length || distance % x.pitch + y.length > x.pitch;
}

bool has_overlap(const arguments *a) {
  for (int i = 0; i < a->routine->operand_count; i++)
    for (int j = 0; j < i; j++)
      if ((is_written(a, i) || is_written(a, j)) && may_meet(extent_of(a, i), extent_of(a, j)))
        return true;
  return false;
}
