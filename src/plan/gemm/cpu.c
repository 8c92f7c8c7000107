// The CPU path: kernels/gemm/cpu.cl.
#include "plan/gemm/split_k.h"

enum { LANES, PANEL_VECTORS, PANEL_N, BLOCK_PANELS, BLOCK_K, TILE_SIDE, SPLIT_K, PREFETCH };

// With less work than this, in multiply-adds, waking another core costs more than it saves.
enum { LEAST_WORK_A_CORE = 1 << 19 };

static int64_t useful_cores(const planner *p, const gemm_problem *g) {
  return min64(p->setting.device->compute_units, 1 + ab_gemm_work(g) / LEAST_WORK_A_CORE);
}

// No define depends on a size, so one kernel serves every call with the same types.
static bool suggest_for(const planner *p, const gemm_problem *g, int rank, int values[]) {
  const device_facts *device = p->setting.device;
  const int parts = is_complex(g->a.type) ? 2 : 1, real_size = is_double(g->a.type) ? 8 : 4;
  // Vectors of 64 bytes come with 32 registers, and narrower ones with at least 16.
  const bool wide = device->vector_bytes >= 64;
  values[LANES] = ab_native_lanes(device, g->a.type);
  values[PANEL_VECTORS] = wide ? 4 : values[LANES] * real_size > device->vector_bytes ? 1 : 2;
  values[PANEL_N] = 6 / parts;
  values[BLOCK_K] = wide ? 256 : 384; // a smaller patch has less work to pay for its ends
  values[BLOCK_PANELS] = wide ? 4 : 8;
  values[TILE_SIDE] = 1024;
  values[PREFETCH] = ab_may_prefetch(p, rank);

  // A small C is better shared out by depth, since each core then packs only its own part.
  const int64_t cores = useful_cores(p, g);
  const bool deep = g->a.cols >= 8 * max64(g->c.rows, g->c.cols) && g->batch < cores;
  values[SPLIT_K] = deep ? (int)min64(cores, MOST_SLICES) : 1;
  return rank < 2;
}

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  return suggest_for(p, &whole->gemm, rank, values);
}

static bool is_general_or_triangle(const view *v) {
  return !v->packing && (!has_band(v) || (min64(v->below, v->above) == 0 &&
                                          max64(v->below, v->above) >= SIZE_LIMIT));
}

static bool has_zeros(const view *v) { return has_band(v) && !is_mirrored(v); }

// Tiles as large and as square as can be, in a number that the cores can share evenly.
static tiling share_out(const gemm_problem *g, int in_place, int64_t slices, int64_t cores,
                        int64_t side, int64_t panel_m, int64_t panel_n) {
  const int64_t m = g->c.rows, n = g->c.cols, copies = g->batch * slices;
  const bool spans_m = in_place == B_IN_PLACE, spans_n = in_place == A_IN_PLACE;
  int64_t down = spans_m ? 1 : ceil_div(m, side), across = spans_n ? 1 : ceil_div(n, side);
  // Groups differ in their columns, so each is shared out by its rows.
  if (is_grouped(g))
    return (tiling){round_up(ceil_div(m, round_up(down, cores)), panel_m),
                    round_up(min64(n, side), panel_n), .slices = slices};
  // Tiles of a triangular C differ in their work, so more of them are needed to even it out.
  const int64_t least = has_band(&g->c) && cores > 1 ? 8 * cores : cores;
  for (int64_t count = down * across * copies;
       count < least || (count < 8 * cores && count % cores != 0); count = down * across * copies) {
    const bool can_cut_m = !spans_m && m / (down + 1) >= panel_m;
    const bool can_cut_n = !spans_n && n / (across + 1) >= panel_n;
    if (!can_cut_m && !can_cut_n) break;
    // A cut along a triangular input would give parts of unequal work.
    const bool prefers_m = has_zeros(&g->a) ? false : has_zeros(&g->b) || m / down > n / across;
    *(can_cut_m && (!can_cut_n || prefers_m) ? &down : &across) += 1;
  }
  return (tiling){round_up(ceil_div(m, down), panel_m), round_up(ceil_div(n, across), panel_n),
                  .slices = slices};
}

static const char *add_step(planner *p, const gemm_problem *g, const int v[], int64_t slices,
                            int in_place) {
  static const kernel_files files = {"gemm_cpu",
                                     {GEMM_FILES, "lib/lanes.cl", "lib/transpose_avx.cl",
                                      "gemv/band.cl", "gemm/cpu_pack.cl", "gemm/cpu_patch.cl",
                                      "gemm/cpu.cl"}};
  const anyblas_type type = arithmetic_type(g->a.type);
  const int64_t vector = v[LANES] / (is_complex(type) ? 2 : 1), panel_m = v[PANEL_VECTORS] * vector;
  if (is_packed_format(g->a.type)) return "it takes no packed format";
  if (!is_general_or_triangle(&g->a) || !is_general_or_triangle(&g->b))
    return "an input must be packed first";
  if (v[BLOCK_K] % 16) return "block_k must be a multiple of 16";
  const int64_t cores = useful_cores(p, g);
  const tiling t = share_out(g, in_place, slices, cores, v[TILE_SIDE], panel_m, v[PANEL_N]);

  // A worker's scratch: a block of A, a block of B, the sums of a patch with a vector on either
  // side, and those of a tile.
  const int64_t block_m = min64(v[BLOCK_PANELS] * panel_m, t.tile_m);
  const int64_t block_n = round_up(t.tile_m > block_m ? t.tile_n : 1, v[PANEL_N] * vector);
  const int64_t b_start = block_m * v[BLOCK_K], sums_start = b_start + block_n * v[BLOCK_K];
  const int64_t sums =
      panel_m * v[PANEL_N] + 2 * vector + (g->a.cols > v[BLOCK_K] ? t.tile_m * t.tile_n : 0);
  const int64_t each = round_up(sums_start + sums, 64), tiles = ab_tile_count(g, t);
  const int64_t affordable = ab_scratch_left(p) / ab_scratch_needed(type, each, 1, 1);
  const int64_t workers = min64(min64(tiles, cores), max64(affordable, 1));
  if (workers < min64(tiles, cores) && v[TILE_SIDE] > 64) {
    int smaller[MAX_PARAMETERS];
    for (int i = 0; i <= PREFETCH; i++) smaller[i] = i == TILE_SIDE ? v[i] / 2 : v[i];
    return add_step(p, g, smaller, slices, in_place);
  }
  view work;
  TRY_PLAN(ab_take_scratch(p, type, each, 1, workers, &work));

  // Packing tells the layouts apart at run time.
  const gemm_class of = {.a_type = g->a.type, .b_type = g->b.type, .output_type = g->c.type};
  step_draft *s = ab_begin_step(p, &files, workers, 1);
  ab_define_parameters(s);
  gemm_params params = ab_gemm_params(s, g, &of, t);
  params.work = ab_output_pointer(s, "work", pointer_to(&work));
  params.in_place = in_place;
  params.tile_m = t.tile_m;
  params.tile_n = t.tile_n;
  params.b_panels = b_start;
  params.partial_sums = sums_start;
  return ab_end_step(p, s, &params, sizeof params);
}

static const char *mainloop(planner *p, const gemm_problem *g, const int v[], int64_t slices) {
  return add_step(p, g, v, slices, NONE_IN_PLACE);
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  if (whole->gemm.a.cols == 0) return "there is no product";
  // Each block is summed apart, and is then one addition.
  const int64_t most_depth = ab_most_depth(&whole->gemm) / 4 * values[BLOCK_K];
  return ab_plan_split_k(p, &whole->gemm,
                         (k_split){mainloop, values, values[SPLIT_K], .most_depth = most_depth});
}

// clang-format off
#define CPU_PARAMETERS                                                                             \
  {{"lanes", 4, 16, POWER_OF_TWO}, {"panel_vectors", 1, 4, 0}, {"panel_n", 1, 14, 0},              \
   {"block_panels", 1, 32, 0}, {"block_k", 16, 1024, 0}, {"tile_side", 16, 4096, RUN_TIME},        \
   {"split_k", 1, MOST_SLICES, RUN_TIME}, {"prefetch", 0, 1, 0}}
// clang-format on

const solver ab_gemm_cpu = {"gemm_cpu", CPU_PARAMETERS, is_on_cpu, suggest, .plan = plan};

// ---- trmm

// Up to these orders, vectors are better laid across B's columns, as trmm_cpu does. It must
// transpose a B that lies by columns.
enum { SMALL_ORDER = 48, SMALL_ORDER_BY_ROWS = 64 };
// Narrower vectors make smaller patches, whose ends cost more.
enum { SMALL_ORDER_IF_NARROW = 128 };
// Each core packs the whole triangle. With fewer columns than this to a core, it is better halved,
// since GEMM can share out rows.
enum { LEAST_COLUMNS_A_CORE = 96, ORDER_OF_ONE_CORE = 256 };

static gemm_problem product_of(const triangular_problem *t) {
  return ab_gemm_problem(t->alpha, t->a, t->b, ZERO, t->b, t->batch).gemm;
}

static bool suits_trmm(const planner *p, const problem *whole) {
  const triangular_problem *t = &whole->triangular;
  const int64_t cores = p->setting.device->compute_units;
  int64_t small_order = t->b.row_stride == 1 ? SMALL_ORDER : SMALL_ORDER_BY_ROWS;
  if (p->setting.device->vector_bytes < 64 && !is_complex(t->b.type))
    small_order = SMALL_ORDER_IF_NARROW;
  return is_on_cpu(p, whole) && t->a.rows > small_order &&
         (t->a.rows <= ORDER_OF_ONE_CORE || t->b.cols * t->batch >= LEAST_COLUMNS_A_CORE * cores);
}

static bool suggest_trmm(const planner *p, const problem *whole, int rank, int values[]) {
  const gemm_problem g = product_of(&whole->triangular);
  return suggest_for(p, &g, rank, values);
}

static const char *plan_trmm(planner *p, const problem *whole, const int values[]) {
  const triangular_problem *t = &whole->triangular;
  if (t->a.rows > values[TILE_SIDE]) return "the triangle is larger than a tile";
  if (values[SPLIT_K] > 1) return "in place, k cannot be split";
  if (t->b.row_stride != 1 && t->b.col_stride != 1) return "B has no contiguous lines";
  const gemm_problem g = product_of(t);
  return add_step(p, &g, values, 1, t->b.row_stride == 1 ? B_IN_PLACE : A_IN_PLACE);
}

const solver ab_trmm_tiles = {"trmm_tiles", CPU_PARAMETERS, suits_trmm, suggest_trmm,
                              .plan = plan_trmm};
