// Turns sums into elements of C, a packet of neighbouring rows at a time.

// In this form all but two comparisons are shared by a column's elements.
INLINE bool is_output(const job *j, index_t row, index_t col) {
  const index_t diagonal = col - j->c.shift;
  const index_t end = col < j->n ? min(j->m, diagonal + j->c.below + 1) : 0;
  return row >= diagonal - j->c.above & row < end;
}

// Whether each packet of the tile takes one access: it is aligned, and no edge cuts through it.
INLINE bool has_whole_packets(const job *j, int tile_m, int tile_n, int length) {
  const index_t d = j->row - j->col + j->c.shift;
  const uint lines = (uint)j->c.col_stride | (j->row + tile_m > j->m ? (uint)j->m : 0);
  return (((uint)(size_t)j->c.base | lines * SIZE_OF(OUTPUT_TYPE)) %
              (length * SIZE_OF(OUTPUT_TYPE)) ==
          0) &
         (d + min((index_t)tile_m, j->m - j->row) <= j->c.below) &
         (min((index_t)tile_n, j->n - j->col) - d <= j->c.above);
}

// No load of C can be moved ahead of a store, so each would be waited for in turn. Instead a
// subtile of sums gets all its loads, then all its stores. More at once would spill registers.
#define SUBTILE (SUBTILE_BYTES / SIZE_OF(NUMBER_TYPE))
#ifndef SUBTILE_BYTES
#define SUBTILE_BYTES 128
#endif
#define OVER_SUBTILES _Pragma("unroll 1")

// The macros below work on the job `j`, and a subtile `x` of `size` values. Value i lies down[i]
// rows and across[i] columns from the first, which is at `first_row` and `first_col`. Those two
// arrays are constants.
#define EACH(size, step)                                                                           \
  UNROLL                                                                                           \
  for (int i = 0; i < (size); i += (step))
#define ROW_OF_EACH (first_row + down[i])
#define COL_OF_EACH (first_col + across[i])
#define PLACE_OF_EACH                                                                              \
  (corner + (long)j.c.col_stride * (across[i] * SIZE_OF(OUTPUT_TYPE)) +                            \
   down[i] * SIZE_OF(OUTPUT_TYPE))

// Sums past an edge are never written, so any element of a vector serves them.
#define FUSED_ROW min(ROW_OF_EACH, j.m - 1)
#define FUSED_COL min(COL_OF_EACH, j.n - 1)

#define ADD_ROW_BIAS(size) EACH(size, 1) x[i] += fused_element(j.fused.row_bias, FUSED_ROW)

#define ADD_OLD_VALUES(size, length)                                                               \
  number old[size];                                                                                \
  if (is_whole) {                                                                                  \
    packet loaded[(size) / (length)];                                                              \
    EACH(size, length) {                                                                           \
      loaded[i / (length)] = zero_packet();                                                        \
      if (ROW_OF_EACH < j.m & COL_OF_EACH < j.n)                                                   \
        loaded[i / (length)] = load_packet(OUTPUT_TYPE, PLACE_OF_EACH, 0, length);                 \
    }                                                                                              \
    EACH(size, 1) old[i] = packet_element(OUTPUT_TYPE, loaded[i / (length)], i % (length));        \
  } else {                                                                                         \
    EACH(size, 1) {                                                                                \
      old[i] = from_real(0);                                                                       \
      if (is_output(&j, ROW_OF_EACH, COL_OF_EACH))                                                 \
        old[i] = load_number(OUTPUT_TYPE, PLACE_OF_EACH, 0);                                       \
    }                                                                                              \
    EACH(size, 1) old[i] = real_on_diagonal(j.c, ROW_OF_EACH, COL_OF_EACH, old[i]);                \
  }                                                                                                \
  EACH(size, 1) x[i] = add_scaled(x[i], j.beta, old[i])

// Each test is made once for the subtile, so that the loads behind it are waited for together.
#define FINISH_SUBTILE(size, length)                                                               \
  if (IS_LATE_ZERO(j.alpha)) {                                                                     \
    EACH(size, 1) x[i] = from_real(0);                                                             \
  } else if (HAS_SCALES(j.fused)) {                                                                \
    EACH(size, 1) x[i] = scaled_term(j.fused, FUSED_ROW, FUSED_COL, j.alpha, part[i]);             \
  } else {                                                                                         \
    EACH(size, 1) x[i] = scaled_sum(j.alpha, part[i]);                                             \
  }                                                                                                \
  if (!is_zero(j.beta)) {                                                                          \
    ADD_OLD_VALUES(size, length);                                                                  \
  }                                                                                                \
  if (FUSES && j.fused.row_bias.type) {                                                            \
    ADD_ROW_BIAS(size);                                                                            \
  }                                                                                                \
  if (FUSES && j.fused.col_bias.type) {                                                            \
    EACH(size, 1) x[i] += fused_element(j.fused.col_bias, FUSED_COL);                              \
  }                                                                                                \
  ACTIVATE_EACH(j.fused, real, x[i], EACH(size, 1))                                                \
  if (FUSES && j.fused.gate.type) {                                                                \
    EACH(size, 1) x[i] *= gate_element(j.fused, FUSED_ROW, FUSED_COL);                             \
  }

#define STORE_SUBTILE(size, length)                                                                \
  if (is_whole) {                                                                                  \
    EACH(size, length) {                                                                           \
      if (ROW_OF_EACH < j.m & COL_OF_EACH < j.n)                                                   \
        store_packet(OUTPUT_TYPE, PLACE_OF_EACH, 0, length, x + i);                                \
    }                                                                                              \
  } else {                                                                                         \
    EACH(size, 1) {                                                                                \
      if (is_output(&j, ROW_OF_EACH, COL_OF_EACH))                                                 \
        store_number(OUTPUT_TYPE, PLACE_OF_EACH, 0,                                                \
                     real_on_diagonal(j.c, ROW_OF_EACH, COL_OF_EACH, x[i]));                       \
    }                                                                                              \
  }

// An atom may define this to stop its compiler from running every case below, as selections.
#define KEEP_BRANCH

// Registers cannot be indexed, so each subtile has a case of its own. There are 16 at most,
// unless a mainloop defines a longer TAKE_NEXT_SUBTILE.
#define TAKE_SUBTILE(sums, count, nth)                                                             \
  if (((nth) + 1) * SUBTILE < (count) && first == ((nth) + 1) * SUBTILE) {                         \
    KEEP_BRANCH;                                                                                   \
    EACH(SUBTILE, 1) part[i] = (sums)[(((nth) + 1) * SUBTILE + i) % (count)];                      \
  }
#define TAKE_FOUR_SUBTILES(sums, count, nth)                                                       \
  TAKE_SUBTILE(sums, count, nth)                                                                   \
  TAKE_SUBTILE(sums, count, nth + 1)                                                               \
  TAKE_SUBTILE(sums, count, nth + 2) TAKE_SUBTILE(sums, count, nth + 3)
#define TAKE_SIXTEEN_SUBTILES(sums, count, nth)                                                    \
  TAKE_FOUR_SUBTILES(sums, count, nth)                                                             \
  TAKE_FOUR_SUBTILES(sums, count, nth + 4)                                                         \
  TAKE_FOUR_SUBTILES(sums, count, nth + 8) TAKE_FOUR_SUBTILES(sums, count, nth + 12)
#define TAKE_NEXT_SUBTILE(sums, count) TAKE_SIXTEEN_SUBTILES(sums, count, 0)

// Finishes the `count` sums after the first `skipped`, in packets of `length`, and runs `store` on
// each subtile of them. `row_of` and `col_of` are expressions in `e`, a sum's index, to whose value
// each bit of e adds its own part. The loop is not unrolled, which saves more than half the time of
// compiling a large tile.
#define FINISH_SUMS(sums, skipped, count, length, row_of, col_of, store)                           \
  if (!j.idle) {                                                                                   \
    const bool is_whole = (length) > 1 && has_whole_packets(&j, TILE_M, TILE_N, length);           \
    sum_t part[MIN(count, SUBTILE)];                                                               \
    int down[MIN(count, SUBTILE)], across[MIN(count, SUBTILE)];                                    \
    EACH(MIN(count, SUBTILE), 1) {                                                                 \
      part[i] = (sums)[(skipped) + i];                                                             \
      int e = 0;                                                                                   \
      const index_t top_row = (row_of), left_col = (col_of);                                       \
      e = i;                                                                                       \
      down[i] = (int)((row_of)-top_row), across[i] = (int)((col_of)-left_col);                     \
    }                                                                                              \
    OVER_SUBTILES for (int first = 0; first < (count);) {                                          \
      const int e = (skipped) + first;                                                             \
      const index_t first_row = (row_of), first_col = (col_of);                                    \
      global uchar *corner =                                                                       \
          j.c.base + (first_row + (long)first_col * j.c.col_stride) * SIZE_OF(OUTPUT_TYPE);        \
      number x[MIN(count, SUBTILE)];                                                               \
      FINISH_SUBTILE(MIN(count, SUBTILE), length);                                                 \
      store;                                                                                       \
      first += SUBTILE;                                                                            \
      TAKE_NEXT_SUBTILE((sums) + (skipped), count)                                                 \
    }                                                                                              \
  }

#define WRITE_SUMS(job, sums, count, length, row_of, col_of)                                       \
  FINISH_SUMS(sums, 0, count, length, row_of, col_of, STORE_SUBTILE(MIN(count, SUBTILE), length))

// For code that is in no hurry.
INLINE void write_sum(const job *j, index_t row, index_t col, sum_t sum) {
  if (is_output(j, row, col)) write_element(j->c, j->fused, j->alpha, j->beta, row, col, sum);
}
