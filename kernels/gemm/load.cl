// How a work-group shares out the reading of one input's tile, `extent` lines by TILE_K.
//
// The tile is cut into chunks of CHUNK neighbouring elements, and consecutive work-items take
// consecutive chunks, pass by pass. Lines past the matrix's edge repeat its last ones, so loads
// need no test there; what they add up to is never written.

#define MOST_PASSES ((MAX(TILE_M, TILE_N) * TILE_K / CHUNK + GROUP_SIZE - 1) / GROUP_SIZE)

typedef struct {
  int extent;
  bool along_k; // which way the chunks lie; like `extent`, a constant
  global const uchar *tile;
  index_t depth_stride;
  index_t offsets[MOST_PASSES];
} reader;

INLINE bool has_chunk(const reader *r, int pass) {
  const int chunks = r->extent * TILE_K / CHUNK;
  return chunks >= GROUP_SIZE ? pass < chunks / GROUP_SIZE : pass == 0 && LOCAL_INDEX < chunks;
}

// A chunk's place in the tile: `along` the way that chunks lie, and `across` it.
INLINE int chunk_along(const reader *r, int pass) {
  const uint per_line = (r->along_k ? TILE_K : r->extent) / CHUNK;
  return ((uint)LOCAL_INDEX % per_line + (uint)(pass * GROUP_SIZE) % per_line) * CHUNK;
}
INLINE int chunk_across(const reader *r, int pass) {
  const uint per_line = (r->along_k ? TILE_K : r->extent) / CHUNK;
  return (uint)LOCAL_INDEX / per_line + (uint)(pass * GROUP_SIZE) / per_line;
}
INLINE int chunk_outer(const reader *r, int pass) {
  return r->along_k ? chunk_across(r, pass) : chunk_along(r, pass);
}
INLINE int chunk_depth(const reader *r, int pass) {
  return r->along_k ? chunk_along(r, pass) : chunk_across(r, pass);
}

INLINE void advance(reader *r, index_t depth) {
  r->tile += (long)(depth * r->depth_stride) * SIZE_OF(INPUT_TYPE);
}

INLINE void open_reader(reader *r, view v, int extent, bool along_k, index_t first_line,
                        index_t lines, index_t k_begin) {
  r->extent = extent;
  r->along_k = along_k;
  r->tile = v.base;
  r->depth_stride = along_k ? 1 : v.col_stride;
  advance(r, k_begin);
  const index_t last = along_k ? lines - 1 : lines - 1 & -CHUNK;
  UNROLL
  for (int pass = 0; pass < MOST_PASSES; pass++)
    r->offsets[pass] = min(first_line + chunk_outer(r, pass), last) * (along_k ? v.row_stride : 1) +
                       chunk_depth(r, pass) * r->depth_stride;
}
