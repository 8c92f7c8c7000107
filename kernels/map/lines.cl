// The CPU's walk, and the last resort: one work-item goes down each column of its patch in turn.
// Single elements are updated strictly in order, which an increment of zero relies on.

INLINE void walk(const job *j, index_t top, index_t left, index_t height, index_t width, int wide) {
  const view y = j->operands[0];
  for (index_t col = left; col < min(left + width, j->cols); col++) {
    const index_t end = min(min(top + height, j->rows), col - y.shift + y.below + 1);
    index_t row = max(top, col - y.shift - y.above);
    if (wide && row + LANE_NUMBERS <= end) {
      const bool hermitian = IS_COMPLEX && y.diagonal == DIAGONAL_REAL;
      const index_t wide_end = end - hermitian;
      if (hermitian) update_one(j, row++, col);
      for (; row + DEPTH * LANE_NUMBERS <= wide_end; row += DEPTH * LANE_NUMBERS)
        update(j, (path){row, col, LANE_NUMBERS, 0, DEPTH, true, false}, 0);
      for (; row + LANE_NUMBERS <= wide_end; row += LANE_NUMBERS)
        update(j, (path){row, col, 0, 0, 1, true, false}, 0);
    }
    for (; row < end; row++) update_one(j, row, col);
  }
}
