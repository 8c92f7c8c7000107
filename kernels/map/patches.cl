// The GPU's walk. Neighbouring work-items take neighbouring places down a column, and each goes on
// to DEPTH of them: further down, or else across, where a rank update's vector stays in the cache.

#define PLACE_ROWS (VECTORS ? LANE_NUMBERS : 1)

INLINE void walk(const job *j, index_t top, index_t left, map_params params) {
  const int log2_down = params.log2_items_down;
  const bool across = params.steps_across;
  const index_t row = top + (LOCAL_INDEX & (1 << log2_down) - 1) * PLACE_ROWS;
  const index_t col = left + (LOCAL_INDEX >> log2_down);
  const index_t row_step = across ? 0 : PLACE_ROWS << log2_down;
  const index_t col_step = across ? GROUP_SIZE >> log2_down : 0;
  const path whole = {row, col, row_step, col_step, DEPTH, VECTORS, false};
  if (is_clear(j, whole)) {
    update(j, whole, 0);
    return;
  }
  // Half of a triangle's work-items end here, and the checks below cost more than an update.
  const view y = j->operands[0];
  const index_t last_row = row + (DEPTH - 1) * row_step + PLACE_ROWS - 1;
  const index_t last_col = col + (DEPTH - 1) * col_step;
  if (row >= j->rows || col >= j->cols || row - last_col + y.shift > y.below ||
      col - last_row - y.shift > y.above)
    return;
  update(j, (path){row, col, row_step, col_step, DEPTH, VECTORS, true}, 0);

  // An edge may cut through a vector.
  for (int d = 0; PLACE_ROWS > 1 && d < DEPTH; d++) {
    const index_t first = row + d * row_step, at = col + d * col_step;
    if (is_place(j, first, at, true)) continue;
    for (int i = 0; i < PLACE_ROWS; i += DEPTH)
      update(j, (path){first + i, at, 1, 0, MIN(DEPTH, PLACE_ROWS), false, true}, 0);
  }
}
