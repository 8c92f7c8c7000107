// One launch for short calls of any layout, on a GPU: kernels/gemm/small.cl.
#include "plan/gemm/align.h"
#include "plan/gemm/estimate.h"

enum { TILE_M, TILE_N, TILE_K, PART_M, PART_N, SPLIT_K };
enum { GROUP = 256, WARP = 32, ATOM_SIDE = 16, SHALLOWEST_TILE = 32 };
static const float SHORT_CALL = 1.4F, LONG_CALL = 5; // in launches
static const float RIVAL_LEAD = 1.05F, INTEGER_SPEED = 0.5F;

// The rates are an H200's.
static const tile_option f32_tiles[] = {
    {32, 32, 32, 4, 4, 2, 79, 128, EVERY_CLASS}, {16, 16, 128, 4, 4, 2, 53, 128, EVERY_CLASS}, {0}};
static const tile_option c32_tiles[] = {{32, 32, 32, 4, 4, 2, 23.7F, 168, EVERY_CLASS},
                                        {16, 16, 64, 4, 2, 2, 22.2F, 128, EVERY_CLASS},
                                        {0}};
static const tile_option f64_tiles[] = {
    {32, 32, 32, 4, 2, 2, 25, 0, EVERY_CLASS}, {16, 16, 64, 4, 2, 2, 20, 0, EVERY_CLASS}, {0}};
static const tile_option c64_tiles[] = {
    {32, 16, 32, 2, 2, 2, 10, 0, EVERY_CLASS}, {16, 16, 32, 2, 2, 2, 9, 0, EVERY_CLASS}, {0}};
static const tile_option half_unit_tiles[] = {{64, 64, 32, 32, 16, 2, 200, 128, EVERY_CLASS},
                                              {32, 32, 64, 16, 16, 2, 134, 128, EVERY_CLASS},
                                              {0}};
static const tile_option f64_unit_tiles[] = {{32, 32, 32, 16, 16, 2, 63, 128, EVERY_CLASS},
                                             {16, 16, 64, 16, 16, 2, 59, 128, EVERY_CLASS},
                                             {0}};
static const tile_option c64_unit_tiles[] = {{32, 32, 32, 16, 16, 2, 25, 192, EVERY_CLASS},
                                             {16, 16, 64, 16, 16, 2, 20, 192, EVERY_CLASS},
                                             {0}};

static const tile_option *tiles_for(anyblas_type type, bool on_unit) {
  if (type == ANYBLAS_C64) return on_unit ? c64_unit_tiles : c64_tiles;
  if (type == ANYBLAS_F64) return on_unit ? f64_unit_tiles : f64_tiles;
  return on_unit ? half_unit_tiles : is_complex(type) ? c32_tiles : f32_tiles;
}

static int team_items(const tile_option *t, bool on_unit) {
  return t->tile_m / t->part_m * (t->tile_n / t->part_n) * (on_unit ? WARP : 1);
}

static footprint measure_for(const tile_option *t, anyblas_type type, bool on_unit) {
  const int size = (int)type_size(arithmetic_type(type)), padding = 16 / size;
  const int sums = t->part_m * t->part_n / (on_unit ? WARP : 1);
  const int64_t lines = t->tile_m + t->tile_n;
  const int64_t stage =
      t->tile_k * (on_unit ? lines * type_size(type) : (lines + 2L * padding) * size);
  const int64_t shares =
      (int64_t)GROUP / team_items(t, on_unit) * t->tile_n * (t->tile_m + padding) * size;
  const int numbers = 2 * sums + (int)lines * t->tile_k / GROUP;
  return (footprint){GROUP, numbers * size / 4 + 32, max64(stage, shares) + 16,
                     t->tile_m * t->tile_n / GROUP};
}

static footprint measure(const tile_option *t, const tile_menu *menu) {
  return measure_for(t, menu->load_type, false);
}

static footprint measure_on_unit(const tile_option *t, const tile_menu *menu) {
  return measure_for(t, menu->load_type, true);
}

static bool has_atom(const gemm_problem *g) {
  return g->a.type == g->b.type && (is_16_bit(g->a.type) || is_double(g->a.type));
}

static bool prefers_unit(const planner *p, const gemm_problem *g) {
  return has_atom(g) && ab_has_tensor_cores(p, g->a.type);
}

static bool is_triangle(const view *v) {
  return !v->packing && min64(v->below, v->above) == 0 && max64(v->below, v->above) >= SIZE_LIMIT;
}

static const char *check_inputs(const gemm_problem *g) {
  if (g->a.type != ANYBLAS_I8 && !(is_number(g->a.type) && is_number(g->b.type)))
    return "it takes no packed format";
  const view *structured = is_plain(&g->a) ? &g->b : &g->a;
  if (is_plain(structured)) return NULL;
  if (g->a.type == g->b.type && (is_triangle(structured) && (is_plain(&g->a) || is_plain(&g->b))))
    return NULL;
  return "only one input may have structure, and that of a triangle";
}

static ranked_tile rank_tiles(const planner *p, const gemm_problem *g, bool on_unit, int rank) {
  const anyblas_type type = gemm_input_type(g);
  const cost rate = is_double(type) ? DOUBLE_RATE : FLOAT_RATE;
  const tile_menu menu = {tiles_for(type, on_unit),
                          on_unit ? measure_on_unit : measure,
                          p->setting.device->local_bytes,
                          type,
                          .speed =
                              ab_speed_of(p, rate) * (g->a.type == ANYBLAS_I8 ? INTEGER_SPEED : 1),
                          .waits = {1170, 1500, 0.64F}};
  return ab_rank_tiles(p, g, &menu, rank);
}

static bool is_meant_for(const planner *p, const gemm_problem *g, bool on_unit) {
  const device_facts *device = p->setting.device;
  return !device->is_cpu && !device->slow_local_memory && on_unit == prefers_unit(p, g) &&
         !check_inputs(g);
}

static bool suits(const planner *p, const problem *whole) {
  return is_meant_for(p, &whole->gemm, false);
}

static bool suits_unit(const planner *p, const problem *whole) {
  return is_meant_for(p, &whole->gemm, true);
}

// What another mainloop would take, with the copies that it needs.
static ranked_tile rival_of(const planner *p, const gemm_problem *g) {
  gemm_problem prepared = *g;
  if (g->a.type == ANYBLAS_I8) prepared.a.type = prepared.b.type = PACKED_I8;
  ranked_tile rival = ab_best_streaming_tile(p, &prepared);
  const bool needs_alignment =
      g->a.type == ANYBLAS_I8 ||
      (is_16_bit(gemm_input_type(g)) && (prefers_unit(p, g) || ab_has_staged_unit(p, g->a.type)));
  bool has_aligned = false;
  for (int i = 0; i < 2; i++) {
    const view input = i ? g->b : ab_transposed(g->a);
    const bool is_ready =
        g->a.type == ANYBLAS_I8
            ? input.rows % 16 == 0 && ab_columns_aligned(p, &input, 16)
            : is_streamable(&input) && (!needs_alignment || ab_input_starts_aligned(p, &input));
    if (is_ready) continue;
    ab_add_copy(p, &rival,
                (float)input.rows * (float)input.cols * (float)(g->batch * type_size(input.type)));
    const bool is_aligning = g->a.type == ANYBLAS_I8
                                 ? ab_can_align(p, &input)
                                 : is_16_bit(input.type) && is_streamable(&input);
    rival.launches -= has_aligned && is_aligning; // they share one
    has_aligned = is_aligning;
  }
  return rival;
}

// A rival's kernel serves only one layout, and may have to be compiled, so it must be clearly
// faster.
static bool is_slower_than(const planner *p, const gemm_problem *g, int64_t depth,
                           bool is_rank_2k) {
  const ranked_tile own = rank_tiles(p, g, prefers_unit(p, g), 0);
  if (own.tile &&
      (own.cycles < SHORT_CALL * ab_cost(p, LAUNCH_WAIT) || ab_needs_general_kernel(p, g)))
    return false;
  const bool needs_no_copy = !is_rank_2k && are_streamable(g) && type_size(g->a.type) >= 4;
  if (needs_no_copy && own.cycles > LONG_CALL * ab_cost(p, LAUNCH_WAIT) && !p->setting.survey)
    return true;
  gemm_problem exact = *g;
  exact.a.cols = exact.b.rows = depth;
  ranked_tile rival = rival_of(p, &exact);
  if (is_rank_2k) ab_add_copy(p, &rival, (float)(g->c.rows * g->c.cols * type_size(g->c.type)) / 2);
  return ab_call_cycles(p, own) > RIVAL_LEAD * ab_call_cycles(p, rival);
}

static bool is_outrun(const planner *p, const problem *whole) {
  return is_slower_than(p, &whole->gemm, whole->gemm.a.cols, false);
}

bool ab_is_small_gemm(const planner *p, const problem *whole) {
  return is_meant_for(p, &whole->gemm, prefers_unit(p, &whole->gemm)) && !is_outrun(p, whole);
}

static bool suggest_for(const planner *p, const gemm_problem *g, bool on_unit, int rank,
                        int values[]) {
  const ranked_tile best = rank_tiles(p, g, on_unit, rank);
  if (!best.tile) return false;
  values[TILE_M] = best.tile->tile_m;
  values[TILE_N] = best.tile->tile_n;
  values[TILE_K] = best.tile->tile_k;
  values[PART_M] = best.tile->part_m;
  values[PART_N] = best.tile->part_n;
  values[SPLIT_K] = best.slices;
  return true;
}

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  return suggest_for(p, &whole->gemm, false, rank, values);
}

static bool suggest_unit(const planner *p, const problem *whole, int rank, int values[]) {
  return suggest_for(p, &whole->gemm, true, rank, values);
}

// ---- The step

static bool is_on_unit(const solver *s) { return s != &ab_gemm_small && s != &ab_rank_2k_small; }

static const char *find_files(const planner *p, const gemm_problem *g, const kernel_files **files) {
#define SMALL(...)                                                                                 \
  {                                                                                                \
    "gemm_small", { GEMM_FILES, SLICE_FILES, __VA_ARGS__, "gemm/small.cl" }                        \
  }
#define OVER_ATOM(file)                                                                            \
  SMALL("atoms/atom.cl", "atoms/nvidia_layout.cl", file, "gemm/warp.cl", "gemm/small_atoms.cl")
  static const kernel_files products = SMALL("gemm/small_products.cl"),
                            emulated = OVER_ATOM("atoms/nvidia_emulated.cl"),
                            ptx_16 = OVER_ATOM("atoms/nvidia_16.cl"),
                            ptx_64 = OVER_ATOM("atoms/nvidia_64.cl");
  const solver *s = p->current->solver;
  *files = !is_on_unit(s)                 ? &products
           : s == &ab_gemm_small_emulated ? &emulated
           : is_double(g->a.type)         ? &ptx_64
                                          : &ptx_16;
  if (*files != &products && !has_atom(g)) return "it has no atom for this type";
  if (*files == &products || *files == &emulated) return NULL;
  return p->setting.device->ptx_level >= 80 && !p->setting.portable ? NULL
                                                                    : "it needs tensor cores";
}

static const char *check_tile(const planner *p, const tile_option *t, anyblas_type type,
                              bool on_unit) {
  const int least_part = on_unit ? ATOM_SIDE : longest_packet(type);
  if (t->part_m > t->tile_m || t->part_n > t->tile_n) return "a part exceeds the tile";
  if (t->part_m < least_part || t->part_n < least_part) return "its parts are too small";
  const int teams = GROUP / team_items(t, on_unit);
  if (teams == 0) return "its tile has more parts than a group can hold";
  if (t->tile_k < teams * (!on_unit ? 1 : is_double(type) ? 4 : 16))
    return "its tiles are too shallow for its teams";
  const footprint f = measure_for(t, type, on_unit);
  if (f.local_bytes > p->setting.device->local_bytes) return "its tiles exceed local memory";
  return fits_in_registers(f, 255) ? NULL : "it needs too many registers";
}

static void define_atom(step_draft *s, anyblas_type type, const int v[]) {
  ab_define_atom(s, WARP, ATOM_SIDE, ATOM_SIDE);
  ab_define(s, "atom_k", is_double(type) ? 4 : 16);
  ab_define(s, "warp_m", v[PART_M]);
  ab_define(s, "warp_n", v[PART_N]);
  ab_define(s, "chunk", 1);
}

static int results_an_item(const int v[]) { return v[TILE_M] * v[TILE_N] / GROUP; }

static k_split split_of(gemm_mainloop *add, const int v[], int64_t most_depth) {
  return (k_split){add,
                   v,
                   v[SPLIT_K],
                   most_depth,
                   {v[TILE_M], v[TILE_N], .slices = 1},
                   results_an_item(v),
                   .writes_any_type = true};
}

static const char *add_step(planner *p, const gemm_problem *g, const int v[], int64_t slices,
                            int kind) {
  const anyblas_type type = gemm_input_type(g);
  const bool on_unit = is_on_unit(p->current->solver);
  const kernel_files *files = NULL;
  TRY_PLAN(find_files(p, g, &files));
  const tile_option tile = {v[TILE_M], v[TILE_N], v[TILE_K], v[PART_M], v[PART_N], .stages = 2};
  if (kind >= RANK_2K && (g->c.rows != g->c.cols || g->c.shift || !has_band(&g->c)))
    return "a block beside the diagonal has no transposed product";
  TRY_PLAN(check_tile(p, &tile, type, on_unit));
  const tiling t = {v[TILE_M], v[TILE_N], slices, .finds_lines = true};
  slice_join join;
  TRY_PLAN(ab_prepare_join(p, g, t, results_an_item(v), &join));

  step_draft *s = ab_begin_step(p, files, ab_tile_count(g, t), GROUP);
  ab_define_parameters(s);
  if (on_unit) define_atom(s, type, v);
  if (ab_needs_general_kernel(p, g)) ab_take_general_form(s);
  const gemm_class of = {g->a.type, g->b.type, g->c.type, .a_along_k = true, .b_along_k = true};
  gemm_params params = ab_gemm_params(s, g, &of, t);
  params.input_kind = kind;
  ab_bind_join(p, s, &join, &params);
  return ab_end_step(p, s, &params, sizeof params);
}

static const char *mainloop(planner *p, const gemm_problem *g, const int v[], int64_t slices) {
  const int kind = !is_plain(&g->a) ? STRUCTURED_A : !is_plain(&g->b) ? STRUCTURED_B : PLAIN_INPUTS;
  return add_step(p, g, v, slices, kind);
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  const gemm_problem *g = &whole->gemm;
  TRY_PLAN(check_inputs(g));
  return ab_plan_split_k(p, g, split_of(mainloop, values, ab_most_depth(g)));
}

// ---- Rank-2k updates

static const char *check_rank_2k(const gemm_problem *g) {
  if (g->c.diagonal == DIAGONAL_REAL && g->alpha.im != 0)
    return "both products must have one alpha";
  return NULL;
}

// Both products together take as long as this one.
static problem twice_as_deep(const problem *whole) {
  problem deep = *whole;
  deep.gemm.a.cols = deep.gemm.b.rows = 2 * round_up(whole->gemm.a.cols, SHALLOWEST_TILE);
  return deep;
}

static bool suits_rank_2k(const planner *p, const problem *whole) {
  return !check_rank_2k(&whole->gemm) && suits(p, whole);
}

static bool suits_rank_2k_unit(const planner *p, const problem *whole) {
  return !check_rank_2k(&whole->gemm) && suits_unit(p, whole);
}

static bool is_rank_2k_outrun(const planner *p, const problem *whole) {
  const problem deep = twice_as_deep(whole);
  return is_slower_than(p, &deep.gemm, 2 * whole->gemm.a.cols, true);
}

static bool suggest_rank_2k(const planner *p, const problem *whole, int rank, int values[]) {
  const problem deep = twice_as_deep(whole);
  return suggest(p, &deep, rank, values);
}

static bool suggest_rank_2k_unit(const planner *p, const problem *whole, int rank, int values[]) {
  const problem deep = twice_as_deep(whole);
  return suggest_unit(p, &deep, rank, values);
}

static const char *add_symmetric_products(planner *p, const gemm_problem *g, const int v[],
                                          int64_t slices) {
  return add_step(p, g, v, slices, RANK_2K);
}

static const char *add_hermitian_products(planner *p, const gemm_problem *g, const int v[],
                                          int64_t slices) {
  return add_step(p, g, v, slices, HERMITIAN_RANK_2K);
}

static const char *plan_rank_2k(planner *p, const problem *whole, const int values[]) {
  const gemm_problem *g = &whole->gemm;
  TRY_PLAN(check_rank_2k(g));
  const bool is_hermitian = g->c.diagonal == DIAGONAL_REAL;
  return ab_plan_split_k(p, g,
                         split_of(is_hermitian ? add_hermitian_products : add_symmetric_products,
                                  values, ab_most_depth(g) / 2));
}

#define SMALL_PARAMETERS                                                                           \
  {                                                                                                \
    {"tile_m", 16, 128, POWER_OF_TWO}, {"tile_n", 16, 128, POWER_OF_TWO},                          \
        {"tile_k", 16, 256, POWER_OF_TWO}, {"part_m", 1, 64, POWER_OF_TWO},                        \
        {"part_n", 1, 64, POWER_OF_TWO}, {"split_k", 1, MOST_SLICES, RUN_TIME},                    \
  }

const solver ab_gemm_small = {"gemm_small", SMALL_PARAMETERS, suits,
                              suggest,      .plan = plan,     .is_outrun = is_outrun};
const solver ab_gemm_small_mma = {"gemm_small_mma", SMALL_PARAMETERS, suits_unit,
                                  suggest_unit,     .plan = plan,     .is_outrun = is_outrun};
const solver ab_gemm_small_emulated = {"gemm_small_emulated", SMALL_PARAMETERS, is_never_suited,
                                       suggest_unit, .plan = plan};
const solver ab_rank_2k_small = {"rank_2k_small",      SMALL_PARAMETERS,
                                 suits_rank_2k,        suggest_rank_2k,
                                 .plan = plan_rank_2k, .is_outrun = is_rank_2k_outrun};
const solver ab_rank_2k_small_mma = {"rank_2k_small_mma",  SMALL_PARAMETERS,
                                     suits_rank_2k_unit,   suggest_rank_2k_unit,
                                     .plan = plan_rank_2k, .is_outrun = is_rank_2k_outrun};
