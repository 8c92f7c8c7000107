// How a work-group shares out the reading of one input's tile, `extent` by TILE_K.
//
// In memory the tile is a set of contiguous lines. They are cut into chunks of CHUNK elements, and
// consecutive work-items take consecutive chunks, pass by pass. A chunk's place is the sum of a
// part for the work-item and a constant for the pass, so that passes cost no registers.

#define MOST_PASSES ((MAX(TILE_M, TILE_N) * TILE_K / CHUNK + GROUP_SIZE - 1) / GROUP_SIZE)

typedef struct {
  int type, extent; // these three are constants
  bool along_k;     // which way the lines lie
#ifdef JOINS_LINES
  int lines_together; // a work-item takes the same chunk of this many neighbouring lines in turn
#endif
  global const uchar *first_chunk;
  index_t line_stride;
  index_t outer_left; // from the first chunk to the matrix's edge
#if STRUCTURED
  view matrix;
  index_t outer, depth; // of the first chunk
#endif
} reader;

// Even unused, that field changes how NVIDIA's compiler schedules the other mainloops.
#ifdef JOINS_LINES
#define TOGETHER(r) ((r)->lines_together)
#else
#define TOGETHER(r) 1
#endif

INLINE int chunks_a_line(const reader *r) { return (r->along_k ? TILE_K : r->extent) / CHUNK; }
INLINE int line_count(const reader *r) { return r->along_k ? r->extent : TILE_K; }

// Passes along a line need no address arithmetic, so a line gets no more items than keep it busy.
INLINE int items_a_line(const reader *r) {
  const int enough = MIN(GROUP_SIZE, MAX(32, GROUP_SIZE * TOGETHER(r) / line_count(r)));
  return MIN(chunks_a_line(r), enough);
}
INLINE int passes_a_line(const reader *r) { return chunks_a_line(r) / items_a_line(r); }

INLINE int item_along(const reader *r) { return (uint)LOCAL_INDEX % items_a_line(r) * CHUNK; }
INLINE int item_line(const reader *r) { return (uint)LOCAL_INDEX / items_a_line(r) * TOGETHER(r); }
INLINE int pass_along(const reader *r, int pass) {
  return pass / TOGETHER(r) % passes_a_line(r) * items_a_line(r) * CHUNK;
}
INLINE int pass_line(const reader *r, int pass) {
  const int together = TOGETHER(r);
  return pass / together / passes_a_line(r) * (GROUP_SIZE / items_a_line(r)) * together +
         pass % together;
}

INLINE int item_outer(const reader *r) { return r->along_k ? item_line(r) : item_along(r); }
INLINE int item_depth(const reader *r) { return r->along_k ? item_along(r) : item_line(r); }
INLINE int pass_outer(const reader *r, int pass) {
  return r->along_k ? pass_line(r, pass) : pass_along(r, pass);
}
INLINE int pass_depth(const reader *r, int pass) {
  return r->along_k ? pass_along(r, pass) : pass_line(r, pass);
}

INLINE bool has_chunk(const reader *r, int pass) {
  const int chunks = r->extent * TILE_K / CHUNK / TOGETHER(r), turn = pass / TOGETHER(r);
  return chunks >= GROUP_SIZE ? turn < chunks / GROUP_SIZE : turn == 0 && LOCAL_INDEX < chunks;
}

INLINE global const uchar *chunk_address(const reader *r, int pass) {
  return r->first_chunk + (long)r->line_stride * (pass_line(r, pass) * SIZE_OF(r->type)) +
         pass_along(r, pass) * SIZE_OF(r->type);
}

INLINE void advance(reader *r, index_t depth) {
  r->first_chunk += (long)depth * (r->along_k ? 1 : r->line_stride) * SIZE_OF(r->type);
#if STRUCTURED
  r->depth += depth;
#endif
}

INLINE reader open_reader(view v, int extent, bool along_k, int lines_together, index_t corner,
                          index_t edge, index_t k_begin) {
  reader r;
  r.type = v.type;
  r.extent = extent;
  r.along_k = along_k;
#ifdef JOINS_LINES
  r.lines_together = lines_together;
#endif
  r.line_stride = along_k ? v.row_stride : v.col_stride;
  const index_t outer = corner + item_outer(&r);
  r.outer_left = edge - outer;
  r.first_chunk = v.base + (long)outer * (along_k ? r.line_stride : 1) * SIZE_OF(v.type);
#if STRUCTURED
  r.matrix = v;
  r.outer = outer;
  r.depth = 0;
#endif
  advance(&r, k_begin + item_depth(&r));
  return r;
}
