// Row exchanges. A worker, which is a work-item or a whole group, takes some columns of an item.
// In a staircase it takes one.

typedef struct {
  view a, pivots;
  int rows, first, count;
  bool is_backward;
  index_t begin, end, skip_from, skipped; // its columns, counted without those that are skipped
} job;

INLINE job open_job(index_t worker, PARAMETERS(laswp_params)) {
  const index_t workers = (index_t)params.workers_an_item, item = worker / workers;
  const index_t begin = (worker - item * workers) * (index_t)params.cols_a_worker;
  const bool is_idle =
      item >= params.batch || (params.has_info && *(global const int *)OPEN_POINTER(info, I32, 0));
  const int omitted = params.is_staircase ? (int)begin + 1 : 0;
  view pivots = OPEN_VIEW(pivots, I32, item);
  pivots.base += (long)omitted * pivots.row_stride * 4;
  return (job){OPEN_PANEL(item),
               pivots,
               (int)params.rows,
               (int)params.first + omitted,
               is_idle ? 0 : (int)params.count - omitted,
               params.is_backward,
               begin,
               min(begin + (index_t)params.cols_a_worker, (index_t)params.cols),
               (index_t)params.skip_from,
               (index_t)params.skipped};
}

INLINE index_t column_of(const job *j, index_t c) { return c < j->skip_from ? c : c + j->skipped; }

// The rows of the nth exchange. They are the same if its pivot is out of range.
INLINE int2 exchange(const job *j, int n) {
  const int i = j->is_backward ? j->count - 1 - n : n;
  const int pivot = ((global const int *)j->pivots.base)[i * j->pivots.row_stride];
  return (int2)(j->first + i, pivot >= 1 && pivot <= j->rows ? pivot - 1 : j->first + i);
}

#ifndef TRACES
KERNEL(laswp_direct, laswp_params) {
  MASK_TRAPS;
  const job j = open_job(GROUP_INDEX * GROUP_SIZE + LOCAL_INDEX, ARGUMENTS);
  for (int n = 0; n < j.count; n++) {
    const int2 rows = exchange(&j, n);
    for (index_t c = j.begin; c < j.end && rows.x != rows.y; c++) {
      const number x = get(j.a, rows.x, column_of(&j, c));
      put(j.a, rows.x, column_of(&j, c), get(j.a, rows.y, column_of(&j, c)));
      put(j.a, rows.y, column_of(&j, c), x);
    }
  }
}
#else
// Exchanges done in turn would each wait for memory. Instead, for a run of them, each work-item
// traces where one of the rows that they name gets its elements from. Then all move at once.
#define RUN (GROUP_SIZE / 2)

// The move, and the column within a tile, of a work-item's ith element.
#define MOVE_OF(i) (BY_COLUMNS ? LOCAL_INDEX : (i * GROUP_SIZE + LOCAL_INDEX) / TILE)
#define COLUMN_OF(i) (BY_COLUMNS ? i : LOCAL_INDEX % TILE)

// The move of this work-item, in the run that starts with exchange `first`.
INLINE int2 trace(const job *j, int first, local int2 *exchanges) {
  const int run = min(RUN, j->count - first);
  if (LOCAL_INDEX < RUN)
    exchanges[LOCAL_INDEX] = LOCAL_INDEX < run ? exchange(j, first + LOCAL_INDEX) : (int2)-1;
  barrier(CLK_LOCAL_MEM_FENCE);
  // A row that is named twice gets the same elements twice.
  const int2 own = exchanges[LOCAL_INDEX % RUN];
  const int to = LOCAL_INDEX < RUN ? own.x : own.y;
  int from = to;
  for (int n = to < 0 ? 0 : (run + 7) / 8 * 8; n > 0; n -= 8) {
    UNROLL
    for (int back = 1; back <= 8; back++) {
      const int2 rows = exchanges[n - back];
      from = from == rows.x ? rows.y : from == rows.y ? rows.x : from;
    }
  }
  return (int2)(from, to);
}

INLINE void move_tile(const job *j, local const int2 *moves, index_t left) {
  number x[TILE];
  UNROLL
  for (int i = 0; i < TILE; i++) {
    const int2 move = moves[MOVE_OF(i)];
    if (move.x != move.y && left + COLUMN_OF(i) < j->end)
      x[i] = get(j->a, move.x, column_of(j, left + COLUMN_OF(i)));
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  UNROLL
  for (int i = 0; i < TILE; i++) {
    const int2 move = moves[MOVE_OF(i)];
    if (move.x != move.y && left + COLUMN_OF(i) < j->end)
      put(j->a, move.y, column_of(j, left + COLUMN_OF(i)), x[i]);
  }
  GROUP_BARRIER;
}

// A tile of columns gets up to RUNS runs while it is in the cache.
KERNEL(laswp_traced, laswp_params) {
  MASK_TRAPS;
  local int2 exchanges[RUN], moves[RUNS][GROUP_SIZE];
  const job j = open_job(GROUP_INDEX, ARGUMENTS);
  for (int done = 0; done < j.count; done += RUNS * RUN) {
    const int runs = min((j.count - done + RUN - 1) / RUN, RUNS);
#pragma unroll 1
    for (int run = 0; run < runs; run++) {
      moves[run][LOCAL_INDEX] = trace(&j, done + run * RUN, exchanges);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (index_t left = j.begin; left < j.end; left += TILE) {
#pragma unroll 1
      for (int run = 0; run < runs; run++) move_tile(&j, moves[run], left);
    }
  }
}
#endif
