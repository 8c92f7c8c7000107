// A chunk of weights times one token, on NVIDIA's tensor cores. The token would fill only one of
// the unit's eight columns. So each of the chunk's runs gets a column of its own, and a lane needs
// the scales of only two.

// `token` has a lane's places in both pieces of its column's run, and `runs` of the chunk exist.
// The eight columns of `sums` add up to the product.
INLINE void add_one_token(local const uchar **lines, uint4 token, index_t runs, float4 *sums) {
  float4 firsts[ROW_TILES], seconds[ROW_TILES];
  UNROLL
  for (int r = 0; r < ROW_TILES; r++) firsts[r] = seconds[r] = 0;
  UNROLL
  for (int run = 0; run < CHUNK / RUN; run++) {
    const int piece = run % RUNS_A_BLOCK * 2, start = run / RUNS_A_BLOCK * BLOCK_BYTES;
    const uint4 own = token * (uint)(LANE / 4 == run);
    UNROLL
    for (int r = 0; r < ROW_TILES; r++) {
      const block a = {lines[2 * r], LANE % 4 * 4, start}, b = {lines[2 * r + 1], a.place, start};
      firsts[r] = add_piece(load_rows(a, b, piece), own.lo, firsts[r]);
      seconds[r] = add_piece(load_rows(a, b, piece + 1), own.hi, seconds[r]);
    }
  }
#ifdef HAS_MINIMUM
  const row_fragment ones = {{(uint4)BOTH_ONE}};
  const float4 run_sums = add_piece(ones, token.hi, add_piece(ones, token.lo, 0));
#endif
  UNROLL
  for (int r = 0; r < ROW_TILES; r++) {
    float4 scales = OF_OWN_RUNS(scale_of, lines + 2 * r, 1);
    if (ENDS_WITHIN_CHUNK && OWN_RUN(0) >= runs) scales.even = 0;
    if (ENDS_WITHIN_CHUNK && OWN_RUN(1) >= runs) scales.odd = 0;
#ifdef SCALES_EACH_PIECE
    sums[r] += OF_OWN_RUNS(scale_of, lines + 2 * r, 0) * firsts[r];
    sums[r] += scales * seconds[r];
#else
    sums[r] += scales * (firsts[r] + seconds[r]);
#endif
#ifdef HAS_MINIMUM
    sums[r] -= OF_OWN_RUNS(minimum_of, lines + 2 * r, 0) * run_sums;
#endif
  }
}
