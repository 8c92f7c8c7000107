// The mainloop that runs anywhere: no local memory, barrier or scratch, and inputs of any structure
// and strides. Each work-item sums ITEM_M x ITEM_N of C straight from global memory.

INLINE number input_element(view v, index_t i, index_t p) {
  return STRUCTURED ? element(v, i, p) : plain_element(v, i, p);
}

KERNEL gemm_direct(GEMM_PARAMETERS) {
  const job j = OPEN_JOB(GROUP_INDEX, ITEMS_DOWN * ITEM_M, ITEMS_ACROSS * ITEM_N);
  const index_t row = j.row + LOCAL_INDEX % ITEMS_DOWN;
  const index_t col = j.col + LOCAL_INDEX / ITEMS_DOWN * ITEM_N;
  if (row >= j.m || col >= j.n || misses_triangle(j.c, row, col, ITEMS_DOWN * ITEM_M, ITEM_N))
    return;

  sum_t sums[ITEM_M * ITEM_N];
  UNROLL
  for (int e = 0; e < ITEM_M * ITEM_N; e++) sums[e] = 0;
  for (index_t p = j.k_begin; p < j.k_end; p++) {
    number a[ITEM_M], b[ITEM_N];
    UNROLL
    for (int i = 0; i < ITEM_M; i++)
      a[i] = input_element(j.a, min(row + i * ITEMS_DOWN, j.m - 1), p);
    UNROLL
    for (int i = 0; i < ITEM_N; i++) b[i] = input_element(j.b, min(col + i, j.n - 1), p);
    UNROLL
    for (int e = 0; e < ITEM_M * ITEM_N; e++)
      sums[e] = add_product(a[e % ITEM_M], b[e / ITEM_M], sums[e]);
  }
  WRITE_SUMS(&j, sums, ITEM_M * ITEM_N, 1, row + e % ITEM_M * ITEMS_DOWN, col + e / ITEM_M);
}
