// Turns sums into elements of C, a run of neighbouring rows at a time.
//
// With OUTPUT_ALIGNED, C is a whole matrix whose runs are aligned and never cross its edge.

INLINE bool is_output(const job *j, index_t row, index_t col) {
  if (OUTPUT_ALIGNED) return row < j->m && col < j->n;
  // In this form all but two comparisons are shared by a column's elements.
  const index_t diagonal = col - j->c.shift;
  const index_t end = col < j->n ? min(j->m, diagonal + j->c.below + 1) : 0;
  return row >= diagonal - j->c.above & row < end;
}

INLINE void add_old_run(const job *j, index_t row, index_t col, int count, number *x) {
  const index_t at = row + col * j->c.col_stride;
  run old = zero_run();
  if (OUTPUT_ALIGNED && is_output(j, row, col)) old = load_run(OUTPUT_TYPE, j->c.base, at, count);
  UNROLL
  for (int i = 0; i < LONGEST_RUN; i++) {
    if (i >= count) continue;
    number was = run_element(OUTPUT_TYPE, old, i);
    if (!OUTPUT_ALIGNED && is_output(j, row + i, col))
      was = real_on_diagonal(j->c, row + i, col, load_number(OUTPUT_TYPE, j->c.base, at + i));
    x[i] += scaled(j->beta, was);
  }
}

INLINE void write_run(const job *j, index_t row, index_t col, int count, const number *x) {
  const index_t at = row + col * j->c.col_stride;
  if (OUTPUT_ALIGNED && is_output(j, row, col)) store_run(OUTPUT_TYPE, j->c.base, at, count, x);
  UNROLL
  for (int i = 0; i < LONGEST_RUN; i++)
    if (!OUTPUT_ALIGNED && i < count && is_output(j, row + i, col))
      store_number(OUTPUT_TYPE, j->c.base, at + i, real_on_diagonal(j->c, row + i, col, x[i]));
}

// No load of C can be moved ahead of a store, so each would be waited for in turn. Instead a
// handful of sums gets all its loads, then all its stores. More at once would spill registers.
#define HANDFUL (128 / SIZE_OF(NUMBER_TYPE))
#define EACH_OF_HANDFUL(count, step)                                                               \
  UNROLL                                                                                           \
  for (int i = 0, e = first; i < MIN(count, HANDFUL); i += (step), e += (step))

// Applies alpha and beta to the handful from `first` on, of `count` sums in runs of `run_length`.
// `row_of` and `col_of` are expressions in `e`, the index of a run's first sum.
#define SCALE_HANDFUL(j, sums, count, run_length, row_of, col_of)                                  \
  EACH_OF_HANDFUL(count, 1) sums[e] = scaled((j)->alpha, sums[e]);                                 \
  if (!is_zero((j)->beta)) {                                                                       \
    EACH_OF_HANDFUL(count, run_length) add_old_run(j, row_of, col_of, run_length, sums + e);       \
  }

#define WRITE_SUMS(j, sums, count, run_length, row_of, col_of)                                     \
  if (!(j)->idle) {                                                                                \
    UNROLL                                                                                         \
    for (int first = 0; first < (count); first += HANDFUL) {                                       \
      SCALE_HANDFUL(j, sums, count, run_length, row_of, col_of);                                   \
      EACH_OF_HANDFUL(count, run_length) write_run(j, row_of, col_of, run_length, sums + e);       \
    }                                                                                              \
  }
