// gemm_packed copies inputs into plain, aligned scratch: symmetric and triangular ones, which no
// fast mainloop can read; misaligned ones for a matrix unit; and those that a copy makes faster to
// read. Large problems go block by block.
#include "plan/copy.h"
#include "plan/gemm/align.h"
#include "plan/gemm/blocks.h"
#include "plan/gemm/estimate.h"

// On floats, the portable mainloop takes a twentieth longer for each input that it must transpose,
// and a third longer if it must load single elements. With fast memory a copy wins that back, from
// this many uses of each element on, and this much work in multiply-adds.
enum { LEAST_USES_TO_TRANSPOSE = 2048, LEAST_USES_TO_ALIGN = 160 };
static const int64_t LEAST_WORK_TO_ALIGN = (int64_t)1 << 31;
static const int64_t LEAST_WORK_TO_TRANSPOSE = (int64_t)1 << 32;
// The same for 16-bit inputs whose lines start in the middle of a sector: see ab_cache_load().
enum { LEAST_USES_TO_REALIGN = 1400 };
// In less scratch than this, the blocks would be too small to run at full speed.
enum { LEAST_ROOM_TO_TRANSPOSE = 48 << 20 };

// Whether an input will be copied, and in what order.
typedef struct treatment {
  bool copied;
  copy_order order;
} treatment;

static bool may_transpose(const planner *p, const gemm_problem *g) {
  return p->setting.device->has_fast_memory && !p->setting.portable &&
         gemm_input_type(g) == ANYBLAS_F32 && !g->predicate.type && !ab_packed_format(p, g) &&
         !ab_is_bound_by_unaligned_output(p, g) && ab_gemm_work(g) >= LEAST_WORK_TO_ALIGN &&
         ab_scratch_left(p) >= LEAST_ROOM_TO_TRANSPOSE;
}

static bool loads_singly(const planner *p, const view *input) {
  return is_streamable(input) && !ab_loads_whole_chunks(p, input, longest_packet(input->type));
}

// The mainloop loads both inputs singly if it must so load one, so all or none are copied.
static bool is_worth_aligning(const planner *p, const gemm_problem *g) {
  const view b = ab_transposed(g->b);
  const int64_t lines =
      (loads_singly(p, &g->a) ? g->c.rows : 0) + (loads_singly(p, &b) ? g->c.cols : 0);
  return g->c.rows * g->c.cols / (has_band(&g->c) ? 2 : 1) >= lines * LEAST_USES_TO_ALIGN;
}

static bool is_worth_realigning(const planner *p, const gemm_problem *g, bool is_a) {
  const view *input = is_a ? &g->a : &g->b;
  const int64_t uses = (is_a ? g->c.cols : g->c.rows) / (has_band(&g->c) ? 2 : 1);
  return is_16_bit(gemm_input_type(g)) && p->setting.device->has_tensor_maps &&
         !p->setting.portable && uses >= LEAST_USES_TO_REALIGN &&
         ab_gemm_work(g) >= LEAST_WORK_TO_TRANSPOSE && input->home == HOME_CALLER &&
         ab_cache_load(input) > 1 && ab_scratch_left(p) >= LEAST_ROOM_TO_TRANSPOSE;
}

bool ab_prefers_realigned(const planner *p, const problem *whole) {
  const gemm_problem *g = &whole->gemm;
  return !is_listed(&g->a) && !is_grouped(g) &&
         (is_worth_realigning(p, g, true) || is_worth_realigning(p, g, false));
}

static treatment treatment_of(const planner *p, const gemm_problem *g, bool is_a) {
  const view input = is_a ? g->a : ab_transposed(g->b);
  const bool readable = is_streamable(&input);
  if (may_transpose(p, g)) {
    const int64_t uses = (is_a ? g->c.cols : g->c.rows) / (has_band(&g->c) ? 2 : 1);
    if (!readable || (loads_singly(p, &input) && is_worth_aligning(p, g)) ||
        (!lies_by_columns(&input) && uses >= LEAST_USES_TO_TRANSPOSE &&
         ab_gemm_work(g) >= LEAST_WORK_TO_TRANSPOSE))
      return (treatment){true, is_a ? COLUMN_ORDER : ROW_ORDER};
  }
  return (treatment){!readable || is_worth_realigning(p, g, is_a) ||
                         (is_16_bit(gemm_input_type(g)) && !ab_input_starts_aligned(p, &input)),
                     SOURCE_ORDER};
}

static bool suits(const planner *p, const problem *whole) {
  const gemm_problem *g = &whole->gemm;
  if (!are_streamable(g)) return true;
  if (is_16_bit(gemm_input_type(g)))
    return ab_has_tensor_cores(p, g->a.type) || ab_has_staged_unit(p, g->a.type);
  return treatment_of(p, g, true).copied || treatment_of(p, g, false).copied;
}

static block_bytes measure(const planner *p, const gemm_problem *g, block b) {
  const treatment of_a = treatment_of(p, g, true), of_b = treatment_of(p, g, false);
  return (block_bytes){of_a.copied ? ab_copy_bytes(&g->a, of_a.order, b.m, b.k, b.batch) : 0,
                       of_b.copied ? ab_copy_bytes(&g->b, of_b.order, b.k, b.n, b.batch) : 0, 0};
}

// Replaces the input by its copy. One that is merely misaligned is left for `later`.
static const char *copy_input(planner *p, view *v, treatment t, int64_t batch, alignment *later) {
  if (!t.copied) return NULL;
  const bool by_rows = saturated_abs(v->row_stride) > saturated_abs(v->col_stride);
  const view from = by_rows ? ab_transposed(*v) : *v;
  if (!is_16_bit(v->type) || !ab_can_align(p, &from))
    return ab_plan_copy(p, v, v->type, t.order, batch);
  *later = (alignment){from, .items = v->batch_stride ? batch : 1};
  TRY_PLAN(ab_take_scratch(p, from.type, from.rows, from.cols, later->items, &later->copy));
  *v = by_rows ? ab_transposed(later->copy) : later->copy;
  return NULL;
}

static const char *multiply(planner *p, const gemm_problem *part, const void *context) {
  (void)context;
  const treatment of_a = treatment_of(p, part, true), of_b = treatment_of(p, part, false);
  gemm_problem g = *part;
  alignment a = {.items = 0}, b = a;
  TRY_PLAN(copy_input(p, &g.a, of_a, g.batch, &a));
  TRY_PLAN(copy_input(p, &g.b, of_b, g.batch, &b));
  TRY_PLAN(ab_align_inputs(p, &a, &b));
  return ab_plan(p, ab_fused_gemm_problem(&g));
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  (void)values;
  const gemm_problem *g = &whole->gemm;
  if (is_listed(&g->a)) return "its items must be evenly spaced";
  if (is_grouped(g)) return "it takes no groups";
  const treatment of_a = treatment_of(p, g, true), of_b = treatment_of(p, g, false);
  if (!of_a.copied && !of_b.copied) return "its inputs need no packing";
  // Packing the copies into another format needs as much room again.
  const int64_t room = ab_packed_format(p, g) || ab_modular_pays(p, g) ? ab_scratch_left(p) / 2
                                                                       : ab_room_for_blocks(p);
  // Blocks of k copy nothing twice, and floats can be summed in C itself.
  const double most_aspect = of_a.order || of_b.order ? 0.5 : 4;
  return ab_plan_in_blocks(p, g, &(block_recipe){measure, multiply, .room = room, most_aspect});
}

const solver ab_gemm_packed = {.name = "gemm_packed", .suits = suits, .plan = plan};
