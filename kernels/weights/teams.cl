// A few tokens on any GPU. A work-group reads TILE_M rows of weights from end to end: four
// work-items share a run, so that neighbours load neighbouring words.

// Those of one block share their loads. With one token, finding their scales would set the speed,
// unless it is known which runs they are.
#define RUNS_TOGETHER (TILE_N == 1 ? RUNS_A_BLOCK : MIN(RUNS_A_BLOCK, 2))
#define PITCH (GROUP_SIZE + 1)
#define TOKENS_AT_ONCE MIN(TILE_N, 4)
#define SUMS_AT_ONCE (TILE_M * TOKENS_AT_ONCE)
#define HELPERS MIN(8, GROUP_SIZE / SUMS_AT_ONCE) // that add up one sum

KERNEL(weights_teams, gemm_params) {
  MASK_TRAPS;
  local float shares[SUMS_AT_ONCE * PITCH], subtotals[SUMS_AT_ONCE * HELPERS];
  const job j = OPEN_JOB(GROUP_INDEX, TILE_M, TILE_N);
  const lines all = open_lines(&j, j.row, 1, j.col, j.n - j.col);
  const uint own = LOCAL_INDEX;

  float sums[TILE_M * TILE_N];
  UNROLL
  for (int e = 0; e < TILE_M * TILE_N; e++) sums[e] = 0;
  // Each round moves on by whole blocks, so a work-item keeps its pieces.
  const uint first_run = own / 4 * RUNS_TOGETHER, piece = first_run % RUNS_A_BLOCK * 2;
#pragma unroll RUNS_AHEAD
  for (index_t run = j.k_begin / RUN + first_run; run < j.k_end / RUN;
       run += GROUP_SIZE / 4 * RUNS_TOGETHER) {
    UNROLL
    for (int i = 0; i < RUNS_TOGETHER; i++)
      add_run(&all, run | i, piece | 2 * i, own % 4 * 4, sums);
  }

  UNROLL
  for (int first = 0; first < TILE_N; first += TOKENS_AT_ONCE) {
    UNROLL
    for (int e = 0; e < SUMS_AT_ONCE; e++) shares[e * PITCH + own] = sums[first * TILE_M + e];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < SUMS_AT_ONCE * HELPERS) {
      local const float *from =
          shares + own % SUMS_AT_ONCE * PITCH + own / SUMS_AT_ONCE * (GROUP_SIZE / HELPERS);
      float sum = 0;
      for (int i = 0; i < GROUP_SIZE / HELPERS; i++) sum += from[i];
      subtotals[own] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < SUMS_AT_ONCE && !j.idle) {
      float sum = 0;
      for (int i = 0; i < HELPERS; i++) sum += subtotals[i * SUMS_AT_ONCE + own];
      write_sum(&j, j.row + own % TILE_M, j.col + first + own / TILE_M, sum);
    }
  }
}
