// Substitution and multiplication on a CPU, with vectors that run across B's columns. The triangle
// and a panel of B are copied to private memory, and four rows at a time are summed in registers.

#define WIDTH (VECTORS * LANE_NUMBERS)
#define STRIP 4

// Strip by strip, each as far as its own corner, with the rows of a strip side by side.
#define STRIP_START(first) ((first) * ((first) + STRIP) / 2)

typedef union {
  lanes vectors[ORDER][VECTORS];
  number numbers[ORDER][WIDTH];
} panel;

// Rows past the edge are those of the identity.
INLINE void copy_triangle(const system *s, number *strips) {
  for (int first = 0; first < s->order; first += STRIP)
    for (int p = 0; p < first + STRIP; p++)
      for (int r = 0; r < STRIP; r++) {
        const int row = first + r;
        const bool stored = row < s->order && p < row + !has_unit_diagonal(s);
        strips[STRIP_START(first) + p * STRIP + r] =
            stored ? plain_element(s->a, row, p) : from_real(p == row);
      }
}

// Moves LANE_NUMBERS rows of vector v, from `row` on, where B's columns are contiguous.
INLINE void move_square(const system *s, int row, index_t col, int v, panel *x, bool inwards) {
  const int step = (int)s->b.row_stride, lowest = step < 0 ? row + LANE_NUMBERS - 1 : row;
  const index_t at = plain_address(s->b, lowest, col + v * LANE_NUMBERS);
  lanes square[LANE_NUMBERS];
  UNROLL
  for (int i = 0; i < LANE_NUMBERS; i++)
    square[i] = inwards ? load_lanes(B_TYPE, s->b.base, at + i * s->b.col_stride)
                        : x->vectors[lowest + i * step][v];
  transpose_square(square);
  UNROLL
  for (int i = 0; i < LANE_NUMBERS; i++)
    if (inwards)
      x->vectors[lowest + i * step][v] = square[i];
    else
      store_lanes(B_TYPE, s->b.base, at + i * s->b.col_stride, square[i]);
}

// Walks B the way that it lies in memory: whole vectors first, then what they leave.
INLINE void move_panel(const system *s, index_t col, panel *x, bool inwards) {
  const int width = min((index_t)WIDTH, s->end_col - col), vectors = width / LANE_NUMBERS;
  int whole_rows = 0;
  if (s->b.col_stride == 1) {
    for (; whole_rows < s->order; whole_rows++)
      for (int v = 0; v < vectors; v++) {
        const index_t at = plain_address(s->b, whole_rows, col + v * LANE_NUMBERS);
        if (inwards)
          x->vectors[whole_rows][v] = load_lanes(B_TYPE, s->b.base, at);
        else
          store_lanes(B_TYPE, s->b.base, at, x->vectors[whole_rows][v]);
      }
  } else if (abs(s->b.row_stride) == 1 && s->order >= LANE_NUMBERS) {
    whole_rows = s->order; // the last square may overlap the one before
    for (int v = 0; v < vectors; v++)
      for (int row = 0; row < whole_rows; row += LANE_NUMBERS)
        move_square(s, min(row, whole_rows - LANE_NUMBERS), col, v, x, inwards);
  }
  for (int c = 0; c < width; c++)
    for (int row = c < vectors * LANE_NUMBERS ? whole_rows : 0; row < s->order; row++)
      if (inwards)
        x->numbers[row][c] = load_b(s, row, col + c);
      else
        store_b(s, row, col + c, x->numbers[row][c]);
}

#if IS_COMPLEX
INLINE lanes plus_product(lanes sum, number a, lanes x) {
  return sum + a.x * x + a.y * lanes_times_i(x);
}
INLINE lanes minus_product(lanes sum, number a, lanes x) {
  return sum - a.x * x - a.y * lanes_times_i(x);
}

#else
INLINE lanes plus_product(lanes sum, number a, lanes x) { return sum + a * x; }
INLINE lanes minus_product(lanes sum, number a, lanes x) { return sum - a * x; }

#endif

INLINE void solve_strip(const system *s, const number *a, long first, panel *x) {
  lanes rest[STRIP][VECTORS];
  UNROLL
  for (int e = 0; e < STRIP * VECTORS; e++)
    rest[e / VECTORS][e % VECTORS] =
        scaled_lanes(s->alpha, x->vectors[first + e / VECTORS][e % VECTORS]);
#pragma unroll STRIP
  for (long p = 0; p < (first & -STRIP); p++) {
    UNROLL
    for (int e = 0; e < STRIP * VECTORS; e++) {
      const int r = e / VECTORS, v = e % VECTORS;
      rest[r][v] = minus_product(rest[r][v], a[p * STRIP + r], x->vectors[p][v]);
    }
  }
  UNROLL
  for (int e = 0; e < STRIP * VECTORS; e++) {
    const int p = e / VECTORS, v = e % VECTORS;
    const number *column = a + (first + p) * STRIP;
    const lanes solved = has_unit_diagonal(s) ? rest[p][v] : divide_lanes(rest[p][v], column[p]);
    x->vectors[first + p][v] = solved;
    UNROLL
    for (int r = 0; r < STRIP; r++)
      if (r > p) rest[r][v] = minus_product(rest[r][v], column[r], solved);
  }
}

// The rows above the strip must still be B's own.
INLINE void multiply_strip(const system *s, const number *a, long first, panel *x) {
  lanes sums[STRIP][VECTORS];
  UNROLL
  for (int e = 0; e < STRIP * VECTORS; e++) {
    const int r = e / VECTORS, v = e % VECTORS;
    const lanes own = x->vectors[first + r][v];
    // A real unit diagonal can be multiplied like any other.
    sums[r][v] =
        IS_COMPLEX && has_unit_diagonal(s) ? own : plus_product(0, a[(first + r) * STRIP + r], own);
    UNROLL
    for (int p = 0; p < STRIP; p++)
      if (p < r)
        sums[r][v] = plus_product(sums[r][v], a[(first + p) * STRIP + r], x->vectors[first + p][v]);
  }
#pragma unroll STRIP
  for (long p = 0; p < (first & -STRIP); p++) {
    UNROLL
    for (int e = 0; e < STRIP * VECTORS; e++) {
      const int r = e / VECTORS, v = e % VECTORS;
      sums[r][v] = plus_product(sums[r][v], a[p * STRIP + r], x->vectors[p][v]);
    }
  }
  UNROLL
  for (int e = 0; e < STRIP * VECTORS; e++)
    x->vectors[first + e / VECTORS][e % VECTORS] =
        scaled_lanes(s->alpha, sums[e / VECTORS][e % VECTORS]);
}

INLINE void replace_panels(const system *s, bool solves) {
  const int rows = s->order + STRIP - 1 & -STRIP;
  number strips[STRIP_START(ORDER)];
  panel x;
  copy_triangle(s, strips);
  for (index_t col = s->first_col; col < s->end_col; col += WIDTH) {
    // What lies past B's edges is never stored, but must not be slow to compute with.
    for (int row = col + WIDTH > s->end_col ? 0 : s->order; row < rows; row++)
      for (int v = 0; v < VECTORS; v++) x.vectors[row][v] = 0;
    move_panel(s, col, &x, true);
    for (int first = 0; solves && first < rows; first += STRIP)
      solve_strip(s, strips + STRIP_START(first), first, &x);
    for (int first = rows - STRIP; !solves && first >= 0; first -= STRIP)
      multiply_strip(s, strips + STRIP_START(first), first, &x);
    move_panel(s, col, &x, false);
  }
}

KERNEL(trsm_cpu, triangle_params) {
  MASK_TRAPS;
  const system s = OPEN_SYSTEM();
  replace_panels(&s, true);
}

KERNEL(trmm_cpu, triangle_params) {
  MASK_TRAPS;
  const system s = OPEN_SYSTEM();
  replace_panels(&s, false);
}
