// y = alpha x + beta y. A group takes a patch of y, SPAN rows by as many columns as that leaves.

KERNEL map_direct(LAUNCH_PARAMETERS, INPUT(x), OUTPUT(y), const number alpha, const number beta,
                  const long8 shape) {
  const index_t rows = (index_t)shape.s0, cols = (index_t)shape.s1;
  const index_t patches_down = (index_t)shape.s2, patches_across = (index_t)shape.s3;
  const int log2_span = (int)shape.s4;
  const index_t patch = GROUP_INDEX / patches_down;
  const index_t first_row = GROUP_INDEX % patches_down << log2_span;
  const index_t first_col = patch % patches_across * (GROUP_SIZE * ITEM_COUNT >> log2_span);
  const view x = OPEN_VIEW(x, X_TYPE, patch / patches_across);
  const view y = OPEN_VIEW(y, Y_TYPE, patch / patches_across);

  for (int e = LOCAL_INDEX; e < GROUP_SIZE * ITEM_COUNT; e += GROUP_SIZE) {
    const index_t i = first_row + (e & (1 << log2_span) - 1), j = first_col + (e >> log2_span);
    if (i >= rows || j >= cols || !is_stored(y, i, j)) continue;
    number result = is_zero(alpha) ? from_real(0) : scaled(alpha, element(x, i, j));
    if (!is_zero(beta)) result += scaled(beta, element(y, i, j));
    store_number(y.type, y.base, address(y, i, j), real_on_diagonal(y, i, j, result));
  }
}
