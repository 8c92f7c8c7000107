// The GPU's walk for an input that lies across the output, or has structure. A square tile passes
// through local memory, so that both sides are read and written along their own lines.

#define LINES (GROUP_SIZE / TILE)

INLINE void walk(const job *j, index_t top, index_t left, local number *tile) {
  const int along = LOCAL_INDEX % TILE, line = LOCAL_INDEX / TILE;
  view x;
  const int kind = resolve_square(j, top, left, TILE, &x);
  const bool by_rows = x.packing ? x.packed_by_rows : abs(x.col_stride) < abs(x.row_stride);
  const int down = by_rows ? line : along, across = by_rows ? along : line;
  const int row_step = by_rows ? LINES : 0, col_step = by_rows ? 0 : LINES;

  number taken[DEPTH];
  UNROLL
  for (int d = 0; d < DEPTH; d++) taken[d] = from_real(0);
  if (kind == SQUARE_PLAIN && !j->unread[1]) {
    UNROLL
    for (int d = 0; d < DEPTH; d++)
      taken[d] = plain_element(x, top + down + d * row_step, left + across + d * col_step);
  } else if (kind == SQUARE_MIXED && !j->unread[1]) {
    UNROLL
    for (int d = 0; d < DEPTH; d++) {
      const index_t row = top + down + d * row_step, col = left + across + d * col_step;
      if (row < j->rows && col < j->cols) taken[d] = first_lane(read_place(j, 1, row, col, false));
    }
  }
  UNROLL
  for (int d = 0; d < DEPTH; d++)
    tile[down + d * row_step + (across + d * col_step) * (TILE + 1)] = taken[d];
  barrier(CLK_LOCAL_MEM_FENCE);

  lanes turned[DEPTH];
  UNROLL
  for (int d = 0; d < DEPTH; d++)
    turned[d] = in_all_lanes(tile[along + (line + d * LINES) * (TILE + 1)]);
  const path whole = {top + along, left + line, 0, LINES, DEPTH, false, false};
  if (is_clear(j, whole))
    update(j, whole, turned);
  else
    update(j, (path){top + along, left + line, 0, LINES, DEPTH, false, true}, turned);
}
