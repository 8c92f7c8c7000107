// A CPU's innermost loops. They keep a patch of C, PANEL_VECTORS vectors by PANEL_N columns, in
// registers. The zeros beside a triangle must not count, since zero times Inf would be NaN.

#define PATCH_VECTORS (PANEL_VECTORS * PANEL_N)

// Vectors of 64 bytes come with 32 registers, and with masks that cost nothing.
#define IS_WIDE (LANES == (IS_DOUBLE ? 8 : 16))

// Complex products are summed as A times B's real parts, and A times its imaginary parts.
typedef struct {
  lanes sums[PANEL_N * PARTS][PANEL_VECTORS];
  global const lanes *a;
  global const real *b[PANEL_N];
} patch;

#define EACH_FACTOR(f)                                                                             \
  UNROLL                                                                                           \
  for (int f = 0; f < PANEL_N * PARTS; f++)
#define EACH_VECTOR(v)                                                                             \
  UNROLL                                                                                           \
  for (int v = 0; v < PANEL_VECTORS; v++)

INLINE real factor_of(const patch *x, int f, long p) {
  return x->b[f / PARTS][p * PARTS + f % PARTS];
}

// `vectors` is a constant.
INLINE void add_depths(patch *x, range depths, int vectors) {
#pragma unroll 2
  for (long p = depths.begin; p < depths.end; p++) {
    EACH_FACTOR(f) {
      EACH_VECTOR(v) {
        if (v < vectors) x->sums[f][v] += x->a[p * PANEL_VECTORS + v] * factor_of(x, f, p);
      }
    }
  }
}

// A triangle's diagonal, as a panel meets it: line i of the panel ends or starts at depth
// `corner` + i. A unit diagonal has no imaginary part, not even zero.
typedef struct {
  bool ends, starts, is_unit;
  index_t corner;
} diagonal;

INLINE diagonal diagonal_of(view v, index_t line, index_t k) {
  const bool has_zeros = v.outside < OUTSIDE_MIRRORED;
  return (diagonal){has_zeros && v.above == 0, has_zeros && v.below == 0 && v.above != 0,
                    IS_COMPLEX && v.diagonal == DIAGONAL_UNIT, line + v.shift - k};
}

// The depths at which the diagonal crosses `count` lines from `first` on.
INLINE range crossing(diagonal d, int first, int count, range depths) {
  return overlap(depths, (range){d.corner + first, d.corner + first + count});
}

// The depths at which all of `count` lines lie off the diagonal, within the triangle.
INLINE range clear_of(diagonal d, int count, range depths) {
  if (d.ends) depths.end = min(depths.end, d.corner);
  if (d.starts) depths.begin = max(depths.begin, d.corner + count);
  return depths;
}

// Where A's diagonal crosses vector `crossed`. That and `ends` are constants.
INLINE void add_stair(patch *x, diagonal d, range depths, int crossed, bool ends) {
  const range own = crossing(d, crossed * LANE_NUMBERS, LANE_NUMBERS, depths);
  // How far each lane lies within the triangle.
  lanes margin = LANE_PLACES - (real)(own.begin - d.corner - crossed * LANE_NUMBERS);
  if (!ends) margin = -margin;
#if IS_COMPLEX
  margin.odd -= (real)d.is_unit;
#endif
#pragma unroll 1
  for (long p = own.begin; p < own.end; p++, margin += ends ? -1 : 1) {
    EACH_FACTOR(f) {
      EACH_VECTOR(v) {
        if (ends ? v < crossed : v > crossed) continue;
        const lanes sum = x->sums[f][v] + x->a[p * PANEL_VECTORS + v] * factor_of(x, f, p);
        x->sums[f][v] = v == crossed ? select(x->sums[f][v], sum, margin >= 0) : sum;
      }
    }
  }
}

// Where B's diagonal crosses the panel.
INLINE void add_corner(patch *x, diagonal d, range depths, int vectors) {
  const range own = crossing(d, 0, PANEL_N, depths);
#pragma unroll 1
  for (long p = own.begin; p < own.end; p++) {
    const int crossed = p - d.corner;
    EACH_FACTOR(f) {
      const int margin = d.ends ? f / PARTS - crossed : crossed - f / PARTS;
      if (margin < (f % PARTS && d.is_unit)) continue;
      EACH_VECTOR(v) {
        x->sums[f][v] += x->a[p * PANEL_VECTORS + min(v, vectors - 1)] * factor_of(x, f, p);
      }
    }
  }
}

// A block's products of 8-bit integers are summed as floats, which is exact up to a depth of 1024.
// The sums of blocks then ride in the bits of `lanes`.
#if WHOLE_SUMS
INLINE lanes block_sums(lanes x) { return WIDE(as_float)(WIDE(convert_int)(x)); }
INLINE lanes add_sums(lanes x, lanes y) {
  return WIDE(as_float)(WIDE(as_uint)(x) + WIDE(as_uint)(y));
}
#else
INLINE lanes block_sums(lanes x) { return x; }
INLINE lanes add_sums(lanes x, lanes y) { return x + y; }
#endif

// Up to PANEL_N columns of B, packed or not.
typedef struct {
  global const number *start;
  long pitch;
  int cols;
} b_panel;

INLINE patch open_patch(global const number *a, b_panel b) {
  patch x;
  x.a = (global const lanes *)a;
  UNROLL
  for (int c = 0; c < PANEL_N; c++)
    x.b[c] = (global const real *)(b.start + min(c, b.cols - 1) * b.pitch);
  EACH_FACTOR(f) { EACH_VECTOR(v) x.sums[f][v] = 0; }
  return x;
}

INLINE void close_patch(patch *x, lanes *sums) {
  UNROLL
  for (int e = 0; e < PATCH_VECTORS; e++) {
    const int f = e / PANEL_VECTORS * PARTS, v = e % PANEL_VECTORS;
#if IS_COMPLEX
    x->sums[f][v] += lanes_times_i(x->sums[f + 1][v]);
#endif
    sums[e] = block_sums(x->sums[f][v]);
  }
}

// Both of these sum the product of two panels over `depths`. Only the first `vectors` of each
// column are of use.
#if IS_WIDE
INLINE
#else
static __attribute__((noinline))
#endif
void multiply_within_triangle(global const number *a, b_panel b, range depths, int vectors,
                              diagonal of_a, diagonal of_b, lanes *sums) {
  patch x = open_patch(a, b);
  // If both are triangles, B's zeros are multiplied.
  const bool a_is_triangle = of_a.ends || of_a.starts;
  const range clear = a_is_triangle ? clear_of(of_a, vectors * LANE_NUMBERS, depths)
                                    : clear_of(of_b, PANEL_N, depths);
  EACH_VECTOR(v) {
    if (vectors == v + 1) add_depths(&x, clear, v + 1);
  }
  if (of_a.ends) {
    EACH_VECTOR(v) add_stair(&x, of_a, depths, v, true);
  } else if (of_a.starts) {
    EACH_VECTOR(v) {
      if (v < vectors) add_stair(&x, of_a, depths, v, false);
    }
  } else if (of_b.ends || of_b.starts) {
    add_corner(&x, of_b, depths, vectors);
  }
  close_patch(&x, sums);
}

// With few registers, masks would make the loops spill. So the packed zeros are multiplied, and
// the patch is done again if that may have made a NaN.
INLINE void multiply_panels(global const number *a, b_panel b, range depths, int vectors,
                            diagonal of_a, diagonal of_b, lanes *sums) {
#if IS_WIDE
  multiply_within_triangle(a, b, depths, vectors, of_a, of_b, sums);
#else
  patch x = open_patch(a, b);
  EACH_VECTOR(v) {
    if (vectors == v + 1) add_depths(&x, depths, v + 1);
  }
  close_patch(&x, sums);
  if (!(of_a.ends || of_a.starts || of_b.ends || of_b.starts)) return;
  lanes total = sums[0];
  UNROLL
  for (int e = 1; e < PATCH_VECTORS; e++) total += sums[e];
  if (!any(isnan(total))) return;
  lanes again[PATCH_VECTORS];
  multiply_within_triangle(a, b, depths, vectors, of_a, of_b, again);
  UNROLL
  for (int e = 0; e < PATCH_VECTORS; e++) sums[e] = again[e];
#endif
}
