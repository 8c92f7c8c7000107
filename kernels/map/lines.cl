// The CPU's walk, and the last resort: one work-item goes down each column of its patch in turn.
// Single elements are updated strictly in order, which an increment of zero relies on.

#ifdef HOLDS_OUTPUTS
// An output whose increment is zero is not read back, since it has been rounded on its way out.
INLINE void update_rest(const job *j, index_t top, index_t end, index_t col) {
  lanes values[OPERANDS] = {0};
  for (index_t row = top; row < end; row++) {
    UNROLL
    for (int o = 0; o < OPERANDS; o++)
      if (!j->unread[o] && (row == top || o >= OUTPUTS || j->operands[o].row_stride))
        values[o] = read_place(j, o, row, col, false);
    apply(j, values);
    UNROLL
    for (int o = 0; o < OUTPUTS; o++) write_place(j->operands[o], row, col, false, values[o]);
  }
}
#else
INLINE void update_rest(const job *j, index_t top, index_t end, index_t col) {
  for (index_t row = top; row < end; row++) update_one(j, row, col);
}
#endif

INLINE void walk(const job *j, index_t top, index_t left, map_params params) {
  const index_t height = (index_t)params.patch_rows, width = (index_t)params.patch_cols;
  const view y = j->operands[0];
  for (index_t col = left; col < min(left + width, j->cols); col++) {
    const index_t end = min(min(top + height, j->rows), col - y.shift + y.below + 1);
    index_t row = max(top, col - y.shift - y.above);
    if (params.is_contiguous && row + LANE_NUMBERS <= end) {
      const bool hermitian = IS_COMPLEX && y.diagonal == DIAGONAL_REAL;
      const index_t wide_end = end - hermitian;
      if (hermitian) update_one(j, row++, col);
      for (; row + DEPTH * LANE_NUMBERS <= wide_end; row += DEPTH * LANE_NUMBERS)
        update(j, (path){row, col, LANE_NUMBERS, 0, DEPTH, true, false}, 0);
      for (; row + LANE_NUMBERS <= wide_end; row += LANE_NUMBERS)
        update(j, (path){row, col, 0, 0, 1, true, false}, 0);
    }
    update_rest(j, row, end, col);
  }
}
