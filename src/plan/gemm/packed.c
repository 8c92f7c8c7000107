// Copies inputs that the fastest mainloop cannot read into plain, aligned scratch: symmetric and
// triangular ones, and misaligned ones on a matrix unit. Large problems go block by block.
#include "plan/copy.h"
#include "plan/gemm/blocks.h"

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

static block_bytes measure(const planner *p, const gemm_problem *g, block b) {
  return (block_bytes){needs_packing(p, &g->a) ? ab_copy_bytes(&g->a, b.m, b.k, b.batch) : 0,
                       needs_packing(p, &g->b) ? ab_copy_bytes(&g->b, b.k, b.n, b.batch) : 0, 0};
}

static const char *multiply(planner *p, const gemm_problem *part, const int values[]) {
  (void)values;
  gemm_problem g = *part;
  if (needs_packing(p, &g.a)) TRY_PLAN(ab_plan_copy(p, &g.a, g.batch));
  if (needs_packing(p, &g.b)) TRY_PLAN(ab_plan_copy(p, &g.b, g.batch));
  return ab_plan(p, ab_fused_gemm_problem(&g));
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  const gemm_problem *g = &whole->gemm;
  if (!needs_packing(p, &g->a) && !needs_packing(p, &g->b)) return "its inputs need no packing";
  // Words made from the copies need as much room again.
  const int64_t room = ab_word_format(p, g) ? ab_scratch_left(p) / 2 : ab_room_for_blocks(p);
  return ab_plan_in_blocks(p, g, &(block_recipe){measure, multiply, room, 4}, values);
}

const solver ab_gemm_packed = {.name = "gemm_packed", .suits = suits, .plan = plan};
