// Which elements of a matrix take part in a product with a vector. Zeros that are only structure
// never do, since zero times an infinite x would be NaN.

typedef struct {
  index_t begin, end; // end may lie before begin
} range;

INLINE bool is_within(range r, index_t i) { return (i >= r.begin) & (i < r.end); }

INLINE range overlap(range a, range b) { return (range){max(a.begin, b.begin), min(a.end, b.end)}; }

// The columns among `cols` in which any of `rows` has a stored element.
INLINE range stored_cols(view a, range rows, range cols) {
  return overlap(cols, (range){rows.begin + a.shift - a.below, rows.end + a.shift + a.above});
}

INLINE range stored_rows(view a, range rows, range cols) {
  return overlap(rows, (range){cols.begin - a.shift - a.above, cols.end - a.shift + a.below});
}

INLINE range only(index_t i) { return (range){i, i + 1}; }

INLINE view transposed(view a) {
  view t = a;
  t.row_stride = a.col_stride;
  t.col_stride = a.row_stride;
  t.below = a.above;
  t.above = a.below;
  t.shift = -a.shift;
  t.packed_by_rows = !a.packed_by_rows;
  return t;
}

// A triangle without its diagonal.
INLINE view strict_triangle(view a) {
  if (a.above == 0)
    a.above = -1;
  else
    a.below = -1;
  return a;
}

// The other half of a symmetric or Hermitian matrix, given the stored one.
INLINE view mirror_image(view a) {
  view image = transposed(a);
  image.conjugated = a.conjugated != (a.outside == OUTSIDE_MIRRORED_CONJUGATED);
  return image;
}

// Such a diagonal is left out of the loops over a matrix, and added at the end.
INLINE bool has_diagonal_apart(view a) {
  return a.diagonal != DIAGONAL_STORED || a.outside >= OUTSIDE_MIRRORED;
}

INLINE number diagonal_term(view a, view x, index_t row, index_t cols) {
  const index_t col = row + a.shift;
  if (!has_diagonal_apart(a) || col < 0 || col >= cols) return from_real(0);
  return scaled(element(a, row, col), plain_element(x, col, 0));
}

// Zeros, if not wanted.
INLINE packet load_packet_if(bool wanted, int type, global const void *base, index_t at,
                             int count) {
  packet r = zero_packet();
  if (wanted) r = load_packet(type, base, at, count);
  return r;
}
