// A few tokens on NVIDIA's tensor cores: kernels/weights/mma.cl.
#include "plan/weights/staged.h"

enum { WARPS, COLUMN_TILES, STAGES, BULK_COPIES, ONE_TOKEN };
enum { MOST_ROWS = 128, MOST_WARPS = 16 };
// What the driver keeps of a compute unit's local memory for each group.
enum { RESERVED_BYTES = 1024 };

// A float takes three columns.
static int64_t tokens_in(const gemm_problem *g, const int v[]) {
  return v[ONE_TOKEN] ? 1 : 8 * v[COLUMN_TILES] / (g->b.type == ANYBLAS_F32 ? 3 : 1);
}

static bool can_spread_token(const gemm_problem *g) {
  return is_blocks(g->a.type) && is_16_bit(g->b.type);
}

// Beyond these counts, expanding the weights costs less than decoding them again for each tile of
// tokens. Below the last, splitting halves for the unit costs more than it saves.
static bool suits(const planner *p, const problem *whole) {
  const gemm_problem *g = &whole->gemm;
  const int64_t tokens = ab_token_count(g);
  if (check_stageable(p, g)) return false;
  if (is_blocks(g->a.type)) return tokens <= (g->b.type == ANYBLAS_F32 ? 128 : 64);
  if (g->a.type == g->b.type) return tokens <= FEW_TOKENS;
  return tokens <= 64 && (g->a.type == ANYBLAS_BF16 || tokens > 4);
}

static int64_t local_bytes_of(const gemm_problem *g, const int v[]) {
  const int64_t sums = (int64_t)v[COLUMN_TILES] * 128 * (2 * v[WARPS] + MOST_ROWS / 16);
  return v[STAGES] * 16L * (line_pitch(&g->a, v[WARPS]) + 1) + 4 * sums;
}

// The groups that a compute unit's registers hold.
static int resident_groups(const int v[]) {
  return (int)max64(MOST_WARPS / (v[COLUMN_TILES] > 2 ? 2 : 1) / v[WARPS], 1);
}

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  const gemm_problem *g = &whole->gemm;
  const device_facts *device = p->setting.device;
  const int most_tiles = g->b.type == ANYBLAS_F32 ? 3 : 2;
  values[COLUMN_TILES] = 1;
  values[ONE_TOKEN] = can_spread_token(g) && g->c.cols == 1;
  while (values[COLUMN_TILES] < most_tiles && tokens_in(g, values) < ab_token_count(g))
    values[COLUMN_TILES]++;
  values[BULK_COPIES] = device->ptx_level >= 90;
  // Rows that are too short for a large group get several small ones on each compute unit.
  const int most_warps = values[COLUMN_TILES] > 2 ? MOST_WARPS / 2 : MOST_WARPS;
  const int wanted = (int)clamp64(next_power_of_two(ceil_div(g->a.cols, CHUNK)), 4, most_warps);
  values[WARPS] = wanted >> rank;
  const int64_t room = device->static_local_bytes / (most_warps / wanted) - RESERVED_BYTES;
  // More stages would hold up the first, and leave the tokens too little of the cache.
  values[STAGES] = 3;
  if (values[COLUMN_TILES] > 1 || local_bytes_of(g, values) > room) values[STAGES] = 2;
  return values[WARPS] >= 2;
}

// As few whole waves of groups as there can be, all with equal shares of the rows.
static int64_t rows_a_group(const planner *p, const gemm_problem *g, const int v[],
                            int64_t slices) {
  const device_facts *device = p->setting.device;
  const int64_t resident =
      min64(resident_groups(v),
            max64(device->static_local_bytes / (local_bytes_of(g, v) + RESERVED_BYTES), 1));
  const int64_t places = resident * device->compute_units;
  const int64_t across = ab_tile_count(g, (tiling){g->c.rows, tokens_in(g, v), .slices = slices});
  const int64_t waves = ceil_div(ceil_div(g->c.rows, MOST_ROWS) * across, places);
  return round_up(ceil_div(g->c.rows, waves * places / across), 16);
}

static const char *mainloop(planner *p, const gemm_problem *g, const int v[], int64_t slices) {
  static const kernel_files files = {"weights_mma", {MMA_FILES, "weights/mma.cl"}};
  const device_facts *device = p->setting.device;
  if (local_bytes_of(g, v) > device->static_local_bytes) return "its stages exceed local memory";
  if (v[COLUMN_TILES] > 2 && v[WARPS] == MOST_WARPS) return "it needs too many registers";
  if (v[BULK_COPIES] && device->ptx_level < 90) return "bulk copies need compute capability 9.0";
  if (v[ONE_TOKEN] && (!can_spread_token(g) || v[COLUMN_TILES] > 1))
    return "one_token is for blocks, tokens of 16 bits and one tile of columns";
  const tiling t = {rows_a_group(p, g, v, slices), tokens_in(g, v), .slices = slices};
  step_draft *s = ab_begin_step(p, &files, ab_tile_count(g, t), 32 * v[WARPS]);
  ab_define_parameters(s);
  ab_define(s, "warp_rows", 16);
  ab_define(s, "most_rows", MOST_ROWS);
  gemm_params params = staged_params(s, g, t, v[WARPS], 2);
  params.tile_m = t.tile_m;
  s->kernel.needs_self_test = local_bytes_of(g, v) > device->local_bytes;
  return ab_end_step(p, s, &params, sizeof params);
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  const gemm_problem *g = &whole->gemm;
  TRY_PLAN(check_stageable(p, g));
  return ab_plan_split_k(p, g,
                         (k_split){mainloop, values, 1, .most_depth = ab_most_depth(g) * CHUNK});
}

const solver ab_weights_mma = {.name = "weights_mma",
                               .parameters = {{"warps", 2, MOST_WARPS, POWER_OF_TWO},
                                              {"column_tiles", 1, 3, 0},
                                              {"stages", 2, 8, 0},
                                              {"bulk_copies", 0, 1, 0},
                                              {"one_token", 0, 1, 0}},
                               .suits = suits,
                               .suggest = suggest,
                               .plan = plan};
