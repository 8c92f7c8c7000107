// The solve that runs anywhere: one work-item substitutes down a lower triangle.

KERNEL trsv_direct(TRSV_PARAMETERS) {
  const view a = OPEN_VIEW(a, INPUT_TYPE, 0), b = OPEN_VIEW(b, B_TYPE, 0);
  const view x = OPEN_VIEW(x, INPUT_TYPE, 0);
  for (index_t row = (index_t)shape.s0; row < (index_t)shape.s1; row++) {
    number rest = plain_element(b, row, 0);
    for (index_t col = max(row - a.below, (index_t)0); col < row; col++)
      rest = multiply_add(-element(a, row, col), plain_element(x, col, 0), rest);
    store_number(INPUT_TYPE, x.base, row * x.row_stride, solve_row(a, row, rest));
  }
}
