// QR of a panel in registers. A work-item holds ITEM_ROWS elements of one column, so that a dot
// product needs few steps between work-items; the SLICES of a column take its rows in turn. The top
// square, whose rows drop out one by one, is in local memory instead.
//
// With RELAYS, the rows below that square are spread over several groups. Each has a copy of the
// square, and they add up their dot products through the board, all in the same order.

#define SLICES (GROUP_SIZE / WIDTH)
#define PACKET LONGEST_PACKET
#define SLICE_PITCH ((ITEM_ROWS + PACKET) * PARTS)

typedef union {
  number whole;
  uint words[SIZE_OF(NUMBER_TYPE) / 4];
} pieces;

INLINE number total_of(local const number *shares, int col) {
  number sums[4] = {from_real(0), from_real(0), from_real(0), from_real(0)};
  UNROLL
  for (int s = 0; s < SLICES; s++) sums[s % 4] += shares[s * WIDTH + col];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

#if RELAYS
#define POLLED (16 / NUMBER_WORDS)

// This slice's share of the sum of what all groups have posted for a column.
INLINE number collect_share(board *b, int slice, int col) {
  number sum = from_real(0);
  for (int group = slice; group < b->groups; group += POLLED * SLICES) {
    uint words[POLLED * NUMBER_WORDS];
    collect(b, row_of(b, group) + col * NUMBER_WORDS, POLLED,
            (b->groups - group + SLICES - 1) / SLICES, SLICES * BOARD_ROW_WORDS, NUMBER_WORDS,
            words);
    UNROLL
    for (int i = 0; i < POLLED; i++) {
      pieces term;
      UNROLL
      for (int w = 0; w < NUMBER_WORDS; w++) term.words[w] = words[i * NUMBER_WORDS + w];
      sum += term.whole;
    }
  }
  return sum;
}
#endif

INLINE void publish_column(local real *to, const number *x, real zoom) {
  UNROLL
  for (int r = 0; r < ITEM_ROWS; r += PACKET) {
    number zoomed[PACKET];
    UNROLL
    for (int i = 0; i < PACKET; i++) zoomed[i] = x[r + i] * zoom;
    store_local_packet(to + r * PARTS, PACKET, zoomed);
  }
}

// v^H x; or v^H v, for the column that v comes from.
INLINE number dot_with(local const real *v, const number *x, bool is_own) {
  number sums[4] = {from_real(0), from_real(0), from_real(0), from_real(0)};
  UNROLL
  for (int r = 0; r < ITEM_ROWS; r += PACKET) {
    number y[PACKET];
    load_local_packet(v + r * PARTS, PACKET, y);
    UNROLL
    for (int i = 0; i < PACKET; i++)
      sums[(r + i) % 4] =
          fused_multiply_add(conjugate_if(true, y[i]), is_own ? y[i] : x[r + i], sums[(r + i) % 4]);
  }
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

INLINE void add_multiple(local const real *v, number factor, number *x, bool is_own) {
  UNROLL
  for (int r = 0; r < ITEM_ROWS; r += PACKET) {
    number y[PACKET];
    load_local_packet(v + r * PARTS, PACKET, y);
    UNROLL
    for (int i = 0; i < PACKET; i++)
      x[r + i] = fused_multiply_add(y[i], factor, is_own ? from_real(0) : x[r + i]);
  }
}

#define EACH_TOP_ROW(i)                                                                            \
  UNROLL                                                                                           \
  for (int n = 0, i = slice; n < (WIDTH + SLICES - 1) / SLICES; n++, i += SLICES)

KERNEL(geqrf_registers, panel_params) {
  MASK_TRAPS;
  local real vectors[SLICES][SLICE_PITCH] __attribute__((aligned(16)));
  local number top[WIDTH][WIDTH + 4], top_vector[WIDTH], top_row[WIDTH];
  local number shares[1 + RELAYS][GROUP_SIZE];
  // Neighbours have the same slice, which lets their local reads be broadcast.
  const int slice = LOCAL_INDEX / 2 % SLICES,
            col = LOCAL_INDEX / (2 * SLICES) * 2 + LOCAL_INDEX % 2;
  const int rows = (int)params.rows, cols = (int)params.cols, part = (int)GROUP_INDEX;
  const int first_row = WIDTH + part * SLICES * ITEM_ROWS + slice;
  const int end_row = col < cols ? rows : 0;
  const view a = OPEN_PANEL(0), taus = OPEN_VIEW(factors, NUMBER_TYPE, 0);
#if RELAYS
  board b = open_board(OPEN_POINTER(board, RAW8, 0), (int)params.groups_an_item, part,
                       (uint)params.first * MOST_ZOOMS);
#endif

  number x[ITEM_ROWS];
  UNROLL
  for (int r = 0; r < ITEM_ROWS; r++)
    x[r] = first_row + r * SLICES < end_row ? get(a, first_row + r * SLICES, col) : from_real(0);
  EACH_TOP_ROW(i) if (i < WIDTH) top[col][i] = i < end_row ? get(a, i, col) : from_real(0);

  real zoom = 1;
#pragma unroll 1
  for (int j = 0, zooms = 1; j < cols;) {
    const bool is_own = col == j, is_active = col >= j && col < cols;
    if (is_own) {
      publish_column(vectors[slice], x, zoom);
      EACH_TOP_ROW(i) if (i < WIDTH) top_vector[i] = top[j][i] * zoom;
    }
    if (slice == j % SLICES) top_row[col] = top[col][j];
    barrier(CLK_LOCAL_MEM_FENCE);
    number share = from_real(0);
    if (is_active) share = dot_with(vectors[slice], x, is_own);
    if (is_active && part == 0) {
      EACH_TOP_ROW(i)
      if (i > j && i < WIDTH)
        share = fused_multiply_add(conjugate_if(true, top_vector[i]),
                                   is_own ? top_vector[i] : top[col][i], share);
    }
    shares[0][slice * WIDTH + col] = share;
    barrier(CLK_LOCAL_MEM_FENCE);
#if RELAYS
    b.round++;
    if (is_active && slice == 0) {
      const pieces sum = {total_of(shares[0], col)};
      UNROLL
      for (int w = 0; w < NUMBER_WORDS; w++)
        post(&b, row_of(&b, part) + col * NUMBER_WORDS + w, sum.words[w]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    shares[1][slice * WIDTH + col] = is_active ? collect_share(&b, slice, col) : from_real(0);
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    const number alpha = top_row[j];
    const real tail = real_part(total_of(shares[RELAYS], j));
    const real squares = squared_magnitude(alpha * zoom) + tail, next = better_zoom(zoom, squares);
    const bool is_settled = next == zoom || zooms == MOST_ZOOMS;
    if (is_settled && is_active) {
      const reflector h = make_reflector(alpha, tail, zoom);
      const number dot =
          multiply_add(conjugate_if(true, h.scale), total_of(shares[RELAYS], col), top_row[col]);
      const number weight = multiply(conjugate_if(true, h.tau), dot);
      const number factor = is_own ? h.scale : -multiply(h.scale, weight);
      // As in LAPACK, a reflector that is the identity spreads no NaN.
      if (is_own || !is_zero(h.tau)) {
        add_multiple(vectors[slice], factor, x, is_own);
        EACH_TOP_ROW(i) {
          if (i == j) top[col][i] = is_own ? h.beta : top[col][i] - weight;
          if (i > j && i < WIDTH)
            top[col][i] =
                fused_multiply_add(top_vector[i], factor, is_own ? from_real(0) : top[col][i]);
        }
      }
      if (is_own && slice == 0 && part == 0) put(taus, j, 0, h.tau);
    }
    zoom = is_settled && squares == 0 ? 1 : next;
    zooms = is_settled ? 1 : zooms + 1;
    j += is_settled;
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  UNROLL
  for (int r = 0; r < ITEM_ROWS; r++)
    if (first_row + r * SLICES < end_row) put(a, first_row + r * SLICES, col, x[r]);
  EACH_TOP_ROW(i) if (part == 0 && i < min(WIDTH, end_row)) put(a, i, col, top[col][i]);
}
