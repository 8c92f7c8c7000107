// The kernels that run anywhere: each work-item takes one column of B, in place.

// What the rows above `row` add to it.
INLINE number sum_above(const system *s, int row, index_t col) {
  number sum = from_real(0);
  for (int p = 0; p < row; p++)
    sum = multiply_add(plain_element(s->a, row, p), load_b(s, p, col), sum);
  return sum;
}

KERNEL trsm_direct(TRIANGLE_PARAMETERS) {
  const system s = OPEN_SYSTEM();
  const index_t col = s.first_col + LOCAL_INDEX;
  for (int row = 0; row < s.order && col < s.end_col; row++) {
    const number rest = scaled(alpha, load_b(&s, row, col)) - sum_above(&s, row, col);
    store_b(&s, row, col,
            has_unit_diagonal(&s) ? rest : divide(rest, plain_element(s.a, row, row)));
  }
}

KERNEL trmm_direct(TRIANGLE_PARAMETERS) {
  const system s = OPEN_SYSTEM();
  const index_t col = s.first_col + LOCAL_INDEX;
  for (int row = s.order - 1; row >= 0 && col < s.end_col; row--) {
    const number x = load_b(&s, row, col);
    const number own = has_unit_diagonal(&s) ? x : multiply(plain_element(s.a, row, row), x);
    store_b(&s, row, col, scaled(alpha, own + sum_above(&s, row, col)));
  }
}
