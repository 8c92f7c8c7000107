// NVIDIA's tensor cores from Ampere on: kernels/gemm/mma.cl over an atom, real or emulated.
#include "plan/gemm/warp_tile.h"

enum { ATOM_K = STAGES + 1, SPLIT_K };
enum { WARP = 32, ATOM_SIDE = 16 };

static const float MOST_HALF_RATE = 1200; // that the largest tile comes to, with its waits

// The rates are an H200's.
static const tile_option half_tiles[] = {{128, 256, 64, 64, 64, 3, 1500, 232, USUAL_CLASS},
                                         {128, 128, 32, 64, 64, 3, 1280, 232, EVERY_CLASS},
                                         {128, 64, 64, 64, 32, 3, 1200, 160, USUAL_CLASS},
                                         {64, 64, 64, 32, 32, 3, 1030, 128, EVERY_CLASS},
                                         {32, 64, 64, 32, 16, 8, 600, 104, USUAL_CLASS},
                                         {32, 32, 64, 16, 16, 3, 440, 56, EVERY_CLASS},
                                         {64, 16, 64, 16, 16, 8, 400, 88, EVERY_CLASS},
                                         {16, 64, 64, 16, 16, 8, 385, 80, EVERY_CLASS},
                                         {16, 16, 32, 16, 16, 2, 170, 0, USUAL_CLASS},
                                         {0}};
// These rates are estimates.
static const tile_option split_tiles[] = {{128, 128, 64, 64, 32, 3, 750, 0, EVERY_CLASS},
                                          {128, 64, 64, 32, 32, 3, 650, 0, EVERY_CLASS},
                                          {64, 64, 64, 32, 32, 3, 550, 0, EVERY_CLASS},
                                          {0}};
static const tile_option f64_tiles[] = {{128, 128, 16, 64, 32, 4, 172, 224, EVERY_CLASS},
                                        {128, 64, 16, 32, 32, 3, 168, 128, USUAL_CLASS},
                                        {64, 64, 16, 32, 32, 3, 170, 128, EVERY_CLASS},
                                        {64, 32, 16, 32, 16, 3, 165, 96, EVERY_CLASS},
                                        {32, 32, 32, 16, 16, 4, 147, 96, USUAL_CLASS},
                                        {32, 32, 16, 16, 16, 3, 141, 72, EVERY_CLASS},
                                        {64, 16, 16, 16, 16, 4, 141, 88, USUAL_CLASS},
                                        {16, 64, 16, 16, 16, 4, 144, 88, USUAL_CLASS},
                                        {16, 16, 16, 16, 16, 2, 110, 96, USUAL_CLASS},
                                        {0}};
static const tile_option c64_tiles[] = {{128, 64, 16, 32, 32, 3, 36, 255, EVERY_CLASS},
                                        {64, 32, 8, 32, 16, 4, 37.7F, 168, EVERY_CLASS},
                                        {32, 32, 8, 16, 16, 4, 37.9F, 128, EVERY_CLASS},
                                        {64, 16, 8, 16, 16, 4, 39, 120, USUAL_CLASS},
                                        {16, 64, 8, 16, 16, 4, 39, 128, USUAL_CLASS},
                                        {16, 16, 8, 16, 16, 3, 38, 128, USUAL_CLASS},
                                        {0}};

static bool takes_type(anyblas_type t) { return type_size(t) == 2 || is_double(t); }

static footprint measure(const tile_option *t, const tile_menu *menu) {
  const anyblas_type input_type = menu->load_type;
  const int size = (int)type_size(input_type);
  const int64_t stage = (int64_t)(t->tile_m + t->tile_n) * t->tile_k;
  const int sums = t->part_m * t->part_n / WARP * (int)type_size(arithmetic_type(input_type)) / 4;
  const int fragments = (t->part_m + t->part_n) * (size == 16 ? 2 : 1) / 2;
  return (footprint){t->tile_m / t->part_m * (t->tile_n / t->part_n) * WARP, sums + fragments + 32,
                     stage * t->stages * size, t->part_m * t->part_n / WARP};
}

// A split atom has two fragments of each input.
static footprint measure_split(const tile_option *t, const tile_menu *menu) {
  footprint f = measure(t, menu);
  f.registers += (t->part_m + t->part_n) / 2 + 16;
  return f;
}

static int depth_of_16_bit_atom(const gemm_problem *g) {
  return g->a.type == PACKED_SPLIT ? 32 : 16;
}

bool ab_has_tensor_cores(const planner *p, anyblas_type type) {
  const int level = p->setting.device->ptx_level;
  // Only the data-centre parts run doubles faster there than on their ordinary cores.
  const bool fast_double = level == 80 || level == 90 || level == 100;
  return !p->setting.portable && level >= 80 && (is_double(type) ? fast_double : takes_type(type));
}

static bool suits(const planner *p, const problem *whole) {
  return ab_has_tensor_cores(p, unit_load_type(&whole->gemm)) &&
         !ab_needs_general_kernel(p, &whole->gemm);
}

static bool has_slow_output(const planner *p, const gemm_problem *g) {
  if (is_16_bit(g->c.type) && !is_zero(g->beta)) return true;
  return (is_16_bit(g->c.type) || g->c.type == ANYBLAS_F64) && !ab_columns_aligned(p, &g->c, 4);
}

ranked_tile ab_rank_mma(const planner *p, const gemm_problem *g, int rank) {
  const anyblas_type type = unit_load_type(g);
  const bool is_split = g->a.type == PACKED_SPLIT;
  const tile_option *options = is_split           ? split_tiles
                               : is_complex(type) ? c64_tiles
                               : is_double(type)  ? f64_tiles
                                                  : half_tiles;
  // mma.sync does not reach the peak of Hopper's unit, but does that of slower ones.
  const float of_halves = ab_cost(p, UNIT_RATE) / MOST_HALF_RATE;
  const float speed = is_double(type) ? ab_speed_of(p, DOUBLE_RATE) : of_halves < 1 ? of_halves : 1;
  const tile_menu menu = {
      options,
      is_split ? measure_split : measure,
      p->setting.device->static_local_bytes,
      type,
      .speed = speed,
      .waits = {225, 2550, 0.25F},
      .cache_loads = {ab_cache_load(&g->a), ab_cache_load(&g->b)},
      .has_slow_output = has_slow_output(p, g),
      .is_rare_class = ab_is_rare_class(g) ||
                       (type != ANYBLAS_C64 &&
                        !ab_classify_gemm(p, g, (int)(16 / type_size(type))).inputs_aligned)};
  return ab_rank_tiles(p, g, &menu, rank);
}

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  const anyblas_type type = unit_load_type(&whole->gemm);
  const ranked_tile best = ab_rank_mma(p, &whole->gemm, rank);
  const tile_option *t = best.tile;
  if (!t) return false;
  values[SPLIT_K] = best.slices;
  set_warp_tile(values, t);
  values[ATOM_K] = is_double(type) ? 4 : depth_of_16_bit_atom(&whole->gemm);
  return true;
}

static const char *find_atom(const planner *p, const gemm_problem *g, int atom_k,
                             const kernel_files **files) {
#define OVER_ATOM(...)                                                                             \
  {                                                                                                \
    "gemm_mma", { ATOM_FILES("atoms/nvidia_layout.cl", __VA_ARGS__), SLICE_FILES, "gemm/mma.cl" }  \
  }
  static const kernel_files emulated = OVER_ATOM("atoms/nvidia_emulated.cl"),
                            ptx_16 = OVER_ATOM("atoms/nvidia_copy.cl", "atoms/nvidia_16.cl"),
                            ptx_64 = OVER_ATOM("atoms/nvidia_copy.cl", "atoms/nvidia_64.cl");
  const anyblas_type type = unit_load_type(g);
  const bool is_emulated = p->current->solver == &ab_gemm_mma_emulated;
  const int level = p->setting.device->ptx_level;
  if (!takes_type(type)) return "it has no atom for this type";
  if (!is_emulated && (level < 80 || p->setting.portable)) return "it needs tensor cores";
  if (!is_double(type) ? atom_k != depth_of_16_bit_atom(g)
                       : atom_k > (is_emulated || level >= 90 ? 8 : 4))
    return "it has no atom of that depth";
  *files = is_emulated ? &emulated : !is_double(type) ? &ptx_16 : &ptx_64;
  return NULL;
}

static const char *mainloop(planner *p, const gemm_problem *g, const int v[], int64_t slices) {
  const device_facts *device = p->setting.device;
  const anyblas_type type = unit_load_type(g);
  const kernel_files *files = NULL;
  TRY_PLAN(find_atom(p, g, v[ATOM_K], &files));
  if (v[WARP_M] > v[TILE_M] || v[WARP_N] > v[TILE_N]) return "a warp's part exceeds the tile";
  if (v[TILE_K] < 2 * v[ATOM_K]) return "its tiles must be two atoms deep";
  const tile_option tile = warp_tile_of(v);
  const footprint f =
      (g->a.type == PACKED_SPLIT ? measure_split : measure)(&tile, &(tile_menu){.load_type = type});
  if (f.local_bytes > device->static_local_bytes) return "its tiles exceed local memory";
  if (!fits_in_registers(f, 255)) return "it needs too many registers";

  // Copies take 16 aligned bytes, or one double.
  const int chunk = (int)(16 / type_size(type));
  if (type != ANYBLAS_F64 &&
      !(ab_input_starts_aligned(p, &g->a) && ab_input_starts_aligned(p, &g->b)))
    return "an input must be packed first";
  const gemm_class of = ab_classify_gemm(p, g, chunk);

  const tiling t = {v[TILE_M], v[TILE_N], slices, type, true};
  slice_join join;
  TRY_PLAN(ab_prepare_join(p, g, t, f.joined_sums, &join));
  step_draft *s = ab_begin_step(p, files, ab_tile_count(g, t), f.items);
  ab_define_parameters(s);
  ab_define_atom(s, WARP, ATOM_SIDE, ATOM_SIDE);
  if (!join.is_in_kernel) ab_define(s, "ptx_level", device->ptx_level);
  ab_define(s, "chunk", of.inputs_aligned || !is_double(type) ? chunk : 1);
  ab_define(s, "whole_chunks", of.inputs_aligned || is_double(type));
  gemm_params params = ab_gemm_params(s, g, &of, t);
  ab_bind_join(p, s, &join, &params);
  if (!is_double(type)) s->cycles /= MATRIX_UNIT_GAIN;
  s->kernel.needs_self_test = f.local_bytes + join.is_in_kernel > device->local_bytes ||
                              (is_packed_format(g->a.type) && p->current->solver == &ab_gemm_mma);
  s->kernel.self_test = of;
  s->kernel.self_test.inputs_aligned |= !is_double(type);
  return ab_end_step(p, s, &params, sizeof params);
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  const gemm_problem *g = &whole->gemm;
  TRY_PLAN(check_streamable(g));
  const bool is_emulated = p->current->solver == &ab_gemm_mma_emulated;
  const int64_t most_depth = is_emulated ? ab_most_depth(g) : ab_most_unit_depth(g);
  return ab_plan_split_k(p, g,
                         (k_split){mainloop,
                                   values,
                                   values[SPLIT_K],
                                   most_depth,
                                   {values[TILE_M], values[TILE_N], .slices = 1},
                                   .sums = values[WARP_M] * values[WARP_N] / WARP});
}

#define MMA_PARAMETERS                                                                             \
  {                                                                                                \
    {"tile_m", 16, 256, POWER_OF_TWO}, {"tile_n", 16, 256, POWER_OF_TWO},                          \
        {"tile_k", 8, 128, POWER_OF_TWO}, {"warp_m", 16, 128, POWER_OF_TWO},                       \
        {"warp_n", 16, 128, POWER_OF_TWO}, {"stages", 2, 8, 0}, {"atom_k", 4, 32, POWER_OF_TWO},   \
        {"split_k", 1, MOST_SLICES, RUN_TIME},                                                     \
  }

const solver ab_gemm_mma = {"gemm_mma", MMA_PARAMETERS, suits,
                            suggest,    .plan = plan,   .is_outrun = ab_prefers_realigned};
const solver ab_gemm_mma_emulated = {"gemm_mma_emulated", MMA_PARAMETERS, is_never_suited, suggest,
                                     .plan = plan};
