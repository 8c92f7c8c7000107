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

static double elements_of(const arguments *a, int operand) {
  const lines l = lines_of(a, operand);
  return (double)l.length * (double)l.count / (a->routine->operands[operand].triangle ? 2 : 1);
}

double bytes_moved(const arguments *a) {
  double bytes = 0;
  for (int i = 0; i < a->routine->operand_count; i++)
    bytes += (is_read(a, i) + is_written(a, i)) * elements_of(a, i) * (double)element_bytes(a, i);
  return bytes;
}

double flops_of(const arguments *a) {
  int output = a->routine->operand_count - 1;
  while (a->routine->operands[output].storage != FULL) output--;
  return a->routine->flops(a) * elements_of(a, output) * (is_complex_call(a) ? 4 : 1);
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
