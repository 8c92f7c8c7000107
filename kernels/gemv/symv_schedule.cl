// A symmetric product that reads each stored element once. The triangle, whose columns are
// contiguous, is cut into square tiles. A tile gives sums for its rows, and by its mirror image for
// its columns. They go to slices, such that every element of every slice is written once.

typedef struct {
  range rows, cols;
  index_t rows_slice, cols_slice;
} tile;

// Tiles are counted from the far corner, so the half-empty ones on the diagonal come last.
INLINE tile find_tile(index_t index, view a, symv_params params) {
  const index_t n = (index_t)params.order, side = (index_t)params.side;
  const index_t count = (index_t)params.tiles_a_side;
  index_t length = 1; // of this tile's diagonal
  for (; index >= length; length++) index -= length;
  const index_t late = index + count - length;
  const range early_part = {index * side, min(n, index * side + side)};
  const range late_part = {late * side, min(n, late * side + side)};
  return a.above == 0 ? (tile){late_part, early_part, index, late + 1}
                      : (tile){early_part, late_part, late + 1, index};
}

#define WRITE_SLICE(slice, row, sum)                                                               \
  store_number(NUMBER_TYPE, OPEN_POINTER(slices, NUMBER_TYPE, slice), row, sum)
#define WRITE_ROW_SUM(t, a, x, row, sum)                                                           \
  WRITE_SLICE((t).rows_slice, row,                                                                 \
              is_within((t).cols, row) ? (sum) + diagonal_term(a, x, row, (t).cols.end) : (sum))
#define WRITE_COL_SUM(t, col, sum) WRITE_SLICE((t).cols_slice, col, sum)
