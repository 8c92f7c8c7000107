// A CPU's pass over part of a matrix whose columns are contiguous, PANEL columns at a time. The
// vectors lie in private memory, so their increments and storage type do not matter here.

// Up to STRETCH elements of a vector, from `first` on. They lie apart from this struct, or every
// store to them would make the compiler load `first` again.
typedef struct {
  number *numbers;
  index_t first;
} stretch;

// A vector may start at any element, so there is room for one more.
#define DECLARE_STRETCH(name)                                                                      \
  union {                                                                                          \
    lanes vectors[STRETCH / LANE_NUMBERS + 1];                                                     \
    number numbers[STRETCH + LANE_NUMBERS];                                                        \
  } name##_room;                                                                                   \
  stretch name = {name##_room.numbers}

typedef struct __attribute__((packed, may_alias)) {
  lanes whole;
} unaligned_lanes;

#define AT(s, i) (s)->numbers[(i) - (s)->first]
#define LANES_AT(s, i) ((unaligned_lanes *)&AT(s, i))->whole

INLINE void clear_stretch(stretch *s, range part) {
  s->first = part.begin;
  for (index_t i = part.begin; i < part.end; i += LANE_NUMBERS) LANES_AT(s, i) = 0;
}

INLINE void fill_stretch(stretch *s, view x, range part) {
  index_t i = s->first = part.begin;
  for (; x.row_stride == 1 && i + LANE_NUMBERS <= part.end; i += LANE_NUMBERS)
    LANES_AT(s, i) = conjugate_lanes_if(x.conjugated, load_lanes(x.type, x.base, i));
  for (; i < part.end; i++) AT(s, i) = plain_element(x, i, 0);
}

// ---- One panel

typedef struct {
  index_t starts[PANEL]; // the address of each column's row 0
  index_t first;
  long ahead; // how many bytes on to prefetch
  lanes xs[PANEL][PARTS], dots[PANEL][PARTS];
} panel;

// For the lanes that would reach past the matrix's first or last element.
static __attribute__((noinline)) lanes gather_lanes(global const void *base, index_t at,
                                                    range safe) {
  union {
    lanes vector;
    number numbers[LANE_NUMBERS];
  } found = {0};
  for (int i = 0; i < LANE_NUMBERS; i++)
    if (is_within(safe, at + i)) found.numbers[i] = load_number(A_TYPE, base, at + i);
  return found.vector;
}

// The lanes of x, a vector of rows from `first` on, that lie in `kept`; zero in the others.
INLINE lanes keep_lanes(lanes x, index_t first, range kept) {
  return select((lanes)0, x, LANES_WITHIN(kept.begin - first, kept.end - first));
}

INLINE void open_panel(panel *p, view a, index_t first, int count, const stretch *col_xs,
                       bool down) {
  p->first = first;
  // Hardware foresees neither the jump to the next panel nor the hops among short columns.
  p->ahead =
      max((long)(address(a, 0, first + PANEL) - address(a, 0, first)) * SIZE_OF(A_TYPE), 4096L);
  UNROLL
  for (int c = 0; c < PANEL; c++) {
    const index_t col = first + min(c, count - 1);
    p->starts[c] = address(a, 0, col);
    UNROLL
    for (int h = 0; h < PARTS; h++) {
      if (down) p->xs[c][h] = ((const real *)&AT(col_xs, col))[h];
      p->dots[c][h] = 0;
    }
  }
}

// How a vector of rows is stored: in all columns, up to the end of `rows` in all, or in any way.
enum { WHOLE, SHORT, RAGGED };

// One vector of rows. Those that are not stored are loaded, but masked out of both factors.
INLINE void sweep_lanes(view a, panel *p, long row, const stretch *row_xs, stretch *row_sums,
                        bool down, bool across, int shape, int count, range rows, range safe) {
  lanes sums[PARTS] = {0}, xs[PARTS] = {0};
  if (across) xs[0] = LANES_AT(row_xs, row);
#if IS_COMPLEX
  xs[1] = lanes_times_i(xs[0]);
#endif
  UNROLL
  for (int c = 0; c < PANEL; c++) {
    if (c >= count) continue;
    const long at = p->starts[c] + row;
    global const uchar *from =
        a.base + (long)p->starts[c] * SIZE_OF(A_TYPE) + row * SIZE_OF(A_TYPE);
    const range kept = shape == RAGGED ? stored_rows(a, rows, only(p->first + c)) : rows;
#define MASKED(x) (shape != WHOLE ? keep_lanes(x, row, kept) : (x))
    const bool whole = shape != RAGGED || (at >= safe.begin && at + LANE_NUMBERS <= safe.end);
    const lanes loaded = whole ? load_lanes(A_TYPE, from, 0) : gather_lanes(a.base, at, safe);
#if PREFETCH
    __builtin_prefetch(from + p->ahead, 0, 2);
#endif
    const lanes factor = MASKED(loaded);
    UNROLL
    for (int h = 0; h < PARTS; h++) {
      if (down) sums[h] += factor * MASKED(p->xs[c][h]);
      if (across) p->dots[c][h] += factor * MASKED(xs[h]);
    }
  }
#if IS_COMPLEX
  sums[0] = conjugate_lanes_if(a.conjugated, sums[0]) +
            lanes_times_i(conjugate_lanes_if(a.conjugated, sums[1]));
#endif
  if (down) LANES_AT(row_sums, row) += sums[0];
}

// Numbers whose sum is the dot.
INLINE lanes dot_by_lanes(const lanes *dot, bool conjugated) {
  lanes x = conjugate_lanes_if(conjugated, dot[0]);
#if IS_COMPLEX
  const lanes second = conjugate_lanes_if(conjugated, dot[1]);
  x.even -= x.odd;
  x.odd = second.odd - second.even;
#endif
  return x;
}

// Adds each of a panel's `count` dots to its sum. All are folded at once, by halves.
INLINE void add_dots(const panel *p, bool conjugated, int count, number *sums) {
  UNROLL
  for (int first = 0; first < PANEL; first += LANE_NUMBERS) {
    union {
      lanes vectors[LANE_NUMBERS];
      number numbers[LANE_NUMBERS];
    } x;
    UNROLL
    for (int c = 0; c < LANE_NUMBERS; c++)
      x.vectors[c] =
          first + c < PANEL ? dot_by_lanes(p->dots[MIN(first + c, PANEL - 1)], conjugated) : 0;
    UNROLL
    for (int left = LANE_NUMBERS / 2; left > 0; left /= 2) {
      UNROLL
      for (int c = 0; c < LANE_NUMBERS / 2; c++) {
        if (c >= left) continue;
        lanes evens, odds;
        unzip(x.vectors[2 * c], x.vectors[2 * c + 1], &evens, &odds);
        x.vectors[c] = evens + odds;
      }
    }
    UNROLL
    for (int c = 0; c < LANE_NUMBERS; c++)
      if (first + c < PANEL && first + c < count) sums[first + c] += x.numbers[c];
  }
}

// ---- Sweeps

// Down: row_sums += A col_xs. Across: col_sums += (A's mirror image) row_xs. The two stretches of
// rows start at the same one.
INLINE void sweep(view a, range rows, range cols, const stretch *col_xs, stretch *row_sums,
                  const stretch *row_xs, stretch *col_sums, bool down, bool across) {
  cols = stored_cols(a, rows, cols);
  if (rows.begin >= rows.end || cols.begin >= cols.end || a.below + a.above < 0) return;
  const range safe = {address(a, stored_rows(a, rows, only(cols.begin)).begin, cols.begin),
                      address(a, stored_rows(a, rows, only(cols.end - 1)).end, cols.end - 1)};
  const index_t origin = down ? row_sums->first : row_xs->first;

  for (index_t first = cols.begin; first < cols.end; first += PANEL) {
    const range own = {first, min(first + PANEL, cols.end)}, in_any = stored_rows(a, rows, own);
    range in_all = stored_rows(a, stored_rows(a, rows, only(first)), only(first + PANEL - 1));
    if (own.end < first + PANEL) in_all.end = 0;
    panel p;
    open_panel(&p, a, first, own.end - first, col_xs, down);

    long row = origin + (in_any.begin - origin & -LANE_NUMBERS);
    for (;; row += LANE_NUMBERS) {
      if (row >= in_all.begin)
        for (; row + LANE_NUMBERS <= in_all.end; row += LANE_NUMBERS)
          sweep_lanes(a, &p, row, row_xs, row_sums, down, across, WHOLE, PANEL, rows, safe);
      if (row >= in_any.end) break;
      sweep_lanes(a, &p, row, row_xs, row_sums, down, across, RAGGED, own.end - first, rows, safe);
    }

    if (across) add_dots(&p, mirror_image(a).conjugated, own.end - first, &AT(col_sums, first));
  }
}

// ---- Rectangles: the same for a part that is all stored, with less to work out for each panel.

enum {
  LONG_COLUMN_BYTES = 1 << 15, // the next panel of longer columns is too far off to prefetch
  // In longer pieces of a column, our prefetches hinder the hardware's, as measured with AVX2.
  STREAM_BYTES = sizeof(lanes) < 64 ? 1 << 12 : INT_MAX
};

// `count` columns from `first` on. Vectors may be loaded up to `safe`'s end.
INLINE void sweep_panel(view a, range rows, index_t first, int count, range safe, const stretch *xs,
                        stretch *sums, bool down) {
  panel p;
  open_panel(&p, a, first, count, xs, down);
  if (a.col_stride > LONG_COLUMN_BYTES / SIZE_OF(A_TYPE)) p.ahead = LONG_COLUMN_BYTES / 16;
  if (rows.end - rows.begin >= STREAM_BYTES / SIZE_OF(A_TYPE)) p.ahead = 0;
  long row = rows.begin;
  for (; row + LANE_NUMBERS <= rows.end; row += LANE_NUMBERS)
    sweep_lanes(a, &p, row, xs, sums, down, !down, WHOLE, count, rows, safe);
  if (row < rows.end) {
    if (p.starts[PANEL - 1] + row + LANE_NUMBERS <= safe.end)
      sweep_lanes(a, &p, row, xs, sums, down, !down, SHORT, count, rows, safe);
    else
      sweep_lanes(a, &p, row, xs, sums, down, !down, RAGGED, count, rows, safe);
  }
  if (!down) add_dots(&p, mirror_image(a).conjugated, count, &AT(sums, first));
}

INLINE void sweep_rectangle(view a, range rows, range cols, const stretch *xs, stretch *sums,
                            bool down) {
  a.packing = 0;
  const range safe = {address(a, rows.begin, cols.begin), address(a, rows.end, cols.end - 1)};
  index_t first = cols.begin;
  for (; first + PANEL == cols.end || first + 2 * PANEL <= cols.end; first += PANEL)
    sweep_panel(a, rows, first, PANEL, safe, xs, sums, down);
  // The rest is halved, since a narrow panel has too few loads under way.
  for (int count; first < cols.end; first += count) {
    count = cols.end - first > PANEL ? (cols.end - first) / 2 : cols.end - first;
    sweep_panel(a, rows, first, count, safe, xs, sums, down);
  }
}

// sums += A xs, over `rows` and `cols`, for an A whose columns or whose rows are contiguous.
static __attribute__((noinline)) void add_staged(const view *a, bool by_rows, range rows,
                                                 range cols, stretch xs, stretch sums) {
  view stored = by_rows ? transposed(*a) : *a;
  stored.outside = OUTSIDE_ZERO;
  stored.row_stride = 1;
  const bool is_rectangle = !a->packing && rows.begin < rows.end && cols.begin < cols.end &&
                            is_stored(*a, rows.begin, cols.end - 1) &&
                            is_stored(*a, rows.end - 1, cols.begin);
  if (is_rectangle && by_rows)
    sweep_rectangle(stored, cols, rows, &xs, &sums, false);
  else if (is_rectangle)
    sweep_rectangle(stored, rows, cols, &xs, &sums, true);
  else if (by_rows)
    sweep(stored, cols, rows, 0, 0, &xs, &sums, false, true);
  else
    sweep(stored, rows, cols, &xs, &sums, 0, 0, true, false);
}

// The same for an x in global memory, which passes through `xs`. `sums` start with `rows`.
INLINE void add_sweeps(view a, bool by_rows, range rows, range cols, view x, stretch *xs,
                       stretch *sums) {
  const bool is_long = cols.end - cols.begin > STRETCH;
  DECLARE_STRETCH(totals);
  if (is_long) clear_stretch(&totals, rows);
  for (index_t first = cols.begin; first < cols.end; first += STRETCH) {
    const range part = {first, min(first + STRETCH, cols.end)};
    for (index_t i = rows.begin; is_long && i < rows.end; i += LANE_NUMBERS)
      CARRY(lanes, LANES_AT(&totals, i), LANES_AT(sums, i));
    fill_stretch(xs, x, part);
    add_staged(&a, by_rows, rows, part, *xs, *sums);
  }
  for (index_t i = rows.begin; is_long && i < rows.end; i += LANE_NUMBERS)
    LANES_AT(sums, i) += LANES_AT(&totals, i);
}
