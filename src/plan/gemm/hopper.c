// The path for Hopper's own matrix unit: kernels/gemm/hopper.cl.
#include "plan/gemm/estimate.h"

enum { PANELS, TILE_N, STAGES, SPLIT_K };
enum { LINE = 64, LINE_BYTES = 128, BOX_BYTES = 16 * LINE_BYTES, MAPS_BYTES = 3 * 128 };
// Beside stages and boxes: drafts of the maps, barriers, and room to align it all.
enum { OTHER_LOCAL_BYTES = 2048 };
// With less work than this, in multiply-adds, writing the maps takes longer than the unit saves.
enum { LEAST_WORK = 1 << 28, LEAST_SIDE = 48, LEAST_LENGTH_IF_NARROW = 1024 };
static const float BULK_LOAD = 0.7F; // its cost to the cache, beside that of an ordinary load
enum { MOST_GROUPS = 1 << 14 };

// The rates are an H200's.
static const tile_option tiles[] = {{256, 128, LINE, 256, 64, 4, 2800, 0, EVERY_CLASS},
                                    {192, 128, LINE, 192, 64, 5, 2700, 0, USUAL_CLASS},
                                    {128, 128, LINE, 128, 64, 6, 2550, 0, EVERY_CLASS},
                                    {64, 128, LINE, 64, 64, 8, 1790, 0, EVERY_CLASS},
                                    {128, 64, LINE, 128, 64, 8, 1770, 0, USUAL_CLASS},
                                    {64, 64, LINE, 64, 64, 12, 1300, 0, USUAL_CLASS},
                                    {0}};

static footprint measure(const tile_option *t, const tile_menu *menu) {
  (void)menu;
  // Registers are traded in whole warpgroups, and only two summing ones need the trade.
  const int items = t->tile_n > LINE ? 3 * 128 : 128 + 32;
  const int64_t stages = (int64_t)t->stages * (t->tile_m + t->tile_n) * LINE_BYTES;
  return (footprint){items, 168, stages + t->tile_n / 16 * BOX_BYTES + OTHER_LOCAL_BYTES, 0};
}

// The split format needs three sets of sums.
static int tallest_tile(const gemm_problem *g) { return g->a.type == PACKED_SPLIT ? 128 : 256; }

// A narrow product takes the time of reading its long input, as if it were a whole tile wide. That
// holds only if its narrow input lies along k: see lines_to_copy() in the kernel.
static bool is_worth_maps(const gemm_problem *g) {
  const int64_t m = g->c.rows, n = g->c.cols, side = min64(m, n);
  const int64_t work = saturated_multiply(m * n * g->batch, loaded_depth(g, RAW16));
  if (side >= LEAST_SIDE) return work >= LEAST_WORK;
  const bool along_k = n < m ? lies_by_columns(&g->b) : !lies_by_columns(&g->a);
  return along_k && max64(m, n) >= LEAST_LENGTH_IF_NARROW && work >= LEAST_WORK / LINE * side;
}

static bool suits(const planner *p, const problem *whole) {
  const gemm_problem *g = &whole->gemm;
  return type_size(unit_load_type(g)) == 2 && p->setting.device->has_tensor_maps &&
         !p->setting.portable && is_worth_maps(g) && !ab_needs_general_kernel(p, g);
}

ranked_tile ab_rank_hopper(const planner *p, const gemm_problem *g, int rank) {
  const tile_option *options = tiles;
  while (options->tile_m > tallest_tile(g)) options++;
  const tile_menu menu = {
      options,
      measure,
      p->setting.device->static_local_bytes,
      RAW16,
      .speed = 1,
      .waits = {540, 1200, 0.8F},
      .cache_loads = {BULK_LOAD * ab_cache_load(&g->a), BULK_LOAD * ab_cache_load(&g->b)},
      .is_rare_class = ab_needs_extras(g) && !is_grouped(g)};
  return ab_rank_tiles(p, g, &menu, rank);
}

static bool is_outrun(const planner *p, const problem *whole) {
  if (min64(whole->gemm.c.rows, whole->gemm.c.cols) < LEAST_SIDE)
    return false; // see is_worth_maps()
  return ab_prefers_realigned(p, whole) ||
         ab_call_cycles(p, ab_rank_mma(p, &whole->gemm, 0)) <=
             ab_call_cycles(p, ab_rank_hopper(p, &whole->gemm, 0));
}

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  const ranked_tile best = ab_rank_hopper(p, &whole->gemm, rank);
  const tile_option *t = best.tile;
  if (!t) return false;
  values[SPLIT_K] = best.slices;
  values[PANELS] = t->tile_m / LINE;
  values[TILE_N] = t->tile_n;
  values[STAGES] = t->stages;
  return true;
}

static bool fits_a_map(const planner *p, const view *v) {
  const int64_t widest_stride = max64(v->batch_stride, max64(v->row_stride, v->col_stride));
  if (is_listed(v) && p->setting.device->max_buffer_bytes / 2 / v->batch_stride >= INT32_MAX)
    return false;
  return ab_input_starts_aligned(p, v) && v->batch_stride >= 0 &&
         widest_stride < INT64_C(1) << 39 && min64(v->rows, v->cols) > 1 &&
         max64(v->rows, v->cols) < 1 << 30;
}

static const char *mainloop(planner *p, const gemm_problem *g, const int v[], int64_t slices) {
  static const kernel_files files = {"gemm_hopper",
                                     {GEMM_FILES, "atoms/nvidia_ring.cl", "atoms/hopper.cl",
                                      "atoms/hopper_unit.cl", "atoms/nvidia_permute.cl",
                                      "atoms/hopper_residues.cl", "atoms/hopper_epilogue.cl",
                                      "gemm/hopper.cl"}};
  const device_facts *device = p->setting.device;
  const int tile_m = v[PANELS] * LINE;
  if (!device->has_tensor_maps || p->setting.portable)
    return "it needs a Hopper GPU, with driver 555 or later";
  if (type_size(unit_load_type(g)) != 2) return "it takes only 16-bit types";
  if (tile_m > tallest_tile(g)) return "it needs too many registers";
  if (!fits_a_map(p, &g->a) || !fits_a_map(p, &g->b) || g->batch >= 1 << 30)
    return "the copy engine cannot read an input where it lies";
  const footprint f = measure(&(tile_option){tile_m, v[TILE_N], .stages = v[STAGES]}, NULL);
  const int64_t spare_bytes = device->static_local_bytes - f.local_bytes;
  if (spare_bytes < 0) return "its tiles exceed local memory";
  // The more of a tile that waits in boxes, the sooner its warps can start on the next.
  int64_t boxes = v[PANELS];
  while ((boxes - 1) * (v[TILE_N] / 16) * BOX_BYTES > spare_bytes) boxes /= 2;

  const gemm_class of = ab_classify_gemm(p, g, 1);
  const tiling t = {tile_m, v[TILE_N], slices, RAW16, true};
  // Under a triangular input tiles differ in their work, so the hardware deals them out. A
  // watchdog needs groups that end soon.
  const bool uneven = has_band(&g->a) || has_band(&g->b);
  const int64_t count = ab_tile_count(g, t);
  const int64_t groups =
      min64(count, uneven || device->has_watchdog ? MOST_GROUPS : device->compute_units);
  view maps;
  TRY_PLAN(ab_take_scratch(p, ANYBLAS_F32, MAPS_BYTES / 4, 1, groups, &maps));

  step_draft *s = ab_begin_step(p, &files, groups, f.items);
  ab_define_parameters(s);
  if (is_grouped(g)) ab_define(s, "persistent", 1);
  ab_define(s, "boxes", boxes);
  gemm_params params = ab_gemm_params(s, g, &of, t);
  params.work = ab_output_pointer(s, "work", pointer_to(&maps));
  // The copy engine writes 16 bytes at a time, even past an edge.
  params.maps_output = !has_band(&g->c) && fits_a_map(p, &g->c) && g->c.rows % 8 == 0;
  s->cycles /= MATRIX_UNIT_GAIN;
  s->kernel.needs_self_test = true;
  s->kernel.self_test = of;
  return ab_end_step(p, s, &params, sizeof params);
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  TRY_PLAN(check_streamable(&whole->gemm));
  return ab_plan_split_k(
      p, &whole->gemm,
      (k_split){mainloop, values, values[SPLIT_K], .most_depth = ab_most_unit_depth(&whole->gemm)});
}

const solver ab_gemm_hopper = {.name = "gemm_hopper",
                               .parameters = {{"panels", 1, 4, 0},
                                              {"tile_n", 64, 128, POWER_OF_TWO},
                                              {"stages", 2, 12, 0},
                                              {"split_k", 1, MOST_SLICES, RUN_TIME}},
                               .suits = suits,
                               .suggest = suggest,
                               .plan = plan,
                               .is_outrun = is_outrun};
