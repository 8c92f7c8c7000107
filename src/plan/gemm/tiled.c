// The portable GPU path: kernels/gemm/tiled.cl.
#include "plan/gemm/estimate.h"

enum { TILE_M, TILE_N, TILE_K, ITEM_M, ITEM_N, BY_ROWS, SPLIT_K };

static const tile_option float_tiles[] = {
    {128, 128, 8, 8, 8, 2, 100}, {64, 64, 16, 4, 4, 2, 60}, {16, 16, 16, 2, 2, 2, 20}};
static const tile_option double_tiles[] = {
    {128, 128, 8, 8, 8, 2, 50}, {64, 64, 16, 4, 4, 2, 30}, {16, 16, 16, 2, 2, 2, 10}};
static const tile_option c64_tiles[] = {{64, 64, 8, 4, 4, 2, 12}, {16, 16, 16, 2, 2, 2, 5}};

static footprint measure(const tile_option *t, anyblas_type input_type) {
  const int size = (int)type_size(arithmetic_type(input_type));
  const int items = t->tile_m / t->part_m * (t->tile_n / t->part_n);
  const int in_flight = (t->tile_m + t->tile_n) * t->tile_k / items;
  const int numbers = t->part_m * t->part_n + 2 * (t->part_m + t->part_n) + in_flight;
  return (footprint){items, numbers * size / 4 + 16,
                     2L * t->tile_k * ((t->tile_m + t->tile_n) * size + 32)};
}

static bool suits(const planner *p, const problem *whole) {
  (void)whole;
  return !p->setting.device->is_cpu && !p->setting.device->slow_local_memory;
}

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  const int64_t size = type_size(arithmetic_type(whole->gemm.a.type));
  tile_menu menu = {float_tiles, COUNT_OF(float_tiles), measure, p->setting.device->local_bytes};
  if (size == 8) menu.options = double_tiles, menu.count = COUNT_OF(double_tiles);
  if (size == 16) menu.options = c64_tiles, menu.count = COUNT_OF(c64_tiles);
  const tile_option *t = ab_rank_tiles(p, &whole->gemm, &menu, rank, &values[SPLIT_K]);
  if (!t) return false;
  values[TILE_M] = t->tile_m;
  values[TILE_N] = t->tile_n;
  values[TILE_K] = t->tile_k;
  values[ITEM_M] = t->part_m;
  values[ITEM_N] = t->part_n;
  values[BY_ROWS] = 0;
  return true;
}

static const char *mainloop(planner *p, const gemm_problem *g, const int v[], int64_t slices) {
  static const kernel_files files = {"gemm_tiled", {GEMM_FILES, "gemm/load.cl", "gemm/tiled.cl"}};
  if (v[ITEM_M] > v[TILE_M] || v[ITEM_N] > v[TILE_N]) return "a work-item's part exceeds the tile";
  const footprint f = measure(
      &(tile_option){v[TILE_M], v[TILE_N], v[TILE_K], v[ITEM_M], v[ITEM_N], 2, 0}, g->a.type);
  if (f.local_bytes > p->setting.device->local_bytes) return "its tiles exceed local memory";
  if (f.items < 2 * v[TILE_K] && is_complex(g->a.type)) return "it has too few work-items";
  if (f.registers > 512) return "it needs too many registers";

  const int run = (int)(16 / type_size(arithmetic_type(g->a.type)));
  const gemm_class of = ab_classify_gemm(p, g, run, run);
  const tiling t = {v[TILE_M], v[TILE_N], slices};
  step *s = ab_begin_step(p, &files, ab_tile_count(g, t), f.items);
  ab_define_parameters(s);
  ab_define(s, "chunk", of.inputs_aligned ? run : 1);
  ab_pass_gemm(s, g, &of, t);
  return ab_end_step(p, s);
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  return ab_plan_sliced(p, &whole->gemm, values, values[SPLIT_K], mainloop);
}

const solver ab_gemm_tiled = {.name = "gemm_tiled",
                              .parameters = {{"tile_m", 4, 256, POWER_OF_TWO},
                                             {"tile_n", 4, 256, POWER_OF_TWO},
                                             {"tile_k", 4, 64, POWER_OF_TWO},
                                             {"item_m", 1, 16, POWER_OF_TWO},
                                             {"item_n", 1, 16, POWER_OF_TWO},
                                             {"by_rows", 0, 1, 0},
                                             {"split_k", 1, 4096, RUN_TIME}},
                              .suits = suits,
                              .suggest = suggest,
                              .plan = plan};
