// trsm on a GPU. A strip's own rows go to local memory, where one work-item for each column
// substitutes through the strip's corner. Then all later rows subtract their multiples of them.

INLINE void solve_strip(const system *s, local const number *corner, local const real *given,
                        local real *solved) {
  const int place = LOCAL_INDEX / PACKET * PACKET * PARTS + LOCAL_INDEX % PACKET;
  number x[STRIP];
  UNROLL
  for (int i = 0; i < STRIP; i++)
    x[i] = from_parts(given[i * ROW_REALS + place],
                      given[i * ROW_REALS + place + (PARTS - 1) * PACKET]);
  UNROLL
  for (int p = 0; p < STRIP; p++) {
    if (!has_unit_diagonal(s)) x[p] = divide(x[p], corner[p * STRIP + p]);
    store_in_local_packet(solved + p * ROW_REALS + place, PACKET, x[p]);
    UNROLL
    for (int i = 0; i < STRIP; i++)
      if (i > p) x[i] = fused_multiply_add(-corner[i * STRIP + p], x[p], x[i]);
  }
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

KERNEL(trsm_rows, triangle_params) {
  MASK_TRAPS;
  local real given[STRIP * ROW_REALS] __attribute__((aligned(16)));
  local real solved[STRIP * ROW_REALS] __attribute__((aligned(16)));
  local number corner[STRIP * STRIP];
  const system s = OPEN_SYSTEM();
  const int row = LOCAL_INDEX;
  number b[WIDTH], a[STRIP], next[STRIP];
  load_row_of_b(&s, row, b);
  fetch_strip(&s, row, 0, next);
  UNROLL
  for (int c = 0; c < WIDTH; c++) b[c] = scaled(s.alpha, b[c]);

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
