// The kernels that run anywhere: each work-item takes one column of B, in place.

KERNEL(trsm_direct, triangle_params) {
  MASK_TRAPS;
  const system s = OPEN_SYSTEM();
  const index_t col = s.first_col + LOCAL_INDEX;
  for (int row = 0; row < s.order && col < s.end_col; row++) {
    const number rest = scaled(s.alpha, load_b(&s, row, col)) - sum_above(&s, s.b, row, col);
    store_b(&s, row, col,
            has_unit_diagonal(&s) ? rest : divide(rest, plain_element(s.a, row, row)));
  }
}

KERNEL(trmm_direct, triangle_params) {
  MASK_TRAPS;
  const system s = OPEN_SYSTEM();
  const index_t col = s.first_col + LOCAL_INDEX;
  for (int row = s.order - 1; row >= s.order - params.block_rows && col < s.end_col; row--)
    store_b(&s, row, col, product_element(&s, s.b, row, col));
}
