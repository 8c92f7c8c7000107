// A panel that is spread over groups by columns. Each holds a STRIP of them in registers, with
// ITEM_ROWS rows in each work-item. It applies the columns of earlier groups as they appear on the
// board, and then finishes and posts its own. A column's search or norm thus stays within one
// group, and the wait for memory comes once a strip.
//
// Strips go by ticket, so a group only waits for groups that have started. As in trsv/relay.cl,
// there is no fence: each word shows by itself that it has come. The board starts as zeros, and a
// real is posted with its top 32 bits inverted, which makes zeros only of one NaN.
//
// The panel has no more columns than a group has items, so its diagonal is in their first rows.

#if IS_DOUBLE
typedef ulong word;
#define AS_WORD as_ulong
#define AS_REAL as_double
#else
typedef uint word;
#define AS_WORD as_uint
#define AS_REAL as_float
#endif
#define TOP_SHIFT (8 * (sizeof(word) - 4))

#define EACH_OWN_ROW(r)                                                                            \
  UNROLL                                                                                           \
  for (int r = 0; r < ITEM_ROWS; r++)
#define EACH_OF_STRIP(c)                                                                           \
  UNROLL                                                                                           \
  for (int c = 0; c < STRIP; c++)

typedef struct {
  view a;
  int rows, first, end; // first and end are this group's columns
  volatile global word *board;
  int pitch;
} pipeline;

typedef struct {
  word parts[PARTS];
} posted;

// A work-item's rows of a column. The head is its pivot, or its tau.
typedef struct {
  posted head, rows[ITEM_ROWS];
} posted_column;

INLINE int own_row(int r) { return r * GROUP_SIZE + LOCAL_INDEX; }
INLINE bool has_row(const pipeline *p, int r) {
  return r < SURE_ROWS || LOCAL_INDEX < p->rows - r * GROUP_SIZE;
}

// A column's head is its row -1. The board's first word counts the tickets.
INLINE volatile global word *place_of(const pipeline *p, int col, int row) {
  return p->board + (col * p->pitch + PIPELINE_MARGIN) * PARTS + (long)row * PARTS;
}

INLINE void post(volatile global word *to, number x) {
  UNROLL
  for (int i = 0; i < PARTS; i++) {
    const word bits = AS_WORD(part_of(x, i)), top = max(~(uint)(bits >> TOP_SHIFT), 1u);
    to[i] = top << TOP_SHIFT | (bits & ((word)1 << TOP_SHIFT) - 1);
  }
}

INLINE posted peek(volatile global word *from) {
  posted x;
  UNROLL
  for (int i = 0; i < PARTS; i++) x.parts[i] = from[i];
  return x;
}

// Zero until all of x has come.
INLINE uint mark_of(posted x) {
  return min((uint)(x.parts[0] >> TOP_SHIFT), (uint)(x.parts[PARTS - 1] >> TOP_SHIFT));
}

INLINE number value_of(posted x) {
  const word flip = (word)UINT_MAX << TOP_SHIFT;
  return from_parts(AS_REAL(x.parts[0] ^ flip), AS_REAL(x.parts[PARTS - 1] ^ flip));
}

INLINE void peek_column(const pipeline *p, int col, posted_column *to) {
  volatile global word *own = place_of(p, col, LOCAL_INDEX);
  to->head = peek(place_of(p, col, -1));
  EACH_OWN_ROW(r) if (has_row(p, r)) to->rows[r] = peek(own + r * GROUP_SIZE * PARTS);
}

INLINE void post_column(const pipeline *p, int col, const number *x) {
  volatile global word *own = place_of(p, col, LOCAL_INDEX);
  EACH_OWN_ROW(r) if (has_row(p, r)) post(own + r * GROUP_SIZE * PARTS, x[r]);
}

// Rows past the end are posted zeros, for good.
INLINE void start_receiving(const pipeline *p, posted_column *next) {
  EACH_OWN_ROW(r) {
    UNROLL
    for (int i = 0; i < PARTS; i++) next->rows[r].parts[i] = (word)UINT_MAX << TOP_SHIFT;
  }
  peek_column(p, 0, next);
}

// Waits for a column, and returns its head. It also asks for the one after, to hide that wait.
INLINE number receive(const pipeline *p, int col, posted_column *next, number *x) {
  for (;; peek_column(p, col, next)) {
    uint least = mark_of(next->head);
    EACH_OWN_ROW(r) least = min(least, mark_of(next->rows[r]));
    if (least) break;
  }
  const number head = value_of(next->head);
  EACH_OWN_ROW(r) x[r] = value_of(next->rows[r]);
  if (col + 1 < p->first) peek_column(p, col + 1, next);
  return head;
}

// If all groups polled whole columns, they would slow down the few that are next. The others let
// one work-item wait until the strip from `col` on is done. `seen` is an earlier look at that.
INLINE void keep_distance(const pipeline *p, int col, posted *seen) {
  const bool watches = LOCAL_INDEX == 0 && col + 2 * STRIP < p->first;
  while (watches && !mark_of(*seen)) *seen = peek(place_of(p, col + STRIP, -1));
  if (watches) *seen = peek(place_of(p, col + 2 * STRIP, -1));
  barrier(CLK_LOCAL_MEM_FENCE);
}

typedef number strip_row[STRIP];

INLINE pipeline open_pipeline(strip_row *x, local int *ticket, PARAMETERS(panel_params)) {
  pipeline p = {OPEN_PANEL(0), (int)params.rows};
  p.board = (volatile global word *)OPEN_POINTER(board, RAW8, 0);
  p.pitch = PIPELINE_PITCH(p.rows);
  if (LOCAL_INDEX == 0) *ticket = atomic_inc((volatile global int *)p.board);
  barrier(CLK_LOCAL_MEM_FENCE);
  p.first = *ticket * STRIP;
  p.end = min(p.first + STRIP, (int)params.cols);
  EACH_OWN_ROW(r)
  EACH_OF_STRIP(c)
  x[r][c] =
      has_row(&p, r) && p.first + c < p.end ? get(p.a, own_row(r), p.first + c) : from_real(0);
  return p;
}

// x -= v u, below row j. If `drops_first`, the columns also move down by one, so that the loop over
// a group's own columns always finds the current one first.
INLINE void subtract_outer_product(strip_row *x, const number *v, const number *u, int j,
                                   bool drops_first) {
  EACH_OWN_ROW(r)
  EACH_OF_STRIP(c) {
    if (c < drops_first) continue;
    const number less = fused_multiply_add(-v[r], u[c], x[r][c]);
    x[r][c - drops_first] = r > 0 || LOCAL_INDEX > j ? less : x[r][c];
  }
}

// Copies the group's columns from the board into A, now that no other is kept waiting by that.
INLINE void close_pipeline(const pipeline *p, strip_row *x) {
  EACH_OWN_ROW(r)
  EACH_OF_STRIP(c)
  if (has_row(p, r) && p->first + c < p->end)
    x[r][c] = value_of(peek(place_of(p, p->first + c, own_row(r))));
  EACH_OWN_ROW(r)
  EACH_OF_STRIP(c)
  if (has_row(p, r) && p->first + c < p->end) put(p->a, own_row(r), p->first + c, x[r][c]);
}
