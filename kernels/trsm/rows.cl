// What trsm and trmm share on a GPU. A group takes WIDTH columns of B, and each work-item keeps one
// row of them in registers. The triangle is taken a strip of STRIP columns at a time.

#define PACKET MIN(WIDTH, LONGEST_PACKET)
#define ROW_REALS (WIDTH * PARTS)

// The part of a row of A that lies in the strip; zero where it is not to be read.
INLINE void fetch_strip(const system *s, int row, int first, number *a) {
  const int end = row < s->order ? row + !has_unit_diagonal(s) : 0;
  UNROLL
  for (int p = 0; p < STRIP; p++) {
    a[p] = from_real(0);
    if (first + p < end) a[p] = load_number(A_TYPE, s->a.base, plain_address(s->a, row, first + p));
  }
}

INLINE void read_row(local const real *from, number *x) {
  UNROLL
  for (int c = 0; c < WIDTH; c += PACKET) load_local_packet(from + c * PARTS, PACKET, x + c);
}

INLINE void write_row(local real *to, const number *x) {
  UNROLL
  for (int c = 0; c < WIDTH; c += PACKET) store_local_packet(to + c * PARTS, PACKET, x + c);
}

INLINE void add_row(local const real *from, number factor, number *sums) {
  number x[WIDTH];
  read_row(from, x);
  UNROLL
  for (int c = 0; c < WIDTH; c++) sums[c] = fused_multiply_add(factor, x[c], sums[c]);
}
