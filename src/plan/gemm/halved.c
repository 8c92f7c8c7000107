// gemm_halved cuts a large symmetric input into quarters. Two of those are plain matrices, which a
// mainloop reads where they lie, so only half as much must be copied. Where the other input is
// thin, the copy takes as long as the product.
#include "plan/gemm/estimate.h"

// Halves start at multiples of this, so that they are as well aligned as the whole.
enum { GRAIN = 128 };
// With a wider input the copy is a small part of the time.
enum { LEAST_ASPECT = 8 };
// In multiples of LAUNCH_WAIT. A shorter copy saves less than the further launches take.
static const float LEAST_COPY = 25;

static int64_t first_half(int64_t order) {
  return order > GRAIN ? round_up(order / 2, GRAIN) : order / 2;
}

static view quarter_of(const view *whole, bool is_lower_half, bool is_right_half) {
  const int64_t half = first_half(whole->rows), rest = whole->rows - half;
  if (is_lower_half == is_right_half)
    return ab_diagonal_block(*whole, is_lower_half ? half : 0, is_lower_half ? rest : half);
  const view stored = is_lower(whole) ? ab_slice(*whole, half, 0, rest, half)
                                      : ab_slice(*whole, 0, half, half, rest);
  if (is_lower(whole) == is_lower_half) return stored;
  return ab_transposed(whole->outside == OUTSIDE_MIRRORED ? stored : ab_conjugated(stored));
}

// The product that one half of k adds to one half of C.
static gemm_problem part_of(const gemm_problem *g, bool is_second_output, bool is_second_depth) {
  const int64_t order = g->a.cols, half = first_half(order);
  const int64_t at = is_second_output ? half : 0, length = is_second_output ? order - half : half;
  const int64_t k = is_second_depth ? half : 0, depth = is_second_depth ? order - half : half;
  gemm_problem part = *g;
  if (is_mirrored(&g->a)) {
    part.a = quarter_of(&g->a, is_second_output, is_second_depth);
    part.b = ab_slice(g->b, k, 0, depth, g->c.cols);
    part.c = ab_slice(g->c, at, 0, length, g->c.cols);
  } else {
    part.a = ab_slice(g->a, 0, k, g->c.rows, depth);
    part.b = quarter_of(&g->b, is_second_depth, is_second_output);
    part.c = ab_slice(g->c, 0, at, g->c.rows, length);
  }
  if (is_second_depth) part.beta = ONE;
  return part;
}

static const char *check(const gemm_problem *g) {
  const view *symmetric = is_mirrored(&g->a) ? &g->a : &g->b;
  if (!is_mirrored(symmetric) || !is_whole_if_mirrored(symmetric))
    return "it needs a whole symmetric input";
  if (symmetric->rows < 2) return "the input is too small to halve";
  return is_16_bit(g->c.type) ? "it would round C twice" : NULL;
}

static bool suits(const planner *p, const problem *whole) {
  const gemm_problem *g = &whole->gemm;
  if (check(g) || p->setting.device->is_cpu || ab_packed_format(p, g) || ab_modular_pays(p, g))
    return false;
  const int64_t order = g->a.cols, width = is_mirrored(&g->a) ? g->c.cols : g->c.rows;
  ranked_tile copy = {0};
  ab_add_copy(p, &copy, (float)order * (float)order * (float)type_size(g->a.type));
  return width <= order / LEAST_ASPECT && copy.cycles >= LEAST_COPY * ab_cost(p, LAUNCH_WAIT);
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  (void)values;
  TRY_PLAN(check(&whole->gemm));
  for (int i = 0; i < 4; i++) {
    const gemm_problem part = part_of(&whole->gemm, i / 2, i % 2);
    TRY_PLAN(ab_plan(p, ab_fused_gemm_problem(&part)));
  }
  return NULL;
}

const solver ab_gemm_halved = {.name = "gemm_halved", .suits = suits, .plan = plan};
