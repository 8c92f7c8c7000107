// The portable GPU mainloop. A group computes TILE_M x TILE_N of C from tiles in local memory, and
// each work-item ITEM_M x ITEM_N of that in registers. Both levels are double-buffered: the next
// tile is on its way from global memory, and the next depth from local, while this one is summed.

#define ITEMS_DOWN (TILE_M / ITEM_M)
#define ITEMS_ACROSS (TILE_N / ITEM_N)
#define RUN_M MIN(ITEM_M, LONGEST_RUN)
#define RUN_N MIN(ITEM_N, LONGEST_RUN)

// Local tiles are stored depth by depth. One that is transposed on its way in is padded, so that
// those stores fall in different banks.
#define A_PITCH (TILE_M + (A_ALONG_K ? LONGEST_RUN : 0))
#define B_PITCH (TILE_N + (B_ALONG_K ? LONGEST_RUN : 0))
#define B_START (TILE_K * A_PITCH)
#define STAGE (TILE_K * (A_PITCH + B_PITCH))

// Depths from `depth_limit` on read as zero.
INLINE void fetch(const reader *r, int depth_limit, run chunks[MOST_PASSES]) {
  UNROLL
  for (int pass = 0; pass < MOST_PASSES; pass++) {
    const run zero = {(uint4)0};
    const bool wanted = depth_limit == TILE_K || chunk_depth(r, pass) < depth_limit;
    if (has_chunk(r, pass))
      chunks[pass] = wanted ? load_run(INPUT_TYPE, r->tile, r->offsets[pass], CHUNK) : zero;
  }
}

INLINE void stash(const reader *r, bool conjugated, const run chunks[MOST_PASSES],
                  local number *tile, int pitch) {
  UNROLL
  for (int pass = 0; pass < MOST_PASSES; pass++) {
    if (!has_chunk(r, pass)) continue;
    local number *to = tile + chunk_depth(r, pass) * pitch + chunk_outer(r, pass);
    number x[CHUNK];
    UNROLL
    for (int i = 0; i < CHUNK; i++) {
      x[i] = conjugate_if(conjugated, run_element(INPUT_TYPE, chunks[pass], i));
      if (r->along_k) to[i * pitch] = x[i];
    }
    if (!r->along_k) store_local_run(to, CHUNK, x);
  }
}

// A work-item's rows come in runs, interleaved with those of the others; so do its columns.
INLINE int nth_row(int i) { return i / RUN_M * RUN_M * ITEMS_DOWN + i % RUN_M; }
INLINE int nth_col(int i) { return i / RUN_N * RUN_N * ITEMS_ACROSS + i % RUN_N; }

INLINE void read_depth(local const number *a_from, local const number *b_from, int depth,
                       number a[ITEM_M], number b[ITEM_N]) {
  UNROLL
  for (int i = 0; i < ITEM_M; i += RUN_M)
    load_local_run(a_from + depth * A_PITCH + nth_row(i), RUN_M, a + i);
  UNROLL
  for (int i = 0; i < ITEM_N; i += RUN_N)
    load_local_run(b_from + depth * B_PITCH + nth_col(i), RUN_N, b + i);
}

// Walks the columns down and up in turn, so that every product shares a factor with the last.
INLINE void add_products(const number a[ITEM_M], const number b[ITEM_N], number *sums) {
  UNROLL
  for (int col = 0; col < ITEM_N; col++) {
    UNROLL
    for (int i = 0; i < ITEM_M; i++) {
      const int row = col % 2 ? ITEM_M - 1 - i : i;
      sums[col * ITEM_M + row] = multiply_add(a[row], b[col], sums[col * ITEM_M + row]);
    }
  }
}

KERNEL gemm_tiled(GEMM_PARAMETERS) {
  local number stages[2 * STAGE] __attribute__((aligned(16)));
  const job j = OPEN_JOB(GROUP_INDEX, TILE_M, TILE_N);

  // Four neighbouring work-items form a square, which lets local reads be broadcast in pairs.
  const uint id = LOCAL_INDEX, pair = MIN(2, ITEMS_ACROSS);
  const int my_row = id / pair % ITEMS_DOWN * RUN_M;
  const int my_col = (id % pair + id / (pair * ITEMS_DOWN) * pair) * RUN_N;

  reader a_reader, b_reader;
  open_reader(&a_reader, j.a, TILE_M, A_ALONG_K, j.row, j.m, j.k_begin);
  open_reader(&b_reader, j.b, TILE_N, B_ALONG_K, j.col, j.n, j.k_begin);

  // The odd part of k goes first, so that the loop meets only whole tiles.
  const index_t depth = j.k_end - j.k_begin;
  index_t tiles_left = depth > 0 ? (depth - 1) / TILE_K : 0;
  const int first_depth = (int)(depth - tiles_left * TILE_K);
  run a_chunks[MOST_PASSES], b_chunks[MOST_PASSES];
  fetch(&a_reader, first_depth, a_chunks);
  fetch(&b_reader, first_depth, b_chunks);
  advance(&a_reader, first_depth);
  advance(&b_reader, first_depth);
  stash(&a_reader, j.a.conjugated, a_chunks, stages, A_PITCH);
  stash(&b_reader, j.b.conjugated, b_chunks, stages + B_START, B_PITCH);
  barrier(CLK_LOCAL_MEM_FENCE);

  number sums[ITEM_M * ITEM_N], a[2][ITEM_M], b[2][ITEM_N];
  UNROLL
  for (int e = 0; e < ITEM_M * ITEM_N; e++) sums[e] = from_real(0);
  int stage = 0;
  read_depth(stages + my_row, stages + B_START + my_col, 0, a[0], b[0]);

  do {
    if (tiles_left > 0) {
      fetch(&a_reader, TILE_K, a_chunks);
      fetch(&b_reader, TILE_K, b_chunks);
    }
    advance(&a_reader, TILE_K);
    advance(&b_reader, TILE_K);
    UNROLL
    for (int p = 1; p < TILE_K; p++) {
      read_depth(stages + stage + my_row, stages + stage + B_START + my_col, p, a[p % 2], b[p % 2]);
      add_products(a[1 - p % 2], b[1 - p % 2], sums);
    }
    stage = STAGE - stage;
    stash(&a_reader, j.a.conjugated, a_chunks, stages + stage, A_PITCH);
    stash(&b_reader, j.b.conjugated, b_chunks, stages + stage + B_START, B_PITCH);
    barrier(CLK_LOCAL_MEM_FENCE);
    read_depth(stages + stage + my_row, stages + stage + B_START + my_col, 0, a[0], b[0]);
    add_products(a[1], b[1], sums);
  } while (tiles_left-- > 0);

  WRITE_SUMS(&j, sums, ITEM_M * ITEM_N, RUN_M, j.row + my_row + nth_row(e % ITEM_M),
             j.col + my_col + nth_col(e / ITEM_M));
}
