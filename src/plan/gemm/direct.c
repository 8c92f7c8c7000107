// The path of last resort, and of devices whose local memory gains nothing: kernels/gemm/direct.cl.
#include "plan/gemm/launch.h"

enum { ITEMS_DOWN, ITEMS_ACROSS, ITEM_M, ITEM_N };

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  (void)whole;
  const bool baseline = rank == 1;
  const bool alone = baseline || p->setting.device->is_cpu;
  values[ITEMS_DOWN] = alone ? 1 : 16;
  values[ITEMS_ACROSS] = alone ? 1 : 4;
  values[ITEM_M] = values[ITEM_N] = baseline ? 1 : 4;
  return rank < 2;
}

static const char *plan(planner *p, const problem *whole, const int v[]) {
  static const kernel_files files = {"gemm_direct", {GEMM_FILES, "gemm/direct.cl"}};
  const gemm_problem *g = &whole->gemm;
  if (g->words) return "it takes no words";
  const gemm_class of = {.input_type = g->a.type, .output_type = g->c.type};
  const tiling t = {(int64_t)v[ITEMS_DOWN] * v[ITEM_M], (int64_t)v[ITEMS_ACROSS] * v[ITEM_N], 1};
  step *s = ab_begin_step(p, &files, ab_tile_count(g, t), v[ITEMS_DOWN] * v[ITEMS_ACROSS]);
  ab_define_parameters(s);
  ab_define(s, "structured", !is_plain(&g->a) || !is_plain(&g->b));
  ab_pass_gemm(s, g, &of, t);
  return ab_end_step(p, s);
}

const solver ab_gemm_direct = {.name = "gemm_direct",
                               .parameters = {{"items_down", 1, 64, POWER_OF_TWO},
                                              {"items_across", 1, 64, POWER_OF_TWO},
                                              {"item_m", 1, 8, POWER_OF_TWO},
                                              {"item_n", 1, 8, POWER_OF_TWO}},
                               .suggest = suggest,
                               .plan = plan};
