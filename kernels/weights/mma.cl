// A few tokens on NVIDIA's tensor cores. A work-group streams its rows of weights through a ring of
// stages, each of 16 rows by a chunk for each warp. It takes all its rows at one depth before the
// next, so a warp keeps its chunk of the tokens in registers meanwhile.

#define TOKEN_COLUMNS (ONE_TOKEN ? 8 : TOKEN_PARTS) // see one_token.cl
#define TILE_N (8 * COLUMN_TILES / TOKEN_COLUMNS)
#define DEPTH (WARPS * CHUNK) // of a stage
#define STAGE_BYTES (16 * LINE_PITCH)
#define PIECES (CHUNK / 16)
#define WARP_SUMS (128 * COLUMN_TILES) // of a stage, lane by lane

// Which weights a stage holds: the rows are counted within the group's.
typedef struct {
  index_t k;
  int row;
} corner;

INLINE corner next_corner(corner at, int rows) {
  return at.row + 16 < rows ? (corner){at.k, at.row + 16} : (corner){at.k + DEPTH, 0};
}

INLINE void fill_stage(const job *j, corner at, int rows, int warp, ring r) {
  if (at.k >= j->k_end) return;
  const int first = at.row + warp * (16 / WARPS);
  const uint depth = (uint)min(j->k_end - at.k, (index_t)DEPTH);
  const uint line = r.space + r.stage * STAGE_BYTES + (first - at.row) * LINE_PITCH;
  close_lines(full_barrier(r), copy_rows(j, line, first, min(first + 16 / WARPS, rows), at.k, depth,
                                         full_barrier(r)));
}

// A warp's chunk of the tokens: each piece of each tile of columns.
typedef struct {
  uint2 columns[COLUMN_TILES * PIECES];
  float4 run_sums[RUN_SUMS];
} token_chunk;

// Each part of a token is a column of its own. Past the last token, that one serves again.
INLINE void load_tokens(const job *j, index_t k, token_chunk *to) {
  const int first_run = ONE_TOKEN ? LANE / 4 : 0;
  UNROLL
  for (int t = 0; t < COLUMN_TILES; t++) {
    const uint column = 8 * t + LANE / 4;
    const index_t token = min(j->col + (index_t)min(column / TOKEN_COLUMNS, TILE_N - 1u), j->n - 1);
    global const uchar *from =
        j->b.base +
        (long)(token * j->b.row_stride + k + first_run * RUN + LANE % 4 * 4) * SIZE_OF(B_TYPE);
    UNROLL
    for (int piece = 0; piece < (ONE_TOKEN ? 2 : PIECES); piece++)
      to->columns[piece * COLUMN_TILES + t] =
          load_part(from + 16 * piece * SIZE_OF(B_TYPE), column % TOKEN_PARTS,
                    has_run(j, k, first_run + piece / 2));
  }
  UNROLL
  for (int run = 0; run < CHUNK / RUN * !ONE_TOKEN; run++)
    sum_run(to->columns + 2 * run * COLUMN_TILES, to->columns + (2 * run + 1) * COLUMN_TILES, run,
            to->run_sums);
}

INLINE void add_chunk(const job *j, index_t k, local const uchar **lines, const token_chunk *tokens,
                      float4 *sums) {
  const uint2 *columns = tokens->columns;
  if (ONE_TOKEN) {
    add_one_token(lines, (uint4)(columns[0], columns[1]), (j->k_end - k) / RUN, sums);
    return;
  }
  UNROLL
  for (int run = 0; run < CHUNK / RUN; run++)
    add_run(lines, columns + 2 * run * COLUMN_TILES, columns + (2 * run + 1) * COLUMN_TILES, run,
            has_run(j, k, run), sums);
  subtract_minima(lines, tokens->run_sums, sums);
}

// Where add_piece() leaves an element, among the sums of all the group's rows.
INLINE uint sum_place(uint row, uint column) {
  const uint lane = row % 8 * 4 + column % 8 / 2;
  return row / 16 * WARP_SUMS + column / 8 * 128 + 4 * lane + row / 8 % 2 * 2 + column % 2;
}

KERNEL(weights_mma, gemm_params) {
  local uint4 stages[STAGES * STAGE_BYTES / 16 + STAGES]; // then their barriers
  local float4 shares[2][WARPS * WARP_SUMS / 4];
  local float totals[MOST_ROWS / 16 * WARP_SUMS];
  ring r = {local_address(stages), local_address(stages) + STAGES * STAGE_BYTES, 0, 0};
  create_ring(r, STAGES, WARPS * ARRIVALS_A_WARP, 1, LOCAL_INDEX);
  const job j = OPEN_JOB(GROUP_INDEX, (index_t)params.tile_m, TILE_N);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (j.idle) return;

  const int warp = warp_index(), rows = (int)min(j.m - j.row, (index_t)params.tile_m);
  corner ahead = {j.k_begin, 0};
#pragma unroll 1
  for (ring filled = r; !filled.phase;
       filled = next_stage(filled, STAGES), ahead = next_corner(ahead, rows))
    fill_stage(&j, ahead, rows, warp, filled);

  int turn = 0;
#pragma unroll 1
  for (index_t k = j.k_begin; k < j.k_end; k += DEPTH) {
    const index_t own_k = k + warp * CHUNK;
    token_chunk tokens;
    if (own_k < j.k_end) load_tokens(&j, own_k, &tokens);
#pragma unroll 1
    for (int row = 0; row < rows;
         row += 16, turn ^= 1, r = next_stage(r, STAGES), ahead = next_corner(ahead, rows)) {
      local const uchar *line = (local const uchar *)stages + r.stage * STAGE_BYTES +
                                LANE / 4 * LINE_PITCH + warp * CHUNK_BYTES;
      local const uchar *lines[] = {line + place_in_line(&j, row + LANE / 4, k),
                                    line + 8 * LINE_PITCH +
                                        place_in_line(&j, row + LANE / 4 + 8, k)};
      float4 sums[COLUMN_TILES];
      UNROLL
      for (int t = 0; t < COLUMN_TILES; t++) sums[t] = 0;
      await_phase(full_barrier(r), r.phase);
      if (own_k < j.k_end) add_chunk(&j, own_k, lines, &tokens, sums);
      UNROLL
      for (int t = 0; t < COLUMN_TILES; t++)
        shares[turn][warp * (WARP_SUMS / 4) + 32 * t + LANE] = sums[t];

      barrier(CLK_LOCAL_MEM_FENCE);
      fill_stage(&j, ahead, rows, warp, r);
#pragma unroll 1
      for (int e = LOCAL_INDEX; e < WARP_SUMS; e += GROUP_SIZE) {
        float sum = k == j.k_begin ? 0 : totals[row / 16 * WARP_SUMS + e];
        UNROLL
        for (int w = 0; w < WARPS; w++)
          sum += ((local const float *)shares[turn])[w * WARP_SUMS + e];
        totals[row / 16 * WARP_SUMS + e] = sum;
      }
    }
  }

  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
  for (uint e = LOCAL_INDEX; e < MOST_ROWS * min(j.n - j.col, (index_t)TILE_N); e += GROUP_SIZE) {
    const uint row = e % MOST_ROWS, token = e / MOST_ROWS;
    if (row >= rows) continue;
    float sum = 0;
    UNROLL
    for (int part = TOKEN_COLUMNS - 1; part >= 0; part--)
      sum += totals[sum_place(row, token * TOKEN_COLUMNS + part)];
    write_sum(&j, j.row + row, j.col + token, j.k_begin < j.k_end ? sum : 0);
  }
}
