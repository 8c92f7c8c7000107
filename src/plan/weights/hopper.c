// Many tokens on Hopper's matrix unit, which gets the weights as they are decoded:
// kernels/weights/hopper.cl.
#include "plan/gemm/estimate.h"
#include "plan/weights/staged.h"

enum { PANELS, STAGES, WEIGHT_STAGES, SPLIT_K };
enum { LINE = 64, LINE_BYTES = 128, MAPS_BYTES = 2 * 128, ROWS = 128, GROUP = 3 * 128 };
// Beside tokens and weights: the draft of the map, barriers, and room to align it all.
enum { OTHER_LOCAL_BYTES = 2048 };
enum { MOST_GROUPS = 1 << 14, LEAST_TOKENS = 17 };

// Without a map, the copy engine takes this long over each row of a chunk.
enum { ROW_COPY_CYCLES = 40 };

// The rates are an H200's.
static const tile_option tiles[] = {{ROWS, 256, LINE, 64, 256, 4, .rate = 1950},
                                    {ROWS, 192, LINE, 64, 192, 5, .rate = 1680},
                                    {ROWS, 128, LINE, 64, 128, 6, .rate = 1380},
                                    {ROWS, 64, LINE, 64, 64, 8, .rate = 850},
                                    {0}};

static int64_t local_bytes(int64_t row_bytes, int64_t tokens, int64_t stages) {
  return stages * tokens * LINE_BYTES + row_bytes * ROWS + OTHER_LOCAL_BYTES;
}

// Its registers alone keep a second group off the compute unit.
static footprint measure(const tile_option *t, const tile_menu *menu) {
  (void)menu;
  return (footprint){GROUP, 168, local_bytes(0, t->tile_n, t->stages), 0};
}

static bool has_map(const view *a) { return has_whole_chunks(a) && a->batch_stride >= 0; }

static const char *check(const planner *p, const gemm_problem *g) {
  TRY_PLAN(check_stageable(p, g));
  if (!p->setting.device->has_tensor_maps) return "it needs a Hopper GPU, with driver 555 or later";
  if (!is_blocks(g->a.type)) return "it takes only block types";
  if (!is_16_bit(g->b.type) || g->c.cols <= FEW_TOKENS) return "it would round the weights";
  if (g->c.row_stride != 1) return "C's columns must be contiguous";
  const bool fits_a_map = g->b.batch_stride >= 0 &&
                          (g->a.batch_stride | g->a.row_stride | g->b.batch_stride |
                           g->b.col_stride) < INT64_C(1) << 39 &&
                          max64(max64(g->a.rows, g->b.cols), g->batch + g->groups.count) < 1 << 30;
  return fits_a_map ? NULL : "the copy engine cannot read an input where it lies";
}

static bool suits(const planner *p, const problem *whole) {
  return ab_token_count(&whole->gemm) >= LEAST_TOKENS && !check(p, &whole->gemm);
}

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  tile_option options[COUNT_OF(tiles)];
  for (int i = 0; i < COUNT_OF(tiles); i++) {
    options[i] = tiles[i];
    const float by_rows = (float)(tiles[i].tile_n * CHUNK) / ROW_COPY_CYCLES;
    if (!has_map(&whole->gemm.a) && by_rows < options[i].rate) options[i].rate = by_rows;
  }
  const tile_menu menu = {options, measure,    p->setting.device->static_local_bytes,
                          RAW8,    .speed = 1, .waits = {1100, 2400, 1}};
  const ranked_tile best = ab_rank_tiles(p, &whole->gemm, &menu, rank);
  const tile_option *t = best.tile;
  if (!t) return false;
  values[SPLIT_K] = best.slices;
  values[PANELS] = t->tile_n / LINE;
  values[STAGES] = t->stages;
  const int64_t spare =
      p->setting.device->static_local_bytes - local_bytes(0, t->tile_n, t->stages);
  values[WEIGHT_STAGES] = (int)min64(spare / (ROWS * line_pitch(&whole->gemm.a, 1)), 4);
  return true;
}

static const char *mainloop(planner *p, const gemm_problem *g, const int v[], int64_t slices) {
  static const kernel_files files = {"weights_hopper",
                                     {GEMM_FILES, STAGED_FILES, "atoms/hopper.cl",
                                      "atoms/hopper_unit.cl", "atoms/hopper_weights.cl",
                                      "weights/hopper.cl"}};
  const device_facts *device = p->setting.device;
  const tiling t = {ROWS, (int64_t)v[PANELS] * LINE, .slices = slices};
  if (local_bytes(line_pitch(&g->a, 1) * v[WEIGHT_STAGES], t.tile_n, v[STAGES]) >
      device->static_local_bytes)
    return "its tiles exceed local memory";
  const int64_t groups =
      min64(ab_tile_count(g, t), device->has_watchdog ? MOST_GROUPS : device->compute_units);
  view maps;
  TRY_PLAN(ab_take_scratch(p, ANYBLAS_F32, MAPS_BYTES / 4, 1, groups, &maps));

  step_draft *s = ab_begin_step(p, &files, groups, GROUP);
  ab_define_parameters(s);
  ab_define(s, "boxes", 1);
  ab_define(s, "maps_weights", has_map(&g->a));
  if (is_grouped(g)) ab_define(s, "persistent", 1);
  gemm_params params = staged_params(s, g, t, 1, 8);
  params.work = ab_output_pointer(s, "work", pointer_to(&maps));
  s->cycles /= MATRIX_UNIT_GAIN;
  s->kernel.needs_self_test = true;
  return ab_end_step(p, s, &params, sizeof params);
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  const gemm_problem *g = &whole->gemm;
  TRY_PLAN(check(p, g));
  return ab_plan_split_k(
      p, g, (k_split){mainloop, values, values[SPLIT_K], .most_depth = ab_most_unit_depth(g)});
}

const solver ab_weights_hopper = {.name = "weights_hopper",
                                  .parameters = {{"panels", 1, 4, 0},
                                                 {"stages", 2, 12, 0},
                                                 {"weight_stages", 2, 4, 0},
                                                 {"split_k", 1, MOST_SLICES, RUN_TIME}},
                                  .suits = suits,
                                  .suggest = suggest,
                                  .plan = plan};
