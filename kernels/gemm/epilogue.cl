// Turns sums into elements of C, a run of neighbouring rows at a time.
//
// A mainloop scales all its runs, adds C to all, and only then writes them: no load of C could be
// moved ahead of a store, and each would be waited for in turn.
//
// With OUTPUT_ALIGNED, C is a whole matrix whose runs are aligned and never cross its edge.

INLINE bool is_output(const job *j, index_t row, index_t col) {
  return row < j->m && col < j->n && (OUTPUT_ALIGNED || is_stored(j->c, row, col));
}

INLINE void add_old_run(const job *j, index_t row, index_t col, int count, number *x) {
  const index_t at = row + col * j->c.col_stride;
  run old = {(uint4)0};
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

// Finishes `count` sums, in runs of `run_length`. `row_of` and `col_of` are expressions in `e`,
// the index of a run's first sum.
#define WRITE_SUMS(j, sums, count, run_length, row_of, col_of)                                     \
  do {                                                                                             \
    if ((j)->idle) break;                                                                          \
    UNROLL                                                                                         \
    for (int e = 0; e < (count); e++) (sums)[e] = scaled((j)->alpha, (sums)[e]);                   \
    if (!is_zero((j)->beta)) {                                                                     \
      UNROLL                                                                                       \
      for (int e = 0; e < (count); e += (run_length))                                              \
        add_old_run(j, row_of, col_of, run_length, (sums) + e);                                    \
    }                                                                                              \
    UNROLL                                                                                         \
    for (int e = 0; e < (count); e += (run_length))                                                \
      write_run(j, row_of, col_of, run_length, (sums) + e);                                        \
  } while (0)
