// A few tokens on NVIDIA's tensor cores, for a work-group with few rows of weights. Its first warp
// keeps a ring of stages filling with those and with the tokens. Each of the other WARPS takes one
// chunk of a stage.

#define TILE_M WARP_ROWS
#define DEPTH (WARPS * CHUNK)                        // of a stage
#define TOKEN_PITCH ((DEPTH + 16) * SIZE_OF(B_TYPE)) // so that tokens lie in different banks
#define TOKENS_START (TILE_M * LINE_PITCH)
#define STAGE_BYTES (TOKENS_START + TILE_N * TOKEN_PITCH)
#define BARRIERS_START (STAGES * STAGE_BYTES)
#define COLUMNS (TILE_N == 1 ? 8 : TILE_N) // of sums: see one_token.cl

INLINE int token_count(const job *j) { return (int)min(j->n - j->col, (index_t)TILE_N); }

INLINE void fill_stages(const job *j, ring r) {
  const int rows = (int)min(j->m - j->row, (index_t)TILE_M);
#pragma unroll 1
  for (index_t k = j->k_begin; k < j->k_end; k += DEPTH, r = next_stage(r, STAGES)) {
    const uint stage = r.space + r.stage * STAGE_BYTES,
               depth = (uint)min(j->k_end - k, (index_t)DEPTH);
    await_phase(empty_barrier(r), r.phase ^ 1);
    uint bytes = 0;
#pragma unroll 1
    for (int token = 0; token < token_count(j); token++)
      bytes +=
          copy_line(stage + TOKENS_START + token * TOKEN_PITCH,
                    j->b.base + (long)((j->col + token) * j->b.row_stride + k) * SIZE_OF(B_TYPE),
                    depth * SIZE_OF(B_TYPE), true, full_barrier(r));
    bytes += copy_rows(j, stage, 0, rows, k, depth, full_barrier(r));
    close_lines(full_barrier(r), bytes);
  }
}

INLINE void add_chunk(const job *j, local const uchar *stage, index_t k, int warp, float4 *sums) {
  local const uchar *lines[2 * ROW_TILES], *tokens[COLUMN_TILES];
  UNROLL
  for (int i = 0; i < 2 * ROW_TILES; i++) {
    const int row = LANE / 4 + 8 * i;
    lines[i] = stage + row * LINE_PITCH + place_in_line(j, row, k) + warp * CHUNK_BYTES;
  }
  if (TILE_N == 1) {
    local const uint2 *own = (local const uint2 *)(stage + TOKENS_START) +
                             (warp * CHUNK + LANE / 4 * RUN) / 4 + LANE % 4;
    const index_t own_k = k + warp * CHUNK;
    add_one_token(lines, has_run(j, own_k, LANE / 4) ? (uint4)(own[0], own[16 / 4]) : (uint4)0,
                  (j->k_end - own_k) / RUN, sums);
    return;
  }
  float4 run_sums[RUN_SUMS];
  UNROLL
  for (int t = 0; t < COLUMN_TILES; t++)
    tokens[t] = stage + TOKENS_START +
                min(8 * t + (int)LANE / 4, token_count(j) - 1) * TOKEN_PITCH +
                (warp * CHUNK + LANE % 4 * 4) * SIZE_OF(B_TYPE);
  UNROLL
  for (int run = 0; run < CHUNK / RUN; run++) {
    uint2 x[COLUMN_TILES], y[COLUMN_TILES];
    UNROLL
    for (int t = 0; t < COLUMN_TILES; t++) {
      local const uint2 *from = (local const uint2 *)tokens[t] + run * RUN / 4;
      x[t] = from[0], y[t] = from[16 / 4];
    }
    add_run(lines, x, y, run, has_run(j, k + warp * CHUNK, run), sums);
    sum_run(x, y, run, run_sums);
  }
  subtract_minima(lines, run_sums, sums);
}

KERNEL(weights_mma_staged, gemm_params) {
  local uint4 packets[BARRIERS_START / 16 + STAGES];
  local uchar *space = (local uchar *)packets;
  ring r = {local_address(space), local_address(space) + BARRIERS_START, 0, 0};
  create_ring(r, STAGES, ARRIVALS_A_WARP, WARPS, LOCAL_INDEX);
  const job j = OPEN_JOB(GROUP_INDEX, TILE_M, TILE_N);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (j.idle) return;

  const int warp = (int)warp_index() - 1;
  float4 sums[ROW_TILES * COLUMN_TILES];
  UNROLL
  for (int i = 0; i < ROW_TILES * COLUMN_TILES; i++) sums[i] = 0;
  if (warp < 0) {
    fill_stages(&j, r);
  } else {
#pragma unroll 1
    for (index_t k = j.k_begin; k < j.k_end; k += DEPTH, r = next_stage(r, STAGES)) {
      await_phase(full_barrier(r), r.phase);
      if (k + warp * CHUNK < j.k_end) add_chunk(&j, space + r.stage * STAGE_BYTES, k, warp, sums);
      join_warp();
      if (LANE == 0) arrive(empty_barrier(r));
    }
  }

  // The warps' sums meet where the stages were.
  local float *shares = (local float *)packets;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLL
  for (int i = 0; i < ROW_TILES * COLUMN_TILES; i++) {
    const int col = i / ROW_TILES * 8 + LANE % 4 * 2;
    local float *to = shares + (warp * COLUMNS + col) * TILE_M + i % ROW_TILES * 16 + LANE / 4;
    if (warp >= 0 && col < COLUMNS) to[0] = sums[i].x, to[8] = sums[i].z;
    if (warp >= 0 && col + 1 < COLUMNS) to[TILE_M] = sums[i].y, to[TILE_M + 8] = sums[i].w;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int e = LOCAL_INDEX; e < TILE_M * token_count(&j); e += GROUP_SIZE) {
    float sum = 0;
    UNROLL
    for (int t = 0; t < WARPS * COLUMNS / TILE_N; t++) sum += shares[t * TILE_N * TILE_M + e];
    write_sum(&j, j.row + (uint)e % TILE_M, j.col + (uint)e / TILE_M, sum);
  }
}
