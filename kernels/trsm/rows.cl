// Substitution on a GPU. A group solves for WIDTH columns, and each work-item keeps one row of them
// in registers. The triangle is taken a strip of STRIP columns at a time: the strip's own rows go
// to local memory, one work-item a column solves them there, and all later rows subtract the
// result.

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

KERNEL trsm_rows(TRIANGLE_PARAMETERS) {
  local real given[STRIP * ROW_REALS] __attribute__((aligned(16)));
  local real solved[STRIP * ROW_REALS] __attribute__((aligned(16)));
  local number corner[STRIP * STRIP];
  const system s = OPEN_SYSTEM();
  const int row = LOCAL_INDEX;

  // Rows and columns past the edge hold ones: dividing zeros would take the slow way.
  number b[WIDTH], a[STRIP], next[STRIP];
  UNROLL
  for (int c = 0; c < WIDTH; c++) {
    b[c] = from_real(1);
    if (row < s.order && s.first_col + c < s.end_col) b[c] = load_b(&s, row, s.first_col + c);
  }
  fetch_strip(&s, row, 0, next);
  UNROLL
  for (int c = 0; c < WIDTH; c++) b[c] = scaled(alpha, b[c]);

  int first = 0;
  do {
    const uint within = row - first;
    UNROLL
    for (int p = 0; p < STRIP; p++) a[p] = conjugate_if(s.a.conjugated, next[p]);
    if (within < STRIP) {
      UNROLL
      for (int c = 0; c < WIDTH; c += RUN)
        store_local_run(given + within * ROW_REALS + c * PARTS, RUN, b + c);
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
      for (int p = 0; p < STRIP; p++) {
        number x[WIDTH];
        read_row(solved + p * ROW_REALS, x);
        UNROLL
        for (int c = 0; c < WIDTH; c++) b[c] = multiply_add(-a[p], x[c], b[c]);
      }
    }
  } while (first < s.order);

  UNROLL
  for (int c = 0; c < WIDTH; c++)
    if (row < s.order && s.first_col + c < s.end_col) store_b(&s, row, s.first_col + c, b[c]);
}
