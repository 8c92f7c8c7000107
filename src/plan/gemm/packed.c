// Copies inputs that the fastest mainloop cannot read into plain, aligned scratch: symmetric and
// triangular ones, and misaligned ones on a matrix unit. Large problems go block by block.
#include "plan/copy.h"
#include "plan/gemm/launch.h"

// With less work than this, in multiply-adds, a slower mainloop beats two more launches.
enum { LEAST_WORK_TO_ALIGN = 1 << 26 };

static bool needs_packing(const planner *p, const view *v) {
  return !is_streamable(v) || (is_16_bit(v->type) && !ab_input_starts_aligned(p, v));
}

static bool suits(const planner *p, const problem *whole) {
  const gemm_problem *g = &whole->gemm;
  if (!is_streamable(&g->a) || !is_streamable(&g->b)) return true;
  return ab_has_matrix_unit(p, g->a.type) && ab_gemm_work(g) >= LEAST_WORK_TO_ALIGN;
}

static int64_t bytes_to_pack(const planner *p, const view *v, int64_t rows, int64_t cols,
                             int64_t batch) {
  return needs_packing(p, v) ? ab_copy_bytes(v, rows, cols, batch) : 0;
}

static const char *pack(planner *p, view *v, int64_t batch) {
  return needs_packing(p, v) ? ab_plan_copy(p, v, batch) : NULL;
}

typedef struct block {
  int64_t m, n, k, batch;
} block;

// A 16-bit C must not be rounded between blocks of k, so its sums then wait in scratch.
static bool sums_aside(const gemm_problem *g, block b) {
  return b.k < g->a.cols && is_16_bit(g->c.type);
}

static block largest_block(const planner *p, const gemm_problem *g) {
  block b = {g->c.rows, g->c.cols, g->a.cols, g->batch};
  for (;;) {
    const int64_t a_bytes = bytes_to_pack(p, &g->a, b.m, b.k, b.batch);
    const int64_t b_bytes = bytes_to_pack(p, &g->b, b.k, b.n, b.batch);
    const int64_t sums = sums_aside(g, b) ? ab_scratch_needed(ANYBLAS_F32, b.m, b.n, b.batch) : 0;
    if (a_bytes + b_bytes + sums <= ab_scratch_left(p)) return b;
    int64_t *side = sums > a_bytes + b_bytes ? (b.m > b.n ? &b.m : &b.n)
                    : a_bytes >= b_bytes     ? &b.m
                                             : &b.n;
    if (b.k > 4 * *side && sums <= a_bytes + b_bytes) side = &b.k;
    if (b.batch > 1)
      b.batch = ceil_div(b.batch, 2);
    else if (*side > 64)
      *side = round_up(ceil_div(*side, 2), 64);
    else
      return (block){0};
  }
}

static const char *multiply_block(planner *p, const gemm_problem *g, int64_t depth, bool aside) {
  const int64_t k = g->a.cols;
  view sums = g->c;
  if (aside) TRY_PLAN(ab_take_scratch(p, ANYBLAS_F32, g->c.rows, g->c.cols, g->batch, &sums));
  const int64_t kept = p->scratch_in_use;
  for (int64_t at = 0; at < k; at += depth) {
    view a = ab_slice(g->a, 0, at, g->c.rows, min64(depth, k - at));
    view b = ab_slice(g->b, at, 0, a.cols, g->c.cols);
    TRY_PLAN(pack(p, &a, g->batch));
    TRY_PLAN(pack(p, &b, g->batch));
    const scalar beta = at > 0 ? ONE : aside ? ZERO : g->beta;
    TRY_PLAN(ab_plan(p, ab_gemm_problem(g->alpha, a, b, beta, sums, g->batch)));
    p->scratch_in_use = kept;
  }
  return aside ? ab_plan(p, ab_axpby_problem(ONE, sums, g->beta, g->c, g->batch)) : NULL;
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  (void)values;
  const gemm_problem *g = &whole->gemm;
  if (!needs_packing(p, &g->a) && !needs_packing(p, &g->b)) return "its inputs need no packing";
  if (g->has_table) return "its items must be evenly spaced";
  const block most = largest_block(p, g);
  if (most.batch == 0) return "it needs more scratch than the limit allows";

  const int64_t m = g->c.rows, n = g->c.cols, k = g->a.cols, kept = p->scratch_in_use;
  for (int64_t item = 0; item < g->batch; item += most.batch)
    for (int64_t row = 0; row < m; row += most.m)
      for (int64_t col = 0; col < n; col += most.n) {
        const int64_t rows = min64(most.m, m - row), cols = min64(most.n, n - col);
        gemm_problem part = *g;
        part.a = ab_slice(ab_from_item(g->a, item), row, 0, rows, k);
        part.b = ab_slice(ab_from_item(g->b, item), 0, col, k, cols);
        part.c = ab_slice(ab_from_item(g->c, item), row, col, rows, cols);
        part.batch = min64(most.batch, g->batch - item);
        TRY_PLAN(multiply_block(p, &part, most.k, sums_aside(g, most)));
        p->scratch_in_use = kept;
      }
  return NULL;
}

const solver ab_gemm_packed = {.name = "gemm_packed", .suits = suits, .plan = plan};
