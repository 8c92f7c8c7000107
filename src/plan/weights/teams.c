// A few tokens on any GPU: kernels/weights/teams.cl.
#include "plan/weights/launch.h"

enum { GROUP, TILE_M, TILE_N, RUNS_AHEAD };

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  const gemm_problem *g = &whole->gemm;
  const int64_t tokens = ab_token_count(g);
  const bool has_short_blocks = block_length(g->a.type) <= RUN;
  values[TILE_M] = 4;
  values[TILE_N] = tokens == 1 ? 1 : tokens <= 4 ? 4 : p->setting.device->registers >= 128 ? 16 : 8;
  values[RUNS_AHEAD] = tokens == 1 && has_short_blocks ? 2 : 1;
  // Where 32 work-items are a whole warp, longer loops gain more than wider groups do.
  const bool is_narrow = rank || (p->setting.device->ptx_level && block_length(g->a.type) == RUN);
  values[GROUP] = is_narrow ? 32 : 64;
  return rank < 2;
}

static const char *mainloop(planner *p, const gemm_problem *g, const int v[], int64_t slices) {
  static const kernel_files files = {"weights_teams",
                                     {DOT_FILES("weights/word_reader.cl"), "weights/teams.cl"}};
  const int64_t sums_at_once = v[TILE_M] * min64(v[TILE_N], 4);
  if (sums_at_once > v[GROUP]) return "its groups are too small for its tile";
  if (4 * sums_at_once * (v[GROUP] + 9) > p->setting.device->local_bytes)
    return "its sums exceed local memory";
  const tiling t = {v[TILE_M], v[TILE_N], .slices = slices};
  const gemm_class of = ab_weights_class(g);
  step_draft *s = ab_begin_step(p, &files, ab_tile_count(g, t), v[GROUP]);
  ab_define_parameters(s);
  ab_define(s, "lanes", 4);
  if (!p->setting.device->is_cpu) ab_define(s, "aligned_lanes", 1);
  const gemm_params params = ab_weights_params(s, g, &of, t);
  s->cycles *= 8; // decoding sets its speed
  return ab_end_step(p, s, &params, sizeof params);
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  const gemm_problem *g = &whole->gemm;
  TRY_PLAN(ab_check_runs(p, g));
  return ab_plan_split_k(
      p, g, (k_split){mainloop, values, 1, .most_depth = ab_most_depth(g) * values[GROUP]});
}

const solver ab_weights_teams = {.name = "weights_teams",
                                 .parameters = {{"group", 32, 256, POWER_OF_TWO},
                                                {"tile_m", 1, 8, POWER_OF_TWO},
                                                {"tile_n", 1, 16, POWER_OF_TWO},
                                                {"runs_ahead", 1, 4, POWER_OF_TWO}},
                                 .suits = is_on_gpu,
                                 .suggest = suggest,
                                 .plan = plan};
