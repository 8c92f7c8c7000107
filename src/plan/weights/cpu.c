// A few tokens on a CPU: kernels/weights/cpu.cl and cpu_bytes.cl.
#include "plan/weights/launch.h"

enum { TILE_M, TILE_N, PREFETCH };
// With fewer weights than this, waking another core costs more than it saves.
enum { LEAST_WEIGHTS_A_BAND = 1 << 18, BANDS_A_CORE = 8 };

// clang-format off
#define CPU_PARAMETERS {{"tile_m", 1, 8, 0}, {"tile_n", 1, 8, POWER_OF_TWO}, {"prefetch", 0, 1, 0}}
// clang-format on

static step_draft *begin_step(planner *p, const kernel_files *files, const gemm_problem *g,
                              const int v[], int64_t slices, gemm_params *params) {
  const int64_t bands = clamp64(g->c.rows * g->a.cols / LEAST_WEIGHTS_A_BAND, 1,
                                (int64_t)BANDS_A_CORE * p->setting.device->compute_units);
  const tiling t = {round_up(ceil_div(g->c.rows, bands), v[TILE_M]), FEW_TOKENS, .slices = slices};
  const gemm_class of = ab_weights_class(g);
  step_draft *s = ab_begin_step(p, files, ab_tile_count(g, t), 1);
  ab_define_parameters(s);
  *params = ab_weights_params(s, g, &of, t);
  params->tile_m = t.tile_m;
  params->tile_n = t.tile_n;
  return s;
}

// ---- A piece to a vector

enum { LANES = 16 };

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  // Vectors of 64 bytes come with 32 registers. Narrower ones take several for each sum.
  const bool wide = p->setting.device->vector_bytes >= 64;
  values[TILE_N] = ab_token_count(&whole->gemm) == 1 ? 1 : 4;
  values[TILE_M] = wide                  ? (block_length(whole->gemm.a.type) > RUN ? 3 : 4)
                   : values[TILE_N] == 1 ? 2
                                         : 1;
  values[PREFETCH] = ab_may_prefetch(p, rank);
  return rank < 2;
}

static const char *mainloop(planner *p, const gemm_problem *g, const int v[], int64_t slices) {
  static const kernel_files files = {"weights_cpu",
                                     {DOT_FILES("weights/vector_reader.cl"), "weights/cpu.cl"}};
  gemm_params params;
  step_draft *s = begin_step(p, &files, g, v, slices, &params);
  ab_define(s, "lanes", LANES);
  return ab_end_step(p, s, &params, sizeof params);
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  const gemm_problem *g = &whole->gemm;
  TRY_PLAN(ab_check_runs(p, g));
  return ab_plan_split_k(p, g,
                         (k_split){mainloop, values, 1, .most_depth = ab_most_depth(g) * LANES});
}

const solver ab_weights_cpu = {"weights_cpu", CPU_PARAMETERS, is_on_cpu, suggest, .plan = plan};

// ---- Through bytes

// A work-item keeps a float for each run of this depth.
enum { BYTES_LANES = 8, MOST_BYTES_DEPTH = 1 << 16 };

// Wider vectors can look weights up in a register.
static bool suits_bytes(const planner *p, const problem *whole) {
  return is_on_cpu(p, whole) && is_blocks(whole->gemm.a.type) &&
         p->setting.device->vector_bytes == 32;
}

static bool suggest_bytes(const planner *p, const problem *whole, int rank, int values[]) {
  values[TILE_N] = ab_token_count(&whole->gemm) == 1 ? 1 : 4;
  values[TILE_M] = values[TILE_N] == 1 ? 4 : 2;
  values[PREFETCH] = ab_may_prefetch(p, rank);
  return rank < 2;
}

static const char *bytes_mainloop(planner *p, const gemm_problem *g, const int v[],
                                  int64_t slices) {
  static const kernel_files files = {"weights_cpu_bytes",
                                     {GEMM_FILES, "lib/lanes.cl", "weights/run_reader.cl",
                                      "weights/block.cl", FORMAT_FILE, "weights/cpu_bytes.cl"}};
  gemm_params params;
  step_draft *s = begin_step(p, &files, g, v, slices, &params);
  ab_define(s, "lanes", BYTES_LANES);
  ab_define(s, "most_depth", MOST_BYTES_DEPTH);
  return ab_end_step(p, s, &params, sizeof params);
}

static const char *plan_bytes(planner *p, const problem *whole, const int values[]) {
  const gemm_problem *g = &whole->gemm;
  if (!is_blocks(g->a.type)) return "it takes only block types";
  TRY_PLAN(ab_check_runs(p, g));
  const int64_t most_depth = min64(ab_most_depth(g) * BYTES_LANES, MOST_BYTES_DEPTH);
  return ab_plan_split_k(p, g, (k_split){bytes_mainloop, values, 1, .most_depth = most_depth});
}

const solver ab_weights_cpu_bytes = {"weights_cpu_bytes", CPU_PARAMETERS, suits_bytes,
                                     suggest_bytes, .plan = plan_bytes};
