// The portable GPU product. A job goes to a team of work-items: `abreast` of them side by side down
// the rows, times `sharers` that split each row's sum. Both are run-time powers of two, so one
// kernel fits tall, wide and banded matrices, stored by columns or by rows.
//
// A work-item holds ITEM_ROWS rows, and loads DEPTH columns of them before it multiplies any. A
// load takes PACKET_DOWN neighbouring rows or PACKET_ACROSS neighbouring columns.

#define LOADS_DOWN (ITEM_ROWS / PACKET_DOWN)
#define LOADS_ACROSS (DEPTH / PACKET_ACROSS)

typedef struct {
  int abreast, sharers;
  int place, sharer; // this work-item's, among each
} team;

INLINE index_t row_of(const job *j, team t, int k) {
  return j->rows.begin + (k / PACKET_DOWN * t.abreast + t.place) * PACKET_DOWN + k % PACKET_DOWN;
}

// A work-item's rows of one part of A, and what it has loaded of them.
typedef struct {
  view a, x;
  range cols;
  index_t starts[LOADS_DOWN];
  range stored[LOADS_DOWN];
  packet xs[LOADS_ACROSS], as[LOADS_ACROSS][LOADS_DOWN];
} stream;

INLINE bool is_wanted(const stream *s, int load_down, index_t col) {
  return STRUCTURED ? is_within(s->stored[load_down], col) : col < s->cols.end;
}

INLINE void load_columns(stream *s, team t, index_t first) {
  UNROLL
  for (int u = 0; u < LOADS_ACROSS; u++) {
    const index_t col = first + u * t.sharers * PACKET_ACROSS;
    const index_t along = PACKET_ACROSS > 1 ? col
                          : STRUCTURED      ? address(s->a, 0, col)
                                            : col * s->a.col_stride;
    const index_t in_x = PACKET_ACROSS > 1 ? col : col * s->x.row_stride;
    s->xs[u] = load_packet_if(col < s->cols.end, X_TYPE, s->x.base, in_x, PACKET_ACROSS);
    UNROLL
    for (int k = 0; k < LOADS_DOWN; k++)
      s->as[u][k] = load_packet_if(is_wanted(s, k, col), A_TYPE, s->a.base, s->starts[k] + along,
                                   PACKET_DOWN * PACKET_ACROSS);
  }
}

INLINE void multiply_columns(const stream *s, team t, index_t first, number *sums) {
  UNROLL
  for (int e = 0; e < DEPTH * ITEM_ROWS; e++) {
    const int d = e / ITEM_ROWS, k = e % ITEM_ROWS, u = d / PACKET_ACROSS;
    const number x = conjugate_if(s->a.conjugated != s->x.conjugated,
                                  packet_element(X_TYPE, s->xs[u], d % PACKET_ACROSS));
    const number factor =
        packet_element(A_TYPE, s->as[u][k / PACKET_DOWN], k % PACKET_DOWN + d % PACKET_ACROSS);
    if (!STRUCTURED || is_wanted(s, k, first + u * t.sharers))
      sums[k] = multiply_add(factor, x, sums[k]);
  }
}

INLINE void add_columns(const job *j, team t, view a, range cols, number *sums) {
  stream s;
  s.a = a;
  s.x = j->x;
  s.cols = cols;
  UNROLL
  for (int k = 0; k < LOADS_DOWN; k++) {
    // The last rows stand in for those past the end.
    const index_t row = min(row_of(j, t, k * PACKET_DOWN), j->rows.end - PACKET_DOWN);
    s.starts[k] = STRUCTURED ? address(a, row, 0) : row * a.row_stride;
    s.stored[k] = stored_cols(a, only(row), s.cols);
  }
  // Loads end the loop's body. At its start, compilers would save registers by waiting for some
  // before they issue the rest.
  index_t first = s.cols.begin + t.sharer * PACKET_ACROSS;
  load_columns(&s, t, first);
#pragma unroll 1
  while (first + t.sharers * DEPTH < s.cols.end) {
    multiply_columns(&s, t, first, sums);
    first += t.sharers * DEPTH;
    load_columns(&s, t, first);
  }
  multiply_columns(&s, t, first, sums);
}

// The totals of long sums wait in local memory, GROUP_SIZE apart, since registers are scarce.
INLINE void add_part(const job *j, team t, view a, number *sums, local number *totals) {
  const range cols = job_cols(j, a);
  const index_t width = LONG_SUMS ? t.sharers * TERMS_A_CARRY : cols.end - cols.begin;
#pragma unroll 1
  for (index_t first = cols.begin;; first += width) {
    // conj(A) x is conj(A conj(x)), which leaves the many elements of A as they are.
    UNROLL
    for (int k = 0; k < ITEM_ROWS; k++) sums[k] = conjugate_if(a.conjugated, sums[k]);
    add_columns(j, t, a, (range){first, min(first + width, cols.end)}, sums);
    UNROLL
    for (int k = 0; k < ITEM_ROWS; k++) sums[k] = conjugate_if(a.conjugated, sums[k]);
    if (!LONG_SUMS || first + width >= cols.end) return;
    UNROLL
    for (int k = 0; k < ITEM_ROWS; k++) CARRY(number, totals[k * GROUP_SIZE], sums[k]);
  }
}

KERNEL(gemv_teams, gemv_params) {
  MASK_TRAPS;
  local number shares[ITEM_ROWS][GROUP_SIZE];
  const int log2_abreast = (int)params.log2_abreast, log2_sharers = (int)params.log2_sharers;
  const int log2_team = log2_abreast + log2_sharers;
  team t = {1 << log2_abreast, 1 << log2_sharers};
  t.place = LOCAL_INDEX & t.abreast - 1;
  t.sharer = LOCAL_INDEX >> log2_abreast & t.sharers - 1;
  job j = OPEN_JOB(GROUP_INDEX * (GROUP_SIZE >> log2_team) + (LOCAL_INDEX >> log2_team));
  if (!STRUCTURED) {
    j.a.outside = OUTSIDE_ZERO;
    j.a.diagonal = DIAGONAL_STORED;
  }

  number sums[ITEM_ROWS];
  UNROLL
  for (int k = 0; k < ITEM_ROWS; k++) {
    sums[k] = from_real(0);
    if (LONG_SUMS) shares[k][LOCAL_INDEX] = from_real(0);
  }
  for (int part = 0; part < part_count(j.a); part++)
    add_part(&j, t, stored_or_image(j.a, part), sums, &shares[0][LOCAL_INDEX]);
  UNROLL
  for (int k = 0; k < ITEM_ROWS; k++)
    shares[k][LOCAL_INDEX] = LONG_SUMS ? shares[k][LOCAL_INDEX] + sums[k] : sums[k];
  // Global too: in place, no row may be written before all have read x.
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  int left = t.sharers;
  for (; left > 4; left /= 4) {
    const int apart = left / 4 * t.abreast;
    if (t.sharer < left / 4) {
      UNROLL
      for (int k = 0; k < ITEM_ROWS; k++) {
        local number *own = &shares[k][LOCAL_INDEX];
        *own = (own[0] + own[apart]) + (own[2 * apart] + own[3 * apart]);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  // The team's rows are dealt out afresh, so that neighbours write neighbours.
  const int member = LOCAL_INDEX & (1 << log2_team) - 1;
  for (int r = member; r < j.rows.end - j.rows.begin; r += 1 << log2_team) {
    const int k = (r / PACKET_DOWN >> log2_abreast) * PACKET_DOWN + r % PACKET_DOWN;
    local const number *own = &shares[k][LOCAL_INDEX - member + (r / PACKET_DOWN & t.abreast - 1)];
    number sum = own[0];
    UNROLL
    for (int s = 1; s < 4; s++)
      if (s < left) sum += own[s * t.abreast];
    write_row(&j, j.rows.begin + r, sum);
  }
}
