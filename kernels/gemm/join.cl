// C = alpha (the sum of its slices) + beta C, after a GEMM that was split along k. SHARERS
// work-items share each element's slices, and always add them in the same order.

#define ELEMENTS (GROUP_SIZE / SHARERS)

KERNEL gemm_join(LAUNCH_PARAMETERS, INPUT(slices), OUTPUT(c), const number alpha, const number beta,
                 const long8 shape FUSION_PARAMETERS GATE_PARAMETER) {
  const index_t m = (index_t)shape.s0, n = (index_t)shape.s1, count = (index_t)shape.s2;
  const index_t groups_an_item = (index_t)shape.s3, item = GROUP_INDEX / groups_an_item;
  const index_t at = (GROUP_INDEX - item * groups_an_item) * ELEMENTS + LOCAL_INDEX % ELEMENTS;
  const index_t row = at % m, col = at / m;
  const int sharer = LOCAL_INDEX / ELEMENTS;
  const view c = OPEN_VIEW(c, OUTPUT_TYPE, item);
  const bool wanted = !GATE_IS_SHUT && col < n && is_stored(c, row, col);

  sum_t sum = 0;
  if (wanted) {
#pragma unroll 8
    for (index_t s = sharer; s < count; s += SHARERS) {
      const view slice = OPEN_VIEW(slices, INPUT_TYPE, item * count + s);
      sum += as_sum(load_number(INPUT_TYPE, slice.base, plain_address(slice, row, col)));
    }
  }
#if SHARERS > 1
  local sum_t shares[GROUP_SIZE];
  shares[LOCAL_INDEX] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (sharer == 0)
    for (int s = 1; s < SHARERS; s++) sum += shares[s * ELEMENTS + LOCAL_INDEX];
#endif
  if (!wanted || sharer > 0) return;
  const fusion fused = OPEN_FUSION(item);
  number x = product_term(fused, row, col, alpha, sum);
  if (!is_zero(beta)) x = add_scaled(x, beta, element(c, row, col));
  x = with_bias_and_activation(fused, row, col, x);
  store_number(c.type, c.base, plain_address(c, row, col), real_on_diagonal(c, row, col, x));
}
