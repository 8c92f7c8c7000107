// trsm and trmm on a GPU. A group takes WIDTH columns of B, and each work-item keeps one row of
// them in registers. The triangle is taken a strip of STRIP columns at a time: the strip's own rows
// go to local memory, and all later rows add their multiples of them. In a solve, one work-item for
// each column first substitutes through the strip's corner.

#define RUN MIN(WIDTH, LONGEST_RUN)
#define ROW_REALS (WIDTH * PARTS)

// The part of a row of A that lies in the strip; zero where it is not to be read.
INLINE void fetch_strip(const system *s, int row, int first, number *a) {
  const int end = row < s->order ? row + !has_unit_diagonal(s) : 0;
  UNROLL
  for (int p = 0; p < STRIP; p++) {
    a[p] = from_real(0);
    if (first + p < end)
      a[p] = load_number(STORAGE_TYPE, s->a.base, plain_address(s->a, row, first + p));
  }
}

INLINE void solve_strip(const system *s, local const number *corner, local const real *given,
                        local real *solved) {
  const int place = LOCAL_INDEX / RUN * RUN * PARTS + LOCAL_INDEX % RUN;
  number x[STRIP];
  UNROLL
  for (int i = 0; i < STRIP; i++)
    x[i] =
        from_parts(given[i * ROW_REALS + place], given[i * ROW_REALS + place + (PARTS - 1) * RUN]);
  UNROLL
  for (int p = 0; p < STRIP; p++) {
    if (!has_unit_diagonal(s)) x[p] = divide(x[p], corner[p * STRIP + p]);
    store_in_local_run(solved + p * ROW_REALS + place, RUN, x[p]);
    UNROLL
    for (int i = 0; i < STRIP; i++)
      if (i > p) x[i] = multiply_add(-corner[i * STRIP + p], x[p], x[i]);
  }
}

INLINE void read_row(local const real *from, number *x) {
  UNROLL
  for (int c = 0; c < WIDTH; c += RUN) load_local_run(from + c * PARTS, RUN, x + c);
}

INLINE void write_row(local real *to, const number *x) {
  UNROLL
  for (int c = 0; c < WIDTH; c += RUN) store_local_run(to + c * PARTS, RUN, x + c);
}

INLINE void add_row(local const real *from, number factor, number *sums) {
  number x[WIDTH];
  read_row(from, x);
  UNROLL
  for (int c = 0; c < WIDTH; c++) sums[c] = multiply_add(factor, x[c], sums[c]);
}

// Rows and columns past the edge hold ones: dividing zeros would take the slow way.
INLINE void load_row_of_b(const system *s, int row, number *b) {
  UNROLL
  for (int c = 0; c < WIDTH; c++) {
    b[c] = from_real(1);
    if (row < s->order && s->first_col + c < s->end_col) b[c] = load_b(s, row, s->first_col + c);
  }
}

INLINE void store_row_of_b(const system *s, int row, const number *b) {
  UNROLL
  for (int c = 0; c < WIDTH; c++)
    if (row < s->order && s->first_col + c < s->end_col) store_b(s, row, s->first_col + c, b[c]);
}

KERNEL trmm_rows(TRIANGLE_PARAMETERS) {
  local real given[STRIP * ROW_REALS] __attribute__((aligned(16)));
  const system s = OPEN_SYSTEM();
  const int row = LOCAL_INDEX, end = row + !has_unit_diagonal(&s);
  number b[WIDTH], sums[WIDTH], a[STRIP], next[STRIP];
  load_row_of_b(&s, row, b);
  fetch_strip(&s, row, 0, next);
  UNROLL
  for (int c = 0; c < WIDTH; c++) sums[c] = has_unit_diagonal(&s) ? b[c] : from_real(0);

  int first = 0;
  do {
    UNROLL
    for (int p = 0; p < STRIP; p++) a[p] = conjugate_if(s.a.conjugated, next[p]);
    if ((uint)(row - first) < STRIP) write_row(given + (row - first) * ROW_REALS, b);
    fetch_strip(&s, row, first + STRIP, next);
    barrier(CLK_LOCAL_MEM_FENCE);
    // Off the diagonal there are no branches, so the strip's loads overlap.
    if (first + STRIP <= end) {
      UNROLL
      for (int p = 0; p < STRIP; p++) add_row(given + p * ROW_REALS, a[p], sums);
    } else if (first < end) {
      UNROLL
      for (int p = 0; p < STRIP - 1; p++)
        if (first + p < end) add_row(given + p * ROW_REALS, a[p], sums);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    first += STRIP;
  } while (first < s.order);

  UNROLL
  for (int c = 0; c < WIDTH; c++) sums[c] = scaled(alpha, sums[c]);
  store_row_of_b(&s, row, sums);
}

KERNEL trsm_rows(TRIANGLE_PARAMETERS) {
  local real given[STRIP * ROW_REALS] __attribute__((aligned(16)));
  local real solved[STRIP * ROW_REALS] __attribute__((aligned(16)));
  local number corner[STRIP * STRIP];
  const system s = OPEN_SYSTEM();
  const int row = LOCAL_INDEX;
  number b[WIDTH], a[STRIP], next[STRIP];
  load_row_of_b(&s, row, b);
  fetch_strip(&s, row, 0, next);
  UNROLL
  for (int c = 0; c < WIDTH; c++) b[c] = scaled(alpha, b[c]);

  int first = 0;
  do {
    const uint within = row - first;
    UNROLL
    for (int p = 0; p < STRIP; p++) a[p] = conjugate_if(s.a.conjugated, next[p]);
    if (within < STRIP) {
      write_row(given + within * ROW_REALS, b);
      UNROLL
      for (int p = 0; p < STRIP; p++)
        corner[within * STRIP + p] = row < s.order ? a[p] : from_real(1);
    }
    fetch_strip(&s, row, first + STRIP, next);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (LOCAL_INDEX < WIDTH) solve_strip(&s, corner, given, solved);
    barrier(CLK_LOCAL_MEM_FENCE);

    if (within < STRIP) read_row(solved + within * ROW_REALS, b);
    first += STRIP;
    if (row >= first && row < s.order) {
      UNROLL
      for (int p = 0; p < STRIP; p++) add_row(solved + p * ROW_REALS, -a[p], b);
    }
  } while (first < s.order);
  store_row_of_b(&s, row, b);
}
