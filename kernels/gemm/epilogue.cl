// Turns sums into elements of C, a packet of neighbouring rows at a time.
//
// With OUTPUT_ALIGNED, C is a whole matrix whose packets are aligned and never cross its edge.

INLINE bool is_output(const job *j, index_t row, index_t col) {
  if (OUTPUT_ALIGNED) return row < j->m && col < j->n;
  // In this form all but two comparisons are shared by a column's elements.
  const index_t diagonal = col - j->c.shift;
  const index_t end = col < j->n ? min(j->m, diagonal + j->c.below + 1) : 0;
  return row >= diagonal - j->c.above & row < end;
}

INLINE void add_old_packet(const job *j, index_t row, index_t col, int count, number *x) {
  const index_t at = row + col * j->c.col_stride;
  packet old = zero_packet();
  if (OUTPUT_ALIGNED && is_output(j, row, col))
    old = load_packet(OUTPUT_TYPE, j->c.base, at, count);
  UNROLL
  for (int i = 0; i < LONGEST_PACKET; i++) {
    if (i >= count) continue;
    number was = packet_element(OUTPUT_TYPE, old, i);
    if (!OUTPUT_ALIGNED && is_output(j, row + i, col))
      was = real_on_diagonal(j->c, row + i, col, load_number(OUTPUT_TYPE, j->c.base, at + i));
    x[i] = add_scaled(x[i], j->beta, was);
  }
}

// Whether one store can write the packet. That holds for most packets of a triangle, and saves
// memory transactions. Loads gain nothing by it, since each would then wait behind its own branch.
INLINE bool is_whole_packet(const job *j, index_t row, index_t col, int count) {
  if (OUTPUT_ALIGNED) return is_output(j, row, col);
  if (IS_COMPLEX) return false;
  const uint starts = (uint)(size_t)j->c.base / SIZE_OF(OUTPUT_TYPE) | (uint)j->c.col_stride;
  return count > 1 && starts % count == 0 &&
         is_output(j, row, col) & is_output(j, row + count - 1, col);
}

INLINE void write_packet(const job *j, index_t row, index_t col, int count, const number *x) {
  const index_t at = row + col * j->c.col_stride;
  const bool whole = is_whole_packet(j, row, col, count);
  if (whole) store_packet(OUTPUT_TYPE, j->c.base, at, count, x);
  UNROLL
  for (int i = 0; i < LONGEST_PACKET; i++)
    if (!OUTPUT_ALIGNED && !whole && i < count && is_output(j, row + i, col))
      store_number(OUTPUT_TYPE, j->c.base, at + i, real_on_diagonal(j->c, row + i, col, x[i]));
}

// No load of C can be moved ahead of a store, so each would be waited for in turn. Instead a
// subtile of sums gets all its loads, then all its stores. More at once would spill registers.
#define SUBTILE (128 / SIZE_OF(NUMBER_TYPE))
#define EACH_OF_SUBTILE(count, step)                                                               \
  UNROLL                                                                                           \
  for (int i = 0, e = first; i < MIN(count, SUBTILE); i += (step), e += (step))

// Sums past an edge are never written, so any element of a vector serves them.
INLINE void start_packet(const job *j, index_t row, index_t col, int count, const sum_t *sums,
                         number *x) {
  UNROLL
  for (int i = 0; i < LONGEST_PACKET; i++)
    if (i < count)
      x[i] = product_term(j->fused, min(row + i, j->m - 1), min(col, j->n - 1), j->alpha, sums[i]);
}

INLINE void finish_packet(const job *j, index_t row, index_t col, int count, number *x) {
  UNROLL
  for (int i = 0; i < LONGEST_PACKET; i++)
    if (i < count)
      x[i] = with_bias_and_activation(j->fused, min(row + i, j->m - 1), min(col, j->n - 1), x[i]);
}

// Makes `x` the values of C for the subtile from `first` on, of `count` sums in packets of
// `packet_length`. `row_of` and `col_of` are expressions in `e`, the index of a packet's first sum.
#define FINISH_SUBTILE(j, sums, count, packet_length, row_of, col_of, x)                           \
  EACH_OF_SUBTILE(count, packet_length)                                                            \
  start_packet(j, row_of, col_of, packet_length, sums + e, x + i);                                 \
  if (!is_zero((j)->beta)) {                                                                       \
    EACH_OF_SUBTILE(count, packet_length) add_old_packet(j, row_of, col_of, packet_length, x + i); \
  }                                                                                                \
  EACH_OF_SUBTILE(count, packet_length) finish_packet(j, row_of, col_of, packet_length, x + i)

#define WRITE_SUBTILE(number_of, j, sums, count, packet_length, row_of, col_of)                    \
  if ((number_of)*SUBTILE < (count)) {                                                             \
    const int first = (number_of)*SUBTILE;                                                         \
    number values[MIN(count, SUBTILE)];                                                            \
    FINISH_SUBTILE(j, sums, count, packet_length, row_of, col_of, values);                         \
    EACH_OF_SUBTILE(count, packet_length)                                                          \
    write_packet(j, row_of, col_of, packet_length, values + i);                                    \
  }
#define WRITE_FOUR_SUBTILES(from, j, sums, count, packet_length, row_of, col_of)                   \
  WRITE_SUBTILE(from + 0, j, sums, count, packet_length, row_of, col_of);                          \
  WRITE_SUBTILE(from + 1, j, sums, count, packet_length, row_of, col_of);                          \
  WRITE_SUBTILE(from + 2, j, sums, count, packet_length, row_of, col_of);                          \
  WRITE_SUBTILE(from + 3, j, sums, count, packet_length, row_of, col_of)

// A loop over subtiles would be more than compilers agree to unroll, and all sums would then leave
// their registers. No work-item has more than 16 subtiles.
#define WRITE_SUMS(j, sums, count, packet_length, row_of, col_of)                                  \
  if (!(j)->idle) {                                                                                \
    WRITE_FOUR_SUBTILES(0, j, sums, count, packet_length, row_of, col_of);                         \
    WRITE_FOUR_SUBTILES(4, j, sums, count, packet_length, row_of, col_of);                         \
    WRITE_FOUR_SUBTILES(8, j, sums, count, packet_length, row_of, col_of);                         \
    WRITE_FOUR_SUBTILES(12, j, sums, count, packet_length, row_of, col_of);                        \
  }
