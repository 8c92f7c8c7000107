// Decides whether the split format holds two inputs well enough, and sets the predicate of the
// split product or else that of the plain one.
//
// In a scaled line, an element under 2^-13 is tiny: it loses bits, which moves a sum by under
// 2^-20. One under 1 is small. Wherever neither factor is small, the sum of the products' sizes
// gains at least 1. With 16 such places for each tiny element, the loss stays under one rounding of
// that sum. What can never be split counts as infinitely many tiny elements.

// The most tiny elements in any line, and the most small ones.
INLINE float2 worst_of(global const void *buffer, view_params of, index_t lines, index_t items) {
  float2 worst = 0;
#pragma unroll 4
  for (index_t at = LOCAL_INDEX; at < lines * items; at += GROUP_SIZE) {
    const view notes = open_view(buffer, of, F32, at / lines * of.batch_stride);
    worst = fmax(
        worst, (float2)(plain_element(notes, at % lines, 1), plain_element(notes, at % lines, 2)));
  }
  return worst;
}

KERNEL(gemm_split_check, split_check_params) {
  MASK_TRAPS;
  local float4 shares[GROUP_SIZE];
  shares[LOCAL_INDEX] = (float4)(worst_of(a_notes_buffer, params.a_notes, (index_t)params.a_lines,
                                          (index_t)params.a_items),
                                 worst_of(b_notes_buffer, params.b_notes, (index_t)params.b_lines,
                                          (index_t)params.b_items));
  for (int apart = GROUP_SIZE / 2; apart > 0; apart /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (LOCAL_INDEX < apart)
      shares[LOCAL_INDEX] = fmax(shares[LOCAL_INDEX], shares[LOCAL_INDEX + apart]);
  }
  if (LOCAL_INDEX == 0) {
    const float2 both = shares[0].lo + shares[0].hi;
    const bool holds = 16 * both.x <= fmax((float)params.k - both.y, 0.0f);
    global uint *predicates = (global uint *)OPEN_POINTER(predicates, I32, 0);
    predicates[0] = holds;
    predicates[1] = !holds;
  }
}
