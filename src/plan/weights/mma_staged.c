// A few 16-bit tokens on Hopper, where each compute unit gets few rows:
// kernels/weights/mma_staged.cl.
#include "plan/weights/staged.h"

enum { WARPS, TILE_N, STAGES };
enum { ROWS = 32 };

static const char *check(const planner *p, const gemm_problem *g) {
  TRY_PLAN(check_stageable(p, g));
  if (p->setting.device->ptx_level < 90) return "it needs compute capability 9.0 or later";
  return is_16_bit(g->b.type) && is_blocks(g->a.type)
             ? NULL
             : "it takes only blocks, and tokens of 16 bits";
}

static bool has_few_rows(const planner *p, const gemm_problem *g) {
  return ceil_div(g->c.rows, ROWS) * g->batch <= p->setting.device->compute_units;
}

// With more rows, weights_mma gains by reading the tokens less often.
static bool suits(const planner *p, const problem *whole) {
  const gemm_problem *g = &whole->gemm;
  return !check(p, g) && !is_grouped(g) && g->c.cols <= FEW_TOKENS && has_few_rows(p, g);
}

static int64_t local_bytes_of(const gemm_problem *g, const int v[]) {
  const int64_t tokens = type_size(g->b.type) * v[TILE_N] * (v[WARPS] * CHUNK + 16);
  return (line_pitch(&g->a, v[WARPS]) * ROWS + tokens + 16) * v[STAGES];
}

// The copy engine takes the same time over any short line, so a lone group needs long ones.
static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  (void)p;
  const gemm_problem *g = &whole->gemm;
  static const int warps_and_stages[][2] = {{8, 3}, {8, 2}, {4, 3}, {4, 2}};
  if (rank >= COUNT_OF(warps_and_stages)) return false;
  values[WARPS] = warps_and_stages[rank][0];
  values[STAGES] = warps_and_stages[rank][1];
  values[TILE_N] = g->c.cols == 1 ? 1 : g->c.cols <= 8 ? 8 : 16;
  return true;
}

static const char *mainloop(planner *p, const gemm_problem *g, const int v[], int64_t slices) {
  static const kernel_files files = {"weights_mma_staged", {MMA_FILES, "weights/mma_staged.cl"}};
  const device_facts *device = p->setting.device;
  if (local_bytes_of(g, v) > device->static_local_bytes) return "its stages exceed local memory";
  const tiling t = {ROWS, v[TILE_N], .slices = slices};
  step_draft *s = ab_begin_step(p, &files, ab_tile_count(g, t), 32 * (1 + v[WARPS]));
  ab_define_parameters(s);
  ab_define(s, "warp_rows", ROWS);
  ab_define(s, "column_tiles", ceil_div(v[TILE_N], 8));
  const gemm_params params = staged_params(s, g, t, v[WARPS], 2);
  s->kernel.needs_self_test = local_bytes_of(g, v) > device->local_bytes;
  return ab_end_step(p, s, &params, sizeof params);
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  const gemm_problem *g = &whole->gemm;
  TRY_PLAN(check(p, g));
  return ab_plan_split_k(p, g, (k_split){mainloop, values, 1, .most_depth = ab_most_depth(g) * 16});
}

const solver ab_weights_mma_staged = {.name = "weights_mma_staged",
                                      .parameters = {{"warps", 1, 16, POWER_OF_TWO},
                                                     {"tile_n", 1, 16, POWER_OF_TWO},
                                                     {"stages", 2, 8, 0}},
                                      .suits = suits,
                                      .suggest = suggest,
                                      .plan = plan};
