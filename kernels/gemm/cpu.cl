// The CPU mainloop. Each work-item is a core's worth of work: it takes whole tiles of C, and packs
// their inputs into scratch of its own, in blocks that stay in its caches.

// B is packed this many columns at a time, just ahead of their first use.
#define CHUNK_N (PANEL_N * LANE_NUMBERS)
// Packing B does not pay for up to this many blocks of A. Wide vectors make a block taller.
#define FEW_BLOCKS (IS_WIDE ? 1 : 4)

#if WHOLE_SUMS
INLINE lanes whole_multiple(number factor, lanes x) {
  return WIDE(as_float)((uint)(int)factor * WIDE(as_uint)(x));
}
INLINE lanes sums_as_numbers(lanes x) { return WIDE(convert_float)(WIDE(as_int)(x)); }
#else
INLINE lanes sums_as_numbers(lanes x) { return x; }
#endif

INLINE global uchar *column_of(const job *j, index_t col) {
  return j->c.base + (long)col * j->c.col_stride * SIZE_OF(OUTPUT_TYPE);
}

// What epilogue.cl does to a packet, for a whole vector of rows.
INLINE lanes finish_lanes(const job *j, index_t row, index_t col, lanes sums) {
  global const uchar *old = column_of(j, col);
#if OUTPUT_TYPE == I32
  lanes x = whole_multiple(j->alpha, sums);
  if (!is_zero(j->beta)) x = add_sums(x, whole_multiple(j->beta, load_lanes(I32, old, row)));
#else
  lanes x = sums_as_numbers(sums);
  const fusion f = j->fused;
  if (HAS_SCALES(f) && !IS_LATE_ZERO(j->alpha))
    x *= (f.row_scale.type ? load_lanes(f.row_scale.type, f.row_scale.base, row) : (lanes)1) *
         (f.col_scale.type ? fused_element(f.col_scale, col) : 1);
  x = scaled_lanes(j->alpha, x);
  if (!is_zero(j->beta)) x += scaled_lanes(j->beta, load_lanes(OUTPUT_TYPE, old, row));
  if (FUSES && f.row_bias.type) x += load_lanes(f.row_bias.type, f.row_bias.base, row);
  if (FUSES && f.col_bias.type) x += fused_element(f.col_bias, col);
  ACTIVATE_EACH(f, lanes, x, )
  if (FUSES && f.gate.type) {
    real gates[LANES];
    for (int i = 0; i < LANES; i++) gates[i] = gate_element(f, row + i, col);
    x *= WIDE(vload)(0, gates);
  }
#endif
  return x;
}

// Writes `rows` of a column, whose sums start with that of row `top`. `own` are the rows that no
// other worker writes: a last vector may overlap those of them that are not among `rows`.
INLINE void write_column(const job *j, range rows, range own, index_t col, index_t top,
                         global const number *sums) {
  global uchar *column = column_of(j, col);
  if (own.end - own.begin < LANE_NUMBERS) {
    view c = j->c;
    c.row_stride = 1;
#pragma unroll 1
    for (long row = rows.begin; row < rows.end; row++)
      write_element(c, j->fused, j->alpha, j->beta, row, col, as_sum(sums[row - top]));
    return;
  }
  if (rows.begin >= rows.end) return;
  // The last vector may overlap the one before, so it reads C first and writes it last.
  const index_t last = max(rows.end - LANE_NUMBERS, own.begin);
  lanes tail = finish_lanes(j, last, col, load_lanes(NUMBER_TYPE, sums, last - top));
  if (rows.end - rows.begin < LANE_NUMBERS)
    tail = select(load_lanes(OUTPUT_TYPE, column, last), tail,
                  LANES_WITHIN(rows.begin - last, rows.end - last));
#pragma unroll 1
  for (index_t row = rows.begin; row < last; row += LANE_NUMBERS)
    store_lanes(OUTPUT_TYPE, column, row,
                finish_lanes(j, row, col, load_lanes(NUMBER_TYPE, sums, row - top)));
  store_lanes(OUTPUT_TYPE, column, last, tail);
}

// `spare` is room for the sums, with a vector on either side that may be read.
INLINE void write_patch(const job *j, range tile_rows, index_t row, index_t col, int cols,
                        const lanes *sums, global lanes *spare) {
  const index_t d = row - col + j->c.shift;
  const bool meets_diagonal = d - PANEL_N < 0 && d + PANEL_M > 0;
  const bool is_hermitian = IS_COMPLEX && meets_diagonal && j->c.diagonal == DIAGONAL_REAL;
  // A fused epilogue is too long to compile once for each vector.
  if (!FUSES && row + PANEL_M <= j->m && cols == PANEL_N &&
      is_stored(j->c, row + PANEL_M - 1, col) && is_stored(j->c, row, col + PANEL_N - 1) &&
      !is_hermitian) {
    UNROLL
    for (int e = 0; e < PATCH_VECTORS; e++) {
      const index_t top = row + e % PANEL_VECTORS * LANE_NUMBERS, at = col + e / PANEL_VECTORS;
      store_lanes(OUTPUT_TYPE, column_of(j, at), top, finish_lanes(j, top, at, sums[e]));
    }
    return;
  }
  UNROLL
  for (int e = 0; e < PATCH_VECTORS; e++) spare[e] = sums[e];
#pragma unroll 1
  for (int c = 0; c < cols; c++) {
    const range own = stored_rows(j->c, tile_rows, only(col + c));
    write_column(j, overlap(own, (range){row, row + PANEL_M}), is_hermitian ? only(0) : own,
                 col + c, row, (global const number *)spare + c * PANEL_M);
  }
}

// The depths among `depths` at which `count` lines from `first` on are not all zeros.
INLINE range nonzero_depths(view v, index_t first, int count, range depths) {
  return v.outside < OUTSIDE_MIRRORED ? stored_cols(v, (range){first, first + count}, depths)
                                      : depths;
}

// One block of k, within a tile.
typedef struct {
  range depths;
  bool is_first, is_last;
} block;

// Whether a sum over `depths` has work in this block. An empty one has some in exactly one.
INLINE bool has_work(block b, range depths) {
  return (b.is_last || depths.begin < b.depths.end) &&
         (b.is_first || max(depths.end, depths.begin + 1) > b.depths.begin);
}

INLINE void prefetch_patch(const job *j, index_t row, index_t col, int rows, int cols) {
#if PREFETCH
  global const uchar *at = j->c.base + (long)(row + col * j->c.col_stride) * SIZE_OF(OUTPUT_TYPE);
  for (int c = 0; c < cols; c++, at += (long)j->c.col_stride * SIZE_OF(OUTPUT_TYPE)) {
    for (int byte = 0; byte < 64 + rows * SIZE_OF(OUTPUT_TYPE); byte += 64)
      __builtin_prefetch(at + byte, 1, 2);
  }
#endif
}

// A worker's scratch.
typedef struct {
  global number *a_panels, *b_panels;
  global lanes *finished, *partial;
} workspace;

// Between blocks of k the sums wait in `kept`, so C is touched once and rounded once.
static __attribute__((noinline)) void multiply_patch(const job *j, block b, range tile_rows,
                                                     index_t row, index_t col,
                                                     global const number *a_panel, b_panel columns,
                                                     global lanes *kept, global lanes *finished) {
  const range of_rows = nonzero_depths(j->a, row, PANEL_M, (range){j->k_begin, j->k_end});
  range all = nonzero_depths(j->b, col, PANEL_N, of_rows);
  if (all.begin >= all.end) all = (range){of_rows.begin, of_rows.begin};
  if (misses_triangle(j->c, row, col, PANEL_M, PANEL_N) || !has_work(b, all)) return;
  const index_t k = b.depths.begin;
  const bool has_begun = !b.is_first && all.begin < k;
  const bool goes_on = !b.is_last && max(all.end, all.begin + 1) > b.depths.end;
  const int rows = min((index_t)PANEL_M, j->m - row);
  if (!goes_on) prefetch_patch(j, row, col, rows, columns.cols);
#if PREFETCH
  if (has_begun || goes_on) {
    UNROLL
    for (int byte = 0; byte < PATCH_VECTORS * sizeof(lanes); byte += 64)
      __builtin_prefetch((global const uchar *)kept + byte, 1, 2);
  }
#endif
  const range own = overlap(all, b.depths);
  lanes sums[PATCH_VECTORS];
  multiply_panels(a_panel, columns, (range){own.begin - k, own.end - k},
                  (rows + LANE_NUMBERS - 1) / LANE_NUMBERS, diagonal_of(j->a, row, k),
                  diagonal_of(j->b, col, k), sums);
  if (has_begun) {
    UNROLL
    for (int e = 0; e < PATCH_VECTORS; e++) sums[e] = add_sums(sums[e], kept[e]);
  }
  if (goes_on) {
    UNROLL
    for (int e = 0; e < PATCH_VECTORS; e++) kept[e] = sums[e];
  } else {
    const job copy = *j; // which no store can change
    write_patch(&copy, tile_rows, row, col, columns.cols, sums, finished);
  }
}

// No element of C is written while a later patch has yet to pack or read the same element of an
// input. So the input beside a triangle may be C itself, if the tile spans the triangle.
INLINE void multiply_block(const job *j, block b, int rows, int cols, workspace w) {
  const range all = {j->k_begin, j->k_end}, tile_rows = {j->row, j->row + rows};
  const index_t k = b.depths.begin;
  const int depth = b.depths.end - k, most_height = BLOCK_PANELS * PANEL_M;
  const int patches_across = (cols + PANEL_N - 1) / PANEL_N;
  const bool reads_b_in_place = B_TYPE == NUMBER_TYPE && rows <= FEW_BLOCKS * most_height &&
                                j->b.col_stride == 1 && !(IS_COMPLEX && j->b.conjugated) &&
                                j->b.below && j->b.above;
  bool has_b = false;
  // A lower triangle goes from the bottom up, by blocks and by panels.
  const int last_top = (rows - 1) / most_height * most_height;
  for (int passed = 0; passed < rows; passed += most_height) {
    const int top = j->a.above == 0 ? last_top - passed : passed;
    const int height = min(most_height, rows - top), panels = (height + PANEL_M - 1) / PANEL_M;
    const range of_rows = nonzero_depths(j->a, j->row + top, panels * PANEL_M, all);
    if (!has_work(b, of_rows)) continue;
    pack_a(j->a, j->row + top, height, k, depth, w.a_panels);
    global lanes *kept = w.partial + top / PANEL_M * patches_across * PATCH_VECTORS;
    for (int c = 0; c < cols; c += PANEL_N) {
      // With one block of A, each chunk of B is used at once and never again.
      global number *packed = w.b_panels + (rows > most_height ? c : c % CHUNK_N) * BLOCK_K;
      b_panel columns = {packed, BLOCK_K, min(PANEL_N, cols - c)};
      if (reads_b_in_place) {
        columns.start = (global const number *)j->b.base + plain_address(j->b, j->col + c, k);
        columns.pitch = j->b.row_stride;
      } else if (!has_b && c % CHUNK_N == 0 &&
                 has_work(b, nonzero_depths(j->b, j->col + c, CHUNK_N, all))) {
        pack_b(j->b, j->col + c, min(CHUNK_N, cols - c), k, depth, packed);
      }
      for (int done = 0; done < panels; done++, kept += PATCH_VECTORS) {
        const int r = (j->a.above == 0 ? panels - 1 - done : done) * PANEL_M;
        multiply_patch(j, b, tile_rows, j->row + top + r, j->col + c, w.a_panels + r * BLOCK_K,
                       columns, kept, w.finished);
      }
    }
    has_b = true;
  }
}

// Apart from the kernel, whose body PoCL compiles three times.
static __attribute__((noinline)) void multiply_tile(const job *j, int tile_m, int tile_n,
                                                    workspace w) {
  const int rows = min((index_t)tile_m, j->m - j->row), cols = min((index_t)tile_n, j->n - j->col);
  const index_t blocks = max((j->k_end - j->k_begin + BLOCK_K - 1) / BLOCK_K, (index_t)1);
  const index_t even_depth = (j->k_end - j->k_begin + blocks - 1) / blocks + 15 & -16;
  for (index_t index = 0; index < blocks; index++) {
    const index_t k = j->k_begin + index * even_depth;
    const block b = {{k, min(j->k_end, k + even_depth)}, index == 0, index == blocks - 1};
    multiply_block(j, b, rows, cols, w);
  }
}

KERNEL(gemm_cpu, gemm_params) {
  MASK_TRAPS;
  const int tile_m = (int)params.tile_m, tile_n = (int)params.tile_n;
  const index_t tiles = (index_t)params.tiles, workers = (index_t)params.groups;
  global number *scratch = (global number *)OPEN_POINTER(work, NUMBER_TYPE, GROUP_INDEX);
  global lanes *margin = (global lanes *)(scratch + params.partial_sums);
  const workspace w = {scratch, scratch + params.b_panels, margin + 1, margin + PATCH_VECTORS + 2};
  margin[0] = margin[PATCH_VECTORS + 1] = 0;
  // Of many tiles a worker takes runs, so that small neighbours do not share its lines of cache.
  const index_t run = max(tiles / workers / 16, (index_t)1);
  for (index_t done = 0;; done++) {
    const index_t tile = job_in_round(done / run, GROUP_INDEX, workers) * run + done % run;
    if (tile >= tiles) break;
    job j = OPEN_JOB(tile, tile_m, tile_n);
    // Through C's own pointer, which is `restrict`.
    if (params.in_place == A_IN_PLACE) j.a.base = j.c.base;
    if (params.in_place == B_IN_PLACE) j.b.base = j.c.base;
    if (!j.idle) multiply_tile(&j, tile_m, tile_n, w);
  }
}
