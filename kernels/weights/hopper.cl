// Many tokens on Hopper's matrix unit. As in gemm/hopper.cl, one warpgroup keeps rings filling: one
// of tiles of tokens, and one of chunks of weights. Each of the other warps decodes 16 rows of
// weights into its registers, while the unit multiplies those before them.
//
// The copy engine finds the weights through a map if MAPS_WEIGHTS, which needs aligned rows.

#define SUMMING_WARPS 8
#define TILE_M (SUMMING_WARPS * 16)
#define TILE_N (LINE * PANELS)
#define TOKEN_BYTES (TILE_N * LINE_BYTES)
#define WEIGHT_BYTES (TILE_M * LINE_PITCH)
#define COPYING_WARPS 3 // of weights that have no map

// Local memory: the tokens; the weights; two drafts of maps; the barriers of each ring.
#define WEIGHTS_START (STAGES * TOKEN_BYTES)
#define DRAFTS_START (WEIGHTS_START + WEIGHT_STAGES * WEIGHT_BYTES)
#define BARRIERS_START (DRAFTS_START + 2 * MAP_BYTES)
#define LOCAL_BYTES (BARRIERS_START + 16 * (STAGES + WEIGHT_STAGES))

// To the end of the last chunk: past k, the copy engine gives zeros.
INLINE ring fill_tokens(const job *j, global const uchar *map, uint lines, int item, ring r) {
  for (index_t k = j->k_begin; k < ((j->k_end + CHUNK - 1) & -CHUNK);
       k += LINE, r = next_stage(r, STAGES)) {
    await_phase(empty_barrier(r), r.phase ^ 1);
    arrive_expecting(full_barrier(r), lines * LINE_BYTES);
    load_box(r.space + r.stage * TOKEN_BYTES, map, k, j->col, item, full_barrier(r));
  }
  return r;
}

INLINE ring fill_weights(const job *j, global const uchar *map, int item, int warp, ring r) {
  for (index_t k = j->k_begin; k < j->k_end; k += CHUNK, r = next_stage(r, WEIGHT_STAGES)) {
    const uint stage = r.space + r.stage * WEIGHT_BYTES;
    await_phase(empty_barrier(r), r.phase ^ 1);
#if MAPS_WEIGHTS
    arrive_expecting(full_barrier(r), WEIGHT_BYTES);
    load_box(stage, map, bytes_of(k) / 16 * 8, j->row, item, full_barrier(r));
#else
    const int share = (TILE_M + COPYING_WARPS - 1) / COPYING_WARPS;
    const int end = (int)min(j->m - j->row, (index_t)min((warp + 1) * share, TILE_M));
    const uint depth = (uint)min(j->k_end - k, (index_t)CHUNK);
    close_lines(full_barrier(r), copy_rows(j, stage + warp * share * LINE_PITCH, warp * share, end,
                                           k, depth, full_barrier(r)));
#endif
  }
  return r;
}

#ifndef HAS_MINIMUM
#define minimum_of(b, piece) 0
#endif

// What a lane has loaded of a piece of one row.
typedef struct {
  codes codes;
  float scale, minimum;
} share;

INLINE share load_share(local const uchar *line, int piece, bool exists) {
  const block b = {line, LANE % 4 * 2, piece / (2 * RUNS_A_BLOCK) * BLOCK_BYTES};
  piece %= 2 * RUNS_A_BLOCK;
  return (share){codes_of(b, piece), exists ? scale_of(b, piece) : 0,
                 exists ? minimum_of(b, piece) : 0};
}

// A word's bytes as the low (0) or the high (1) bytes of halves.
INLINE float4 as_halves(uint bytes, int which) {
  const uint2 halves = (uint2)(permuted_bytes(bytes, 0, which ? 0x1404 : 0x4140),
                               permuted_bytes(bytes, 0, which ? 0x3424 : 0x4342));
  return vload_half4(0, (const half *)&halves);
}

#ifdef CODES_ARE_E2M1
INLINE float4 decode(share s) { return as_halves(e2m1_bytes(s.codes), 1) * 0x1p15f * s.scale; }
#elif defined(HAS_MINIMUM)
INLINE float4 decode(share s) {
  return as_halves(s.codes & CODE_MASK, 0) * (s.scale * 0x1p24f) - s.minimum;
}
#else
INLINE float4 decode(share s) {
  const uint c = s.codes & CODE_MASK;
  return (float4)(scaled_byte(c, 0, CODE_BITS, CODE_ZERO, s.scale),
                  scaled_byte(c, 1, CODE_BITS, CODE_ZERO, s.scale),
                  scaled_byte(c, 2, CODE_BITS, CODE_ZERO, s.scale),
                  scaled_byte(c, 3, CODE_BITS, CODE_ZERO, s.scale));
}
#endif

// A lane has two neighbouring rows, as C wants them. The upper lanes take theirs in the other
// order, so that the rows of one load lie in different banks.
#define SWAPS_ROWS (LANE / 16)

INLINE void sum_chunks(const job *j, int row, local const uchar *chunks, ring *tokens,
                       ring *weights, float *sums) {
  UNROLL
  for (int e = 0; e < SUMS; e++) sums[e] = 0;
  const int first_row = row + SWAPS_ROWS, second_row = first_row ^ 1;
  uint in_use = 0; // the empty barrier of the tokens whose product is still running
  for (index_t k = j->k_begin; k < j->k_end;
       k += CHUNK, *weights = next_stage(*weights, WEIGHT_STAGES)) {
    local const uchar *stage = chunks + weights->stage * WEIGHT_BYTES;
    local const uchar *first = stage + first_row * LINE_PITCH + place_in_line(j, first_row, k);
    local const uchar *second = stage + second_row * LINE_PITCH + place_in_line(j, second_row, k);
    await_phase(full_barrier(*weights), weights->phase);
    UNROLL
    for (int tile = 0; tile < CHUNK / LINE; tile++, *tokens = next_stage(*tokens, STAGES)) {
      share shares[LINE / 16][2];
      UNROLL
      for (int step = 0; step < LINE / 16; step++) {
        const int piece = tile * LINE / 16 + step;
        shares[step][0] = load_share(first, piece, has_run(j, k, piece / 2));
        shares[step][1] = load_share(second, piece, has_run(j, k, piece / 2));
      }
      uint4 decoded[LINE / 16];
      UNROLL
      for (int step = 0; step < LINE / 16; step++)
        decoded[step] = weight_fragment(decode(shares[step][0]), decode(shares[step][1]));
      await_phase(full_barrier(*tokens), tokens->phase);
      start_weights_product(decoded, tokens->space + tokens->stage * TOKEN_BYTES, sums);
      if (LANE == 0 && in_use) arrive(in_use);
      in_use = empty_barrier(*tokens);
    }
    if (LANE == 0) arrive(empty_barrier(*weights));
  }
  await_all_products(sums);
  if (LANE == 0 && in_use) arrive(in_use);
}

KERNEL(weights_hopper, gemm_params) {
  local uchar space[LOCAL_BYTES + 1023];
  const index_t tiles = (index_t)params.tiles, groups = (index_t)params.groups;
  const uint lines = min((uint)TILE_N, (uint)params.n), items = (uint)params.batch;
  const uint skipped = -local_address(space) % 1024, start = local_address(space) + skipped;
  global uchar *token_map = OPEN_POINTER(work, F32, GROUP_INDEX),
               *weight_map = token_map + MAP_BYTES;
  ring tokens = {start, start + BARRIERS_START, 0, 0};
  ring weights = {start + WEIGHTS_START, tokens.barriers + 16 * STAGES, 0, 0};

  const uint warp = warp_index();
  if (warp == 0)
    write_map(token_map, start + DRAFTS_START, OPEN_VIEW(b, B_TYPE, 0).base, (uint)params.k,
              (uint)params.n, params.b.row_stride, params.b.batch_stride ? items : 1,
              params.b.batch_stride, lines);
  if (MAPS_WEIGHTS & (warp == 1))
    write_map_of_boxes(weight_map, start + DRAFTS_START + MAP_BYTES, OPEN_VIEW(a, A_TYPE, 0).base,
                       (bytes_of(params.k) + 1) / 2, (uint)params.m, params.a.row_stride / 2,
                       params.a.batch_stride ? items : 1, params.a.batch_stride / 2, TILE_M,
                       LINE_PITCH / 2, false);
  if (warp == 2) create_ring(tokens, STAGES, 1, SUMMING_WARPS, LANE);
  if (warp == 3)
    create_ring(weights, WEIGHT_STAGES, MAPS_WEIGHTS ? 1 : COPYING_WARPS, SUMMING_WARPS, LANE);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  if (warp >= SUMMING_WARPS) {
    give_up_registers();
    const bool has_tokens = warp == SUMMING_WARPS;
    if (has_tokens | MAPS_WEIGHTS) {
      if (LANE != 0 || warp > SUMMING_WARPS + 1) return;
      acquire_map(has_tokens ? token_map : weight_map);
    }
    for (index_t tile = GROUP_INDEX; tile < tiles; tile += groups) {
      const job j = OPEN_JOB(tile, TILE_M, TILE_N);
      if (has_tokens)
        tokens = fill_tokens(&j, token_map, lines, params.b.batch_stride ? j.item : 0, tokens);
      else
        weights = fill_weights(&j, weight_map, params.a.batch_stride ? j.item : 0,
                               warp - SUMMING_WARPS - 1, weights);
    }
  } else {
    take_registers();
    const int row = 16 * warp + LANE / 4 * 2;
    for (index_t tile = GROUP_INDEX; tile < tiles; tile += groups) {
      const job j = OPEN_JOB(tile, TILE_M, TILE_N);
      float by_tokens[SUMS], sums[SUMS];
      sum_chunks(&j, row, space + skipped + WEIGHTS_START, &tokens, &weights, by_tokens);
      // The unit pairs neighbouring tokens, but C wants neighbouring rows.
      UNROLL
      for (int e = 0; e < SUMS; e++) {
        const int own = e / 4 * 4 + e % 2 * 2 + e / 2 % 2;
        const float as_loaded = by_tokens[own], swapped = by_tokens[own ^ 2];
        sums[e] = SWAPS_ROWS ? swapped : as_loaded;
      }
      WRITE_SUMS(&j, sums, SUMS, 2, j.row + row + e % 2,
                 j.col + e / 4 * 8 + LANE % 4 * 2 + e / 2 % 2);
    }
  }
}
