// For kernels in which one group works on a panel where it lies. In a round, each work-item takes
// CHUNK rows, a group apart: on a CPU these are neighbours, and make vectors.

#define ROUND (CHUNK * GROUP_SIZE)

// Runs `statement` for each round of rows from `begin` to `end`. In it, `top` is the work-item's
// first row, and `count` how many it has; for all but the last round that is a constant.
#define EACH_ROUND(begin, end, statement)                                                          \
  do {                                                                                             \
    index_t top = (begin) + LOCAL_INDEX;                                                           \
    for (; top + ROUND - GROUP_SIZE < (end); top += ROUND) {                                       \
      const int count = CHUNK;                                                                     \
      statement;                                                                                   \
    }                                                                                              \
    if (top < (end)) {                                                                             \
      const int count = (int)((end)-top - 1) / GROUP_SIZE + 1;                                     \
      statement;                                                                                   \
    }                                                                                              \
  } while (0)

#define EACH_OF_CHUNK(i)                                                                           \
  UNROLL                                                                                           \
  for (int i = 0; i < CHUNK; i++)

INLINE global const number *chunk_start(view a, index_t top, index_t col) {
  return (global const number *)a.base + plain_address(a, top, col);
}

INLINE void load_chunk(view a, index_t top, int count, index_t col, number *x) {
  global const number *from = chunk_start(a, top, col);
  EACH_OF_CHUNK(i)
  x[i] = i < count ? load_number(NUMBER_TYPE, from, i * GROUP_SIZE * a.row_stride) : from_real(0);
}

INLINE void store_chunk(view a, index_t top, int count, index_t col, const number *x) {
  global number *to = (global number *)chunk_start(a, top, col);
  EACH_OF_CHUNK(i)
  if (i < count) store_number(NUMBER_TYPE, to, i * GROUP_SIZE * a.row_stride, x[i]);
}

// Takes the columns before `col` off that column, each times its element of `factors`.
INLINE void subtract_columns(view a, index_t top, int count, int col, view factors, number *x) {
  load_chunk(a, top, count, col, x);
  for (int p = 0; p < col; p++) {
    number y[CHUNK];
    load_chunk(a, top, count, p, y);
    const number factor = -plain_element(factors, p, col);
    EACH_OF_CHUNK(i) x[i] = fused_multiply_add(y[i], factor, x[i]);
  }
  store_chunk(a, top, count, col, x);
}

INLINE void divide_chunk(view a, index_t top, int count, int col, number by) {
  number x[CHUNK];
  load_chunk(a, top, count, col, x);
  EACH_OF_CHUNK(i) x[i] = divide_closely(x[i], by);
  store_chunk(a, top, count, col, x);
}
