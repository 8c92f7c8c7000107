// GEMM multiplies whole tiles, and so the zeros beside a triangle's diagonal too. An Inf or NaN in
// B then makes NaN of results above it, which it has no part in. This kernel follows such a
// product, and sums those results again from the copy of B, over the triangle alone.
//
// The last row takes in all of its column and no such zeros. So where that is finite there is
// nothing to do, and it needs no repair itself.

KERNEL(trmm_repair, triangle_params) {
  MASK_TRAPS;
  const system s = OPEN_SYSTEM();
  const int last_row = s.order - 1;
  uint suspects = 0;
  UNROLL
  for (int c = 0; c < COLUMNS; c++) {
    const number last = load_b(&s, last_row, min(s.first_col + c, s.end_col - 1));
    suspects |= (uint)(!isfinite(part_of(last, 0)) || !isfinite(part_of(last, 1))) << c;
  }

  const view source = OPEN_VIEW(source, B_TYPE, 0);
  const int top = (int)(s.item * params.block_rows),
            end = min(top + (int)params.block_rows, last_row);
  for (index_t col = s.first_col; suspects && col < s.end_col; col++, suspects >>= 1)
    for (int row = top + LOCAL_INDEX; suspects & 1 && row < end; row += GROUP_SIZE) {
      const number found = load_b(&s, row, col);
      if (isnan(part_of(found, 0)) || isnan(part_of(found, 1)))
        store_b(&s, row, col, product_element(&s, source, row, col));
    }
}
