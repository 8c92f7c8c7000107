#include "check/self_test.h"
#include "support/memory_space.h"

#include <string.h>

enum { ROWS = 19, COLS = 7, LD = ROWS + 2, COUNT = ROWS * COLS, FILLER = 0xF111 };

/* A matrix goes up, is transposed, partly filled, and comes back; then it does so as a vector, in
 * reverse. The elements are 16-bit counts. */
static anyblas_status make_moves(const anyblas_call *call, cl_mem first, cl_mem second,
                                 const uint16_t *sent, uint16_t *matrix, uint16_t *vector) {
  static const uint16_t filler = FILLER;
  const anyblas_type type = ANYBLAS_BYTES(sizeof filler);
  anyblas_matrix a = anyblas_placed(anyblas_col_major(type, first, ROWS, COLS), 1, LD);
  anyblas_matrix b = anyblas_row_major(type, second, ROWS, COLS);
  anyblas_vector x = anyblas_strided(type, first, COUNT, 1, -1);
  anyblas_status status = anyblas_write_matrix(sent, ROWS, a, call);
  if (!status) status = anyblas_copy_matrix(a, b, call);
  if (!status)
    status = anyblas_fill_matrix(&filler, anyblas_row_major(type, second, 2, COLS), call);
  if (!status) status = anyblas_read_matrix(b, matrix, COLS, call);
  if (!status) status = anyblas_write_vector(sent, 1, x, call);
  if (!status) status = anyblas_fill_vector(&filler, anyblas_strided(type, first, 3, 1, 1), call);
  if (!status)
    status = anyblas_read_vector(anyblas_strided(type, first, COUNT, 1, 1), vector, 1, call);
  return status;
}

bool moves_data_rightly(const struct device *device, uint32_t flags, struct text *why) {
  uint16_t sent[COUNT], matrix[COUNT] = {0}, vector[COUNT] = {0};
  for (int i = 0; i < COUNT; i++) sent[i] = (uint16_t)(i + 1);
  cl_mem first = opencl_memory.allocate(device, sizeof *sent * (1 + LD * COLS));
  cl_mem second = opencl_memory.allocate(device, sizeof sent);
  anyblas_status status = make_moves(&(anyblas_call){.queue = device->queue, .flags = flags}, first,
                                     second, sent, matrix, vector);
  opencl_memory.finish(device);
  opencl_memory.release(first);
  opencl_memory.release(second);
  if (status) return REFUSE(why, "%s", anyblas_last_error()->message);

  for (int i = 0; i < COUNT; i++) {
    int row = i / COLS, col = i % COLS;
    if (matrix[i] != (row < 2 ? FILLER : sent[col * ROWS + row]))
      return REFUSE(why, "element (%d, %d) of a matrix came back wrong", row, col);
    if (vector[i] != (i < 3 ? FILLER : sent[COUNT - 1 - i]))
      return REFUSE(why, "element %d of a vector came back wrong", i);
  }
  return true;
}
