// A work-group takes one tile of SIDE x SIDE. DOWN neighbouring work-items share each column, and
// each loads DEPTH columns before it multiplies any.

#define DOWN 32
#define ACROSS (GROUP_SIZE / DOWN)
#define ITEM_ROWS (SIDE / DOWN)

// A work-item's part of a tile: rows `top`, top + DOWN and so on.
typedef struct {
  view a, x;
  tile t;
  index_t top;
  number row_xs[ITEM_ROWS], row_sums[ITEM_ROWS];
  packet col_xs[DEPTH], as[DEPTH][ITEM_ROWS];
} stream;

INLINE bool is_wanted(const stream *s, int k, index_t col) {
  return (col < s->t.cols.end) &
         is_within(stored_rows(s->a, s->t.rows, only(col)), s->top + k * DOWN);
}

// `full` says that all elements of the tile are stored.
INLINE void load_columns(stream *s, int first, bool full) {
  UNROLL
  for (int u = 0; u < DEPTH; u++) {
    const index_t col = s->t.cols.begin + first + u;
    global const uchar *start = s->a.base + (long)address(s->a, s->top, col) * SIZE_OF(A_TYPE);
    s->col_xs[u] =
        load_packet_if(full || col < s->t.cols.end, X_TYPE, s->x.base, col * s->x.row_stride, 1);
    UNROLL
    for (int k = 0; k < ITEM_ROWS; k++)
      s->as[u][k] = load_packet_if(full || is_wanted(s, k, col), A_TYPE, start, k * DOWN, 1);
  }
}

INLINE void multiply_columns(stream *s, int first, bool full, local number *col_shares) {
  UNROLL
  for (int u = 0; u < DEPTH; u++) {
    const number x =
        conjugate_if(s->a.conjugated != s->x.conjugated, packet_element(X_TYPE, s->col_xs[u], 0));
    number col_sum = from_real(0);
    UNROLL
    for (int k = 0; k < ITEM_ROWS; k++) {
      if (!full && !is_wanted(s, k, s->t.cols.begin + first + u)) continue;
      const number factor = packet_element(A_TYPE, s->as[u][k], 0);
      s->row_sums[k] = multiply_add(factor, x, s->row_sums[k]);
      col_sum = multiply_add(factor, s->row_xs[k], col_sum);
    }
    col_shares[(first + u) * (DOWN + 1)] = col_sum;
  }
}

// As in teams.cl, loads end the loop's body.
INLINE void add_columns(stream *s, int first, bool full, local number *col_shares) {
  if (!full) {
#pragma unroll 1
    for (; first < SIDE; first += ACROSS * DEPTH) {
      load_columns(s, first, full);
      multiply_columns(s, first, full, col_shares);
    }
    return;
  }
  load_columns(s, first, full);
#pragma unroll 1
  while (first + ACROSS * DEPTH < SIDE) {
    multiply_columns(s, first, full, col_shares);
    first += ACROSS * DEPTH;
    load_columns(s, first, full);
  }
  multiply_columns(s, first, full, col_shares);
}

KERNEL(symv_tiled, symv_params) {
  MASK_TRAPS;
  local number col_shares[SIDE][DOWN + 1], row_shares[ACROSS][SIDE];
  const view whole = OPEN_VIEW(a, A_TYPE, 0), x = OPEN_VIEW(x, X_TYPE, 0);
  view a = strict_triangle(whole);
  a.row_stride = 1;
  a.packed_by_rows = false;
  const bool image_conjugated = mirror_image(a).conjugated;
  const tile t = find_tile(GROUP_INDEX, whole, params);
  const int lane = LOCAL_INDEX % DOWN, strip = LOCAL_INDEX / DOWN;

  // conj(A) x is conj(A conj(x)), which leaves the many elements of A as they are.
  stream s = {a, x, t, t.rows.begin + lane};
  UNROLL
  for (int k = 0; k < ITEM_ROWS; k++)
    s.row_xs[k] =
        conjugate_if(image_conjugated, plain_element(x, min(s.top + k * DOWN, t.rows.end - 1), 0));
  const index_t last_row = t.rows.begin + SIDE - 1, last_col = t.cols.begin + SIDE - 1;
  if (last_row < t.rows.end && last_col < t.cols.end && is_stored(a, last_row, t.cols.begin) &&
      is_stored(a, t.rows.begin, last_col))
    add_columns(&s, strip * DEPTH, true, &col_shares[0][lane]);
  else
    add_columns(&s, strip * DEPTH, false, &col_shares[0][lane]);
  UNROLL
  for (int k = 0; k < ITEM_ROWS; k++) row_shares[strip][lane + k * DOWN] = s.row_sums[k];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int e = LOCAL_INDEX; e < 2 * SIDE; e += GROUP_SIZE) {
    const index_t col = t.cols.begin + e, row = t.rows.begin + e - SIDE;
    number sum = from_real(0);
    if (e < SIDE && col < t.cols.end) {
      for (int i = 0; i < DOWN; i++) sum += col_shares[e][i];
      WRITE_COL_SUM(t, col, conjugate_if(image_conjugated, sum));
    } else if (e >= SIDE && row < t.rows.end) {
      for (int i = 0; i < ACROSS; i++) sum += row_shares[i][e - SIDE];
      WRITE_ROW_SUM(t, whole, x, row, conjugate_if(a.conjugated, sum));
    }
  }
}
