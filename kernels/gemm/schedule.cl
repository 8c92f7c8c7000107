// Which part of C = alpha A B + beta C a work-group computes. Every mainloop starts here.
//
// B arrives transposed, so that both inputs are read alike: `outer` (m or n) by `depth` (k).

#define EXTENT(is_a) ((is_a) ? TILE_M : TILE_N)
#define LIES_ALONG_K(is_a) ((is_a) ? A_ALONG_K : B_ALONG_K)

#define OPEN_JOB(index, tile_m, tile_n) open_job(index, tile_m, tile_n, ARGUMENTS)

typedef struct {
  view a, b, c;
  number alpha, beta;
  fusion fused;
  index_t m, n, item;
  index_t row, col; // the tile's corner
  index_t k_begin, k_end;
  // The tile misses C's triangle, or the predicate is off. Its group sums nothing, but still passes
  // its barriers: PoCL miscompiles a return ahead of them.
  bool idle;
} job;

// Whether `rows` by `cols` elements of C from (row, col) on lie wholly outside its triangle.
INLINE bool misses_triangle(view c, index_t row, index_t col, index_t rows, index_t cols) {
  const index_t d = row - col + c.shift;
  return d - (cols - 1) > c.below || -d - (rows - 1) > c.above;
}

// Leaves out the depths at which all of `count` lines from `first` on hold only zeros.
INLINE void skip_zeros(job *j, view v, index_t first, index_t count) {
  if (v.outside != OUTSIDE_STORED_ZERO) return;
  const index_t begin = first + v.shift - v.below, end = first + count + v.shift + v.above;
  j->k_begin = max(j->k_begin, begin & -DEPTH_GRAIN);
  j->k_end = max(j->k_begin, min(j->k_end, end + DEPTH_GRAIN - 1 & -DEPTH_GRAIN));
}

// The rows of tiles that meet C's triangle, in one column of tiles.
typedef struct {
  index_t first, end;
} tile_span;

INLINE tile_span span_of_column(const job *j, index_t across, index_t tile_m, index_t tile_n) {
  const index_t left = across * tile_n - j->c.shift, right = left + tile_n;
  return (tile_span){max(left - j->c.above, (index_t)0) / tile_m,
                     (clamp(right + j->c.below, (index_t)0, j->m) + tile_m - 1) / tile_m};
}

// A triangle's tiles come folded into a grid of half the width, each long column with a short one
// at its end. So compute units get equal shares. Returns false for a place that has no tile.
INLINE bool unfold_tile(job *j, index_t down, index_t across, index_t height, index_t tile_m,
                        index_t tile_n) {
  const index_t partner = (j->n - 1) / tile_n - across;
  tile_span span = span_of_column(j, across, tile_m, tile_n);
  if (down >= span.end - span.first) {
    if (partner == across) return false;
    down = height - 1 - down;
    across = partner;
    span = span_of_column(j, across, tile_m, tile_n);
    if (down >= span.end - span.first) return false;
  }
  // Counted from the straight edge, neighbouring columns share their rows.
  j->row = (j->c.above < j->c.below ? span.end - 1 - down : span.first + down) * tile_m;
  j->col = across * tile_n;
  return true;
}

// In a kernel whose groups run for only microseconds, each division shows. Most are trivial there,
// and it has no triangles.
#ifdef SHORT_JOBS
#define HAS_TRIANGLES 0
INLINE index_t divided(index_t a, index_t b) { return a < b ? 0 : b == 1 ? a : a / b; }
#else
#define HAS_TRIANGLES 1
INLINE index_t divided(index_t a, index_t b) { return a / b; }
#endif

// Tiles are dealt out in bands a few tiles high, so that those that run together share their
// inputs in the cache. Under a triangular input, the tiles with the longest sums go first.
INLINE job open_job(index_t index, index_t tile_m, index_t tile_n, PARAMETERS(gemm_params)) {
  job j;
  j.m = (index_t)params.m;
  j.n = (index_t)params.n;
  const index_t k = (index_t)params.k, slice_depth = (index_t)params.slice_depth;
  const index_t tiles_down = (index_t)params.tiles_down;
  index_t tiles_across = (index_t)params.tiles_across;
  const index_t slices = (index_t)params.slices, band = (index_t)params.band_tiles;

  // Each slice of k writes a C of its own, unless slices.cl joins them.
  const index_t output = divided(index, tiles_down * tiles_across), item = divided(output, slices);
  j.a = OPEN_VIEW(a, A_LOADED, item);
  j.b = OPEN_VIEW(b, B_LOADED, item);
  j.c = OPEN_VIEW(c, OUTPUT_TYPE, params.joins_slices ? item : output);
  j.item = item;
  j.alpha = OPEN_SCALAR(alpha, item);
  j.beta = OPEN_SCALAR(beta, item);
  j.fused = OPEN_FUSION(item);

  index_t tile = index - output * tiles_down * tiles_across;
#ifdef GROUPED
  // Groups follow each other like the items of a batch. The host counts too many tiles, and those
  // that are left over come last.
  const group_columns mine = FIND_GROUP(tile / tiles_down, tile_n, j.n);
  tile = mine.is_found ? tile - mine.first_tile * tiles_down : 0;
  tiles_across = (mine.end - mine.begin - 1) / tile_n + 1;
#endif
  const index_t top = divided(tile, band * tiles_across) * band,
                height = min(band, tiles_down - top);
  const index_t within = tile - top * tiles_across;
  const index_t across = divided(within, height), down = top + within - across * height;
  j.row = (HAS_TRIANGLES && j.a.above < j.a.below ? tiles_down - 1 - down : down) * tile_m;
  j.col = (HAS_TRIANGLES && j.b.above < j.b.below ? tiles_across - 1 - across : across) * tile_n;
  j.idle = IS_SWITCHED_OFF(item);
  if (HAS_TRIANGLES && (index_t)params.tiles_across * tile_n < j.n)
    j.idle |= !unfold_tile(&j, down, across, tiles_down, tile_m, tile_n);

#ifdef GROUPED
  j.item = mine.item;
  j.a = OPEN_VIEW(a, A_LOADED, j.item);
  j.fused = OPEN_FUSION(j.item);
  j.col = mine.begin + across * tile_n;
  j.n = mine.end;
  j.idle = !mine.is_found;
#endif

  j.k_begin = (output - item * slices) * slice_depth;
  j.k_end = j.idle || IS_LATE_ZERO(j.alpha) ? j.k_begin : min(k, j.k_begin + slice_depth);
  if (!HAS_TRIANGLES) return j;
  skip_zeros(&j, j.a, j.row, tile_m);
  skip_zeros(&j, j.b, j.col, tile_n);
  return j;
}
