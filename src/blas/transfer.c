#include "blas/problem.h"

static void reverse(transfer_end *end, int64_t lines) {
  end->offset += (lines - 1) * end->pitch;
  end->pitch = -end->pitch;
}

// Each column of v is a line.
static problem lines_problem(void *host, int64_t host_stride, view v, bool to_device) {
  if (is_empty(&v)) return ab_nothing();
  const int64_t size = type_size(v.type);
  int64_t line_bytes = v.rows * size, lines = v.cols;
  transfer_end near = {.host = host,
                       .pitch = lines > 1 ? saturated_abs(host_stride) * size : line_bytes};
  transfer_end far = {NULL, v.buffer, v.home, v.offset * size,
                      lines > 1 ? v.col_stride * size : line_bytes};
  if (host_stride < 0 && lines > 1) reverse(&near, lines);
  if (far.pitch < 0) {
    reverse(&near, lines);
    reverse(&far, lines);
  }
  if (near.pitch == line_bytes && far.pitch == line_bytes) {
    line_bytes *= lines;
    lines = 1;
  }
  return (problem){PROBLEM_TRANSFER,
                   .transfer = {to_device ? near : far, to_device ? far : near, line_bytes, lines}};
}

problem ab_vector_transfer_problem(void *host, int64_t increment, view x, bool to_device) {
  return lines_problem(host, increment, ab_transposed(x), to_device);
}

problem ab_matrix_transfer_problem(void *host, int64_t ld, view a, bool to_device) {
  return lines_problem(host, ld, a, to_device);
}
