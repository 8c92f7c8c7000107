// The portable GPU path: kernels/gemm/tiled.cl.
#include "plan/gemm/estimate.h"

enum { TILE_M, TILE_N, TILE_K, ITEM_M, ITEM_N, BY_ROWS, SPLIT_K };
enum { SHALLOW_TILE = 8, SHALLOW_PRODUCT = 160 };
static const float UNALIGNED_SPEED = 0.7F; // of floats that are loaded one by one

// The rates for f32 and c32 are an H200's, and the rest are estimates.
static const tile_option f32_tiles[] = {{128, 128, 8, 16, 8, 2, 139, 240, EVERY_CLASS},
                                        {128, 128, 8, 8, 8, 2, 122, 136, EVERY_CLASS},
                                        {128, 64, 8, 8, 8, 2, 130, 136, USUAL_CLASS},
                                        {128, 64, 16, 8, 4, 2, 120, 104, EVERY_CLASS},
                                        {64, 64, 16, 8, 4, 2, 118, 96, EVERY_CLASS},
                                        {64, 64, 8, 4, 4, 2, 104, 72, USUAL_CLASS},
                                        {128, 32, 16, 8, 4, 2, 111, 104, USUAL_CLASS},
                                        {128, 16, 16, 4, 4, 2, 100, 88, EVERY_CLASS},
                                        {16, 128, 16, 4, 4, 2, 85, 80, EVERY_CLASS},
                                        {32, 32, 16, 4, 4, 2, 103, 72, EVERY_CLASS},
                                        {16, 16, 16, 4, 2, 2, 54, 64, USUAL_CLASS},
                                        {8, 8, 8, 2, 1, 2, 18, 0, USUAL_CLASS},
                                        {0}};
static const tile_option c32_tiles[] = {
    {128, 64, 8, 8, 8, 2, 32.3F, 255, USUAL_CLASS}, {64, 64, 8, 4, 8, 2, 32.2F, 168, EVERY_CLASS},
    {64, 32, 8, 4, 4, 2, 31.8F, 104, EVERY_CLASS},  {128, 16, 8, 4, 4, 2, 32, 120, EVERY_CLASS},
    {16, 128, 8, 4, 4, 2, 27.5F, 120, EVERY_CLASS}, {32, 32, 8, 4, 4, 2, 31.4F, 120, USUAL_CLASS},
    {32, 32, 16, 2, 4, 2, 31, 88, EVERY_CLASS},     {16, 16, 16, 2, 2, 2, 23, 0, USUAL_CLASS},
    {8, 8, 8, 2, 1, 2, 11, 0, USUAL_CLASS},         {0}};
static const tile_option f64_tiles[] = {{128, 64, 8, 8, 8, 2, 68, 0, EVERY_CLASS},
                                        {64, 64, 8, 8, 4, 2, 62, 0, EVERY_CLASS},
                                        {64, 32, 8, 4, 4, 2, 53, 0, EVERY_CLASS},
                                        {128, 16, 8, 4, 4, 2, 47, 0, USUAL_CLASS},
                                        {16, 128, 8, 4, 4, 2, 45, 0, USUAL_CLASS},
                                        {32, 32, 16, 2, 4, 2, 38, 0, EVERY_CLASS},
                                        {16, 16, 16, 2, 2, 2, 24, 0, USUAL_CLASS},
                                        {8, 8, 8, 2, 1, 2, 12, 0, USUAL_CLASS},
                                        {0}};
static const tile_option c64_tiles[] = {
    {64, 32, 8, 4, 4, 2, 16, 0, EVERY_CLASS}, {32, 32, 8, 4, 2, 2, 15, 0, EVERY_CLASS},
    {64, 8, 8, 2, 2, 2, 11, 0, USUAL_CLASS},  {16, 16, 8, 2, 2, 2, 11, 0, EVERY_CLASS},
    {8, 8, 8, 2, 1, 2, 7, 0, USUAL_CLASS},    {0}};

// Four packed bytes move as one 32-bit word.
static anyblas_type load_type(const gemm_problem *g) {
  return is_packed_format(g->a.type) ? ANYBLAS_I32 : gemm_input_type(g);
}

static const tile_option *tiles_for(const gemm_problem *g) {
  if (is_double(g->a.type)) return is_complex(g->a.type) ? c64_tiles : f64_tiles;
  return is_complex(g->a.type) ? c32_tiles : f32_tiles;
}

static footprint measure(const tile_option *t, const tile_menu *menu) {
  const int size = (int)type_size(arithmetic_type(menu->load_type));
  const int items = t->tile_m / t->part_m * (t->tile_n / t->part_n);
  const int in_flight = (t->tile_m + t->tile_n) * t->tile_k / items;
  const int numbers = t->part_m * t->part_n + 2 * (t->part_m + t->part_n) + in_flight;
  return (footprint){items, numbers * size / 4 + 16,
                     2L * t->tile_k * ((t->tile_m + t->tile_n) * size + 32), t->part_m * t->part_n};
}

// The same, with every depth's factors in registers at once, not two.
static footprint measure_deferred(const tile_option *t, const tile_menu *menu) {
  footprint f = measure(t, menu);
  const int size = (int)type_size(arithmetic_type(menu->load_type));
  f.registers += (t->tile_k - 2) * (t->part_m + t->part_n) * size / 4;
  return f;
}

// The same, with an address for each element that is in flight.
static footprint measure_with_addresses(const tile_option *t, const tile_menu *menu) {
  footprint f = measure(t, menu);
  f.registers += 2 * (t->tile_m + t->tile_n) * t->tile_k / f.items;
  return f;
}

static bool suits(const planner *p, const problem *whole) {
  return !ab_needs_general_kernel(p, &whole->gemm) && !p->setting.device->is_cpu &&
         !p->setting.device->slow_local_memory;
}

bool ab_is_bound_by_unaligned_output(const planner *p, const gemm_problem *g) {
  return g->a.type == ANYBLAS_F32 && g->a.cols <= SHALLOW_PRODUCT &&
         !ab_columns_aligned(p, &g->c, longest_packet(g->c.type));
}

static gemm_class classify(const planner *p, const gemm_problem *g) {
  gemm_class of = ab_classify_gemm(p, g, longest_packet(g->a.type));
  of.inputs_aligned &= !ab_is_bound_by_unaligned_output(p, g);
  return of;
}

ranked_tile ab_rank_tiled(const planner *p, const gemm_problem *g, int rank) {
  const anyblas_type type = g->a.type;
  const device_facts *device = p->setting.device;
  // Inputs with structure will be copied first.
  const bool aligned = !are_streamable(g) || classify(p, g).inputs_aligned;
  const bool is_slowed = !aligned && !is_double(type) && !is_complex(type);
  tile_menu menu = {tiles_for(g),
                    device->defers_products ? measure_deferred : measure,
                    device->local_bytes,
                    load_type(g),
                    .speed = ab_speed_of(p, is_double(type) ? DOUBLE_RATE : FLOAT_RATE) *
                             (is_slowed ? UNALIGNED_SPEED : 1),
                    .waits = {70, 1540, 0.5F},
                    .is_rare_class = !aligned || ab_is_rare_class(g)};
  // The extras' vectors have addresses too. Intel's GPUs with a matrix unit have room for them.
  const bool is_crowded = ab_needs_extras(g) && device->matrix_unit == NO_UNIT;
  if (device->holds_addresses && (!aligned || is_crowded)) menu.measure = measure_with_addresses;
  return ab_rank_tiles(p, g, &menu, rank);
}

// Where tensor cores lack the scratch to align the inputs, gemm_small can still use them.
static bool is_outrun(const planner *p, const problem *whole) {
  const gemm_problem *g = &whole->gemm;
  return is_16_bit(gemm_input_type(g)) && ab_has_tensor_cores(p, g->a.type) &&
         !(ab_input_starts_aligned(p, &g->a) && ab_input_starts_aligned(p, &g->b));
}

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  const anyblas_type type = whole->gemm.a.type;
  const device_facts *device = p->setting.device;
  const ranked_tile best = ab_rank_tiled(p, &whole->gemm, rank);
  const tile_option *t = best.tile;
  if (!t) return false;
  values[SPLIT_K] = best.slices;
  values[TILE_M] = t->tile_m;
  values[TILE_N] = t->tile_n;
  values[TILE_K] = device->holds_addresses ? SHALLOW_TILE : t->tile_k;
  values[ITEM_M] = t->part_m;
  values[ITEM_N] = t->part_n;
  // NVIDIA's compiler schedules the largest tiles of floats better that way.
  values[BY_ROWS] = device->ptx_level && !is_double(type) && !is_packed_format(type) &&
                    t->part_m * t->part_n * (is_complex(type) ? 2 : 1) >= 128;
  return true;
}

static const kernel_files *files_for(const gemm_problem *g, byte_dot dot) {
#define TILED(...)                                                                                 \
  {                                                                                                \
    "gemm_tiled", { GEMM_FILES, SLICE_FILES, __VA_ARGS__, "gemm/tiled.cl" }                        \
  }
  static const kernel_files numbers = TILED("gemm/load.cl");
  static const kernel_files bytes[] = {
      [NO_DOT] = TILED("atoms/bytes.cl", "gemm/load.cl"),
      [DOT_KHRONOS] = TILED("atoms/khronos_bytes.cl", "gemm/load.cl"),
      [DOT_PTX] = TILED("atoms/nvidia_bytes.cl", "gemm/load.cl"),
      [DOT_AMD] = TILED("atoms/amd_bytes.cl", "gemm/load.cl"),
      [DOT_AMD_WITH_SIGNS] = TILED("atoms/amd_bytes.cl", "gemm/load.cl")};
  return g->a.type == PACKED_I8 ? &bytes[dot] : &numbers;
}

static const char *add_step(planner *p, const gemm_problem *g, const int v[], int64_t slices,
                            byte_dot dot) {
  if (v[ITEM_M] > v[TILE_M] || v[ITEM_N] > v[TILE_N]) return "a work-item's part exceeds the tile";
  const footprint f =
      measure(&(tile_option){v[TILE_M], v[TILE_N], v[TILE_K], v[ITEM_M], v[ITEM_N], .stages = 2},
              &(tile_menu){.load_type = g->a.type});
  if (f.local_bytes > p->setting.device->local_bytes) return "its tiles exceed local memory";
  if (f.items < 2 * v[TILE_K] && is_complex(g->a.type)) return "it has too few work-items";
  if (!fits_in_registers(f, 512)) return "it needs too many registers";

  const int packet = longest_packet(g->a.type);
  const gemm_class of = classify(p, g);
  const tiling t = {v[TILE_M], v[TILE_N], slices, load_type(g), true};
  slice_join join;
  TRY_PLAN(ab_prepare_join(p, g, t, f.joined_sums, &join));
  step_draft *s = ab_begin_step(p, files_for(g, dot), ab_tile_count(g, t), f.items);
  ab_define_parameters(s);
  ab_define(s, "chunk", of.inputs_aligned ? packet : 1);
  gemm_params params = ab_gemm_params(s, g, &of, t);
  ab_bind_join(p, s, &join, &params);
  if (dot == DOT_AMD_WITH_SIGNS) ab_define(s, "dot_takes_signs", 1);
  s->kernel.needs_self_test = dot != NO_DOT && dot != DOT_PTX;
  s->kernel.self_test = of;
  s->fills_registers = f.registers > p->setting.device->registers / 2;
  return ab_end_step(p, s, &params, sizeof params);
}

// If a device's own dot product is refused, the same tile serves without it.
static const char *mainloop(planner *p, const gemm_problem *g, const int v[], int64_t slices) {
  const byte_dot dot =
      g->a.type == PACKED_I8 && !p->setting.portable ? p->setting.device->byte_dot : NO_DOT;
  const char *reason = add_step(p, g, v, slices, dot);
  if (!reason || dot == NO_DOT) return reason;
  TRY_PLAN(add_step(p, g, v, slices, NO_DOT));
  ab_note_fallback(p, p->current->solver, reason);
  return NULL;
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  const gemm_problem *g = &whole->gemm;
  if (g->a.type == ANYBLAS_I8) return "its inputs must be packed first";
  if (is_packed_format(g->a.type) && g->a.type != PACKED_I8)
    return "this format needs a matrix unit";
  TRY_PLAN(check_streamable(g));
  return ab_plan_split_k(p, g,
                         (k_split){mainloop,
                                   values,
                                   values[SPLIT_K],
                                   ab_most_depth(g),
                                   {values[TILE_M], values[TILE_N], .slices = 1},
                                   .sums = values[ITEM_M] * values[ITEM_N]});
}

const solver ab_gemm_tiled = {.name = "gemm_tiled",
                              .parameters = {{"tile_m", 4, 256, POWER_OF_TWO},
                                             {"tile_n", 4, 256, POWER_OF_TWO},
                                             {"tile_k", 4, 64, POWER_OF_TWO},
                                             {"item_m", 1, 16, POWER_OF_TWO},
                                             {"item_n", 1, 16, POWER_OF_TWO},
                                             {"by_rows", 0, 1, 0},
                                             {"split_k", 1, MOST_SLICES, RUN_TIME}},
                              .suits = suits,
                              .suggest = suggest,
                              .plan = plan,
                              .is_outrun = is_outrun};
