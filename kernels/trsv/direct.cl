// The solve that runs anywhere: one work-item substitutes down a lower triangle.

KERNEL(trsv_direct, trsv_params) {
  MASK_TRAPS;
  const view a = OPEN_VIEW(a, A_TYPE, 0), x = OPEN_VIEW(x, X_TYPE, 0);
  const range rows = rows_of_group(GROUP_INDEX, params);
  for (index_t row = rows.begin; row < rows.end; row++) {
    long_sum rest = start_sum(plain_element(x, row, 0));
    for (index_t col = max(row - a.below, (index_t)0); col < row; col++)
      add_term(&rest, -multiply(element(a, row, col), plain_element(x, col, 0)));
    store_number(X_TYPE, x.base, row * x.row_stride, solve_row(a, row, sum_value(rest)));
  }
}
