// The product that runs anywhere: each work-item sums its rows straight from global memory.

KERNEL(gemv_direct, gemv_params) {
  MASK_TRAPS;
  job j = OPEN_JOB(GROUP_INDEX * GROUP_SIZE + LOCAL_INDEX);
  if (params.in_place) j.x = j.y;
  view whole = j.a;
  if (part_count(whole) == 2) whole.below = whole.above = max(whole.below, whole.above);

  for (index_t done = 0; done < j.rows.end - j.rows.begin; done++) {
    // In this order, a triangle never needs an element of x that it has replaced.
    const index_t row = j.a.above == 0 ? j.rows.end - 1 - done : j.rows.begin + done;
    const range cols = stored_cols(whole, only(row), (range){0, j.cols});
    long_sum sum = start_sum(from_real(0));
    for (index_t col = cols.begin; col < cols.end; col++)
      if (col != row + j.a.shift || !has_diagonal_apart(j.a))
        add_term(&sum, multiply(element(j.a, row, col), plain_element(j.x, col, 0)));
    write_row(&j, row, sum_value(sum));
  }
}
