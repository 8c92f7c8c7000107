// Runs of weights times columns of tokens, on NVIDIA's tensor cores. The unit sums a run's codes
// times the tokens, and ordinary cores scale and total those sums.

#define ROW_TILES (WARP_ROWS / 16)

INLINE float4 by_rows(float first, float second) { return (float4)(first, first, second, second); }

// `lines` are where a chunk starts in a lane's two rows of each tile. `x` and `y` have the run's
// two pieces of each tile of columns.
INLINE void add_run(local const uchar **lines, const uint2 *x, const uint2 *y, int run, bool exists,
                    float4 *sums) {
  const int piece = run % RUNS_A_BLOCK * 2, start = run / RUNS_A_BLOCK * BLOCK_BYTES;
  UNROLL
  for (int r = 0; r < ROW_TILES; r++) {
    const block a = {lines[2 * r], LANE % 4 * 4, start}, b = {lines[2 * r + 1], a.place, start};
    const row_fragment first = load_rows(a, b, piece), second = load_rows(a, b, piece + 1);
    const float4 scales = by_rows(scale_of(a, piece + 1), scale_of(b, piece + 1));
    UNROLL
    for (int t = 0; t < COLUMN_TILES; t++) {
      float4 total = sums[t * ROW_TILES + r], sum = add_piece(first, x[t], 0);
#ifdef SCALES_EACH_PIECE
      total += by_rows(scale_of(a, piece), scale_of(b, piece)) * sum;
      sum = 0;
#endif
      total += scales * add_piece(second, y[t], sum);
      if (exists) sums[t * ROW_TILES + r] = total;
    }
  }
}

// ---- Minima. Each multiplies the sum of its run of a token, which serves for any rows.

// For two tiles of columns, a lane has the sums of two runs of its column in each.
#define RUN_SUMS ((COLUMN_TILES + 1) / 2)

INLINE void sum_run(const uint2 *x, const uint2 *y, int run, float4 *run_sums) {
#ifdef HAS_MINIMUM
  const uint2 ones = LANE / 4 == run ? BOTH_ONE : 0;
  UNROLL
  for (int t = 0; t < COLUMN_TILES; t += 2) {
    const int next = min(t + 1, COLUMN_TILES - 1);
    const row_fragment first = {{(uint4)(x[t].x, x[next].x, x[t].y, x[next].y)}};
    const row_fragment second = {{(uint4)(y[t].x, y[next].x, y[t].y, y[next].y)}};
    run_sums[t / 2] = add_piece(second, ones, add_piece(first, ones, run ? run_sums[t / 2] : 0));
  }
#endif
}

// A lane's two runs of a chunk: 0 and 1 are of its first row, and 2 and 3 of its second.
#define OWN_RUN(e) (LANE % 4 * 2 | (e) % 2)
#define OF_OWN_RUN(factor, lines, e, second)                                                       \
  factor((block){(lines)[(e) / 2] + OWN_RUN(e) / RUNS_A_BLOCK * BLOCK_BYTES},                      \
         OWN_RUN(e) % RUNS_A_BLOCK * 2 + (second))
#define OF_OWN_RUNS(factor, lines, second)                                                         \
  (float4)(OF_OWN_RUN(factor, lines, 0, second), OF_OWN_RUN(factor, lines, 1, second),             \
           OF_OWN_RUN(factor, lines, 2, second), OF_OWN_RUN(factor, lines, 3, second))

INLINE void subtract_minima(local const uchar **lines, const float4 *run_sums, float4 *sums) {
#ifdef HAS_MINIMUM
  UNROLL
  for (int r = 0; r < ROW_TILES; r++) {
    const float4 minima = OF_OWN_RUNS(minimum_of, lines + 2 * r, 0);
    UNROLL
    for (int t = 0; t < COLUMN_TILES; t++)
      sums[t * ROW_TILES + r] -=
          product_of_floats(minima, t % 2 ? run_sums[t / 2].hi : run_sums[t / 2].lo);
  }
#endif
}
