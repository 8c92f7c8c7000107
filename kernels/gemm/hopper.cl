// The asynchronous mainloop, over atoms/hopper*.cl. A group stays on its compute unit and takes
// tile after tile. One work-item keeps a ring of STAGES tiles filling, while each of the other
// warpgroups sums 64 of a tile's columns; neither side waits for the other's write-back.

#define TILE_M (LINE * PANELS)
#define SUMMING_WARPS (TILE_N / 16)
#define B_START (TILE_M * LINE_BYTES)
#define STAGE_BYTES ((TILE_M + TILE_N) * LINE_BYTES)
#define BOX_BYTES (16 * LINE_BYTES)
#define WRITES_BOXES (OUTPUT_TYPE <= BF16)

// Local memory: the stages; BOXES boxes of C for each warp; three drafts of maps; the barriers.
#define BOXES_START (STAGES * STAGE_BYTES)
#define DRAFTS_START (BOXES_START + SUMMING_WARPS * BOXES * BOX_BYTES)
#define BARRIERS_START (DRAFTS_START + 3 * MAP_BYTES)
#define LOCAL_BYTES (BARRIERS_START + 16 * STAGES)

INLINE uint stage_tiles(ring r) { return r.space + r.stage * STAGE_BYTES; }

// The copy engine is slow to make up zeros, so the tile of a narrow input that lies along k gets
// only the lines that exist. What the rest holds goes into sums that are never written.
INLINE uint lines_to_copy(int extent, bool along_k, uint outer) {
  return along_k ? min((uint)extent, outer) : extent;
}

// Items with a list of offsets are mapped as a few of the very many that start at each multiple of
// their batch stride, which divides all offsets.
#ifdef HAS_TABLE
#define IS_LISTED(v) ((v).table_entry != 0)
#else
#define IS_LISTED(v) false
#endif
#define MAP_ORIGIN(v) (IS_LISTED(v) ? (v).offset & (v).batch_stride - 1 : (v).offset)
#define MAPPED_ITEM(name, item)                                                                    \
  (IS_LISTED(params.name)     ? (int)((params.name.offset + ITEM_OFFSET(name, item)) >>            \
                                  (31 - clz((int)params.name.batch_stride)))                   \
   : params.name.batch_stride ? (int)(item)                                                        \
                              : 0)

INLINE void map_operand(global uchar *map, uint draft, global const ushort *buffer, view_params v,
                        bool by_rows, uint rows, uint cols, uint items, uint box_lines) {
  write_map(map, draft, (global const uchar *)(buffer + MAP_ORIGIN(v)), by_rows ? cols : rows,
            by_rows ? rows : cols, by_rows ? v.row_stride : v.col_stride,
            IS_LISTED(v)     ? INT_MAX
            : v.batch_stride ? items
                             : 1,
            v.batch_stride, box_lines);
}

INLINE void load_tile(uint to, global const uchar *map, int extent, bool along_k, int outer,
                      int depth, int item, uint done) {
  if (along_k) load_box(to, map, depth, outer, item, done);
  UNROLL
  for (int i = 0; i < MAX(TILE_M, TILE_N); i += LINE)
    if (!along_k && i < extent) load_box(to + i * LINE_BYTES, map, outer + i, depth, item, done);
}

INLINE ring fill_stages(const job *j, global const uchar *maps, int a_item, int b_item, uint n,
                        ring r) {
  const uint lines = lines_to_copy(TILE_M, A_ALONG_K, j->m) + lines_to_copy(TILE_N, B_ALONG_K, n);
  for (index_t k = j->k_begin; k < j->k_end; k += LINE, r = next_stage(r, STAGES)) {
    await_phase(empty_barrier(r), r.phase ^ 1);
    arrive_expecting(full_barrier(r), lines * LINE_BYTES);
    load_tile(stage_tiles(r), maps, TILE_M, A_ALONG_K, j->row, k, a_item, full_barrier(r));
    load_tile(stage_tiles(r) + B_START, maps + MAP_BYTES, TILE_N, B_ALONG_K, j->col, k, b_item,
              full_barrier(r));
  }
  return r;
}

INLINE ring sum_stages(const job *j, uint warp, ring r, sum_t *sums) {
  UNROLL
  for (int e = 0; e < SUM_SETS * SUMS; e++) sums[e] = 0;
  const bool signals = LANE == 0;
  uint in_use = 0; // the empty barrier of the stage whose product is still running
  for (index_t k = j->k_begin; k < j->k_end; k += LINE, r = next_stage(r, STAGES)) {
    await_phase(full_barrier(r), r.phase);
    start_product(stage_tiles(r), stage_tiles(r) + B_START + warp / 4 * LINE * LINE_BYTES, sums);
    if (signals && in_use) arrive(in_use);
    in_use = empty_barrier(r);
  }
  finish_products(sums);
  if (signals && in_use) arrive(in_use);
  return r;
}

// The copy engine cannot write an odd layout or a triangle, so the warp does, a column at a time.
INLINE void copy_box_out(const job *j, uint box, index_t row, index_t col) {
#pragma unroll 4
  for (int line = 0; line < 16; line++) {
    global ushort *column =
        (global ushort *)j->c.base + (row + (long)(col + line) * j->c.col_stride);
    const ushort upper = box_element(box, line, LANE), lower = box_element(box, line, LANE + 32);
    if (is_output(j, row + LANE, col + line)) column[LANE] = upper;
    if (is_output(j, row + LANE + 32, col + line)) column[LANE + 32] = lower;
  }
}

#if WRITES_BOXES
// Stages leave too little of the first cache for scattered loads, so C comes in through a box too.
// What lies past an edge is never written, so any value serves there.
INLINE void read_old_box(const job *j, bool is_mapped, uint box, index_t row, index_t col,
                         float *old) {
  global const ushort *c = (global const ushort *)j->c.base;
  if (is_mapped && LANE == 0) await_oldest_store();
  join_warp();
  if (is_mapped) {
    const uint along = LANE % 8 * 8;
    UNROLL
    for (uint line = LANE / 8, i = 0; i < 4; line += 4, i++)
      if (row + along < j->m & col + line < j->n)
        copy_into_box(box, line, along, c + row + along + (long)(col + line) * j->c.col_stride);
    await_copies();
  } else {
    ushort bits[32];
    EACH(32, 1) {
      const index_t down = row + LANE + i % 2 * 32;
      bits[i] =
          is_output(j, down, col + i / 2) ? c[down + (long)(col + i / 2) * j->c.col_stride] : 0;
    }
    EACH(32, 1) set_box_element(box, i / 2, LANE + i % 2 * 32, bits[i]);
  }
  join_warp();
  read_box(box, old);
}

#undef ADD_OLD_VALUES
#define ADD_OLD_VALUES(size, length)                                                               \
  float old[size];                                                                                 \
  read_old_box(&j, c_map, boxes + first / SUBTILE % BOXES * BOX_BYTES,                             \
               j.row + first / SUBTILE * LINE, col, old);                                          \
  EACH(size, 1) x[i] = add_scaled(x[i], j.beta, old[i])
#endif

// Asks for a warp's part of C while its sums are being made.
INLINE void prefetch_old_values(const job *j, index_t col) {
  const index_t across = col + LANE % 16;
  for (index_t down = j->row + LANE / 16 * (LINE_BYTES / SIZE_OF(OUTPUT_TYPE));
       down < j->row + TILE_M; down += 2 * LINE_BYTES / SIZE_OF(OUTPUT_TYPE))
    if (is_output(j, down, across))
      prefetch_line(j->c.base + (down + (long)across * j->c.col_stride) * SIZE_OF(OUTPUT_TYPE));
}

// A 16-bit C leaves through local memory, where scattered pairs become whole lines. `map` is null
// if the copy engine cannot write them. Nor can it stop at the end of a group.
INLINE void write_box(const job *j, global const uchar *map, uint boxes, index_t col,
                      const float *values, uint b, int item) {
  const uint box = boxes + b % BOXES * BOX_BYTES;
#ifdef GROUPED
  if (col >= j->n) return;
  if (col + 16 > j->n && LANE == 0) await_all_stores();
  if (col + 16 > j->n) map = 0;
#endif
  if (map && LANE == 0) await_oldest_store();
  join_warp();
  round_into_box(box, values);
  publish_local_writes();
  join_warp();
  if (!map) copy_box_out(j, box, j->row + b * LINE, col);
  if (map && LANE == 0) store_box(box, map, j->row + b * LINE, col, item);
}

KERNEL(gemm_hopper, gemm_params) {
  local uchar space[LOCAL_BYTES + 1023];
  const index_t tiles = (index_t)WANTED_TILES, groups = (index_t)params.groups;
  const uint m = (uint)params.m, n = (uint)params.n, k = (uint)params.k, items = (uint)params.batch;
  global uchar *maps = OPEN_POINTER(work, F32, GROUP_INDEX);
  global uchar *c_map = WRITES_BOXES && params.maps_output ? maps + 2 * MAP_BYTES : 0;
  const uint start = local_address(space) + 1023 & ~1023u;
  ring r = {start, start + BARRIERS_START, 0, 0};

  const uint warp = warp_index(), draft = r.space + DRAFTS_START + warp * MAP_BYTES;
  if (warp == 0)
    map_operand(maps, draft, a_buffer, params.a, A_ALONG_K, m, k, items,
                A_ALONG_K ? lines_to_copy(TILE_M, true, m) : LINE);
  if (warp == 1)
    map_operand(maps + MAP_BYTES, draft, b_buffer, params.b, B_ALONG_K, n, k, items,
                B_ALONG_K ? lines_to_copy(TILE_N, true, n) : LINE);
  if (warp == 2 && c_map) map_operand(c_map, draft, c_buffer, params.c, false, m, n, items, 16);
  if (warp == 3) create_ring(r, STAGES, 1, SUMMING_WARPS, LANE);
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

  if (warp >= SUMMING_WARPS) {
    if (TILE_N > LINE) give_up_registers();
    if (LOCAL_INDEX != 32 * SUMMING_WARPS) return;
    acquire_map(maps);
    acquire_map(maps + MAP_BYTES);
    for (index_t tile = GROUP_INDEX; tile < tiles; tile += groups) {
      const job j = OPEN_JOB(tile, TILE_M, TILE_N);
      r = fill_stages(&j, maps, MAPPED_ITEM(a, j.item), MAPPED_ITEM(b, j.item), n, r);
    }
  } else {
    if (TILE_N > LINE) take_registers();
    if (c_map && LANE == 0) acquire_map(c_map);
    for (index_t tile = GROUP_INDEX; tile < tiles; tile += groups) {
      const job j = OPEN_JOB(tile, TILE_M, TILE_N);
      const index_t col = j.col + 16 * warp;
      sum_t sums[SUM_SETS * SUMS];
      if (!is_zero(j.beta) && !j.idle) prefetch_old_values(&j, col);
      float row_biases[2 * PANELS];
      load_row_biases(&j, row_biases);
      r = sum_stages(&j, warp, r, sums);
#if WRITES_BOXES
      const uint boxes = r.space + BOXES_START + warp * BOXES * BOX_BYTES;
      const int c_item = MAPPED_ITEM(c, j.item);
      FINISH_SUMS(sums, 0, SUMS, 2, j.row + sum_row(e), col + sum_col(e),
                  write_box(&j, c_map, boxes, col, x, first / SUBTILE, c_item));
#elif OUTPUT_TYPE == RESIDUES
      const uint box = r.space + BOXES_START + warp * BOXES * BOX_BYTES;
      if (!j.idle) write_warp_residues(&j, OPEN_MODULUS(&j), box, col, sums);
#else
      WRITE_SUMS(&j, sums, SUMS, 2, j.row + sum_row(e), col + sum_col(e));
#endif
    }
    if (c_map && LANE == 0) await_all_stores();
  }
}
