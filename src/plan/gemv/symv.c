// Symmetric products that read their triangle once: kernels/gemv/symv_schedule.cl.
#include "plan/gemv/sweep.h"

#define SYMV_FILES "gemv/params.h", "gemv/band.cl", "gemv/symv_schedule.cl"

// Below these, A stays in the cache, and reading it twice costs less than a second launch.
enum { LEAST_BYTES_A_GPU_UNIT = 1 << 17, LEAST_BYTES_ON_CPU = 1 << 20 };

static bool pays(const gemv_problem *g, int64_t least_bytes) {
  const view *a = &g->a;
  return is_mirrored(a) && row_width(a) > a->rows / 2 &&
         saturated_multiply(a->rows, a->rows * type_size(a->type)) >= least_bytes;
}

// `workers` share the tiles; 0 means a group for each.
static const char *plan_tiles(planner *p, const gemv_problem *g, const kernel_files *files,
                              int group_size, int64_t side, int64_t workers) {
  if (!is_mirrored(&g->a) || !is_whole_if_mirrored(&g->a) || g->batch > 1 || !can_sweep(&g->a))
    return "it is for one whole symmetric or Hermitian matrix";
  view a = lies_by_columns(&g->a) ? g->a : ab_transposed(g->a);
  if (!lies_by_columns(&g->a) && a.outside == OUTSIDE_MIRRORED_CONJUGATED) a = ab_conjugated(a);
  const int64_t count = ceil_div(a.rows, side);
  view slices;
  TRY_PLAN(ab_take_scratch(p, arithmetic_type(a.type), a.rows, 1, count + 1, &slices));

  const int64_t tiles = count * (count + 1) / 2, groups = workers ? min64(workers, tiles) : tiles;
  step_draft *s = ab_begin_step(p, files, groups, group_size);
  ab_define_parameters(s);
  ab_define_gemv_types(s, &a, &g->x);
  s->cycles = cycles_to_stream(a.type, (double)tiles * (double)(side * side));
  const symv_params params = {.a = ab_input(s, "a", &a),
                              .x = ab_input(s, "x", &g->x),
                              .slices = ab_output_pointer(s, "slices", pointer_to(&slices)),
                              .order = a.rows,
                              .side = side,
                              .tiles_a_side = count,
                              .tiles = tiles,
                              .workers = groups};
  TRY_PLAN(ab_end_step(p, s, &params, sizeof params));
  return ab_join_gemv_slices(p, g, &slices, count + 1);
}

// ---- On a GPU

enum { GROUP, SIDE, DEPTH };
enum { DOWN = 32 }; // work-items to a column

static bool suits_tiled(const planner *p, const problem *whole) {
  const device_facts *device = p->setting.device;
  return !device->is_cpu &&
         pays(&whole->gemv, (int64_t)device->compute_units * LEAST_BYTES_A_GPU_UNIT);
}

// The last has the largest tiles, for when scratch is short.
static bool suggest_tiled(const planner *p, const problem *whole, int rank, int values[]) {
  static const int options[][3] = {{256, 128, 4}, {128, 64, 4}, {64, 32, 4}, {256, 256, 1}};
  (void)p;
  if (rank == COUNT_OF(options)) return false;
  for (int i = GROUP; i <= DEPTH; i++) values[i] = options[rank][i];
  if (rank == 0 && is_complex(whole->gemv.a.type)) values[DEPTH] = 2;
  return true;
}

static const char *plan_tiled(planner *p, const problem *whole, const int v[]) {
  static const kernel_files files = {"symv_tiled", {SYMV_FILES, "gemv/symv_tiled.cl"}};
  if (v[GROUP] / DOWN * v[DEPTH] > v[SIDE])
    return "its work-items load more columns than a tile has";
  const int64_t shares = (int64_t)v[SIDE] * (DOWN + 1 + v[GROUP] / DOWN);
  if (shares * type_size(arithmetic_type(whole->gemv.a.type)) > p->setting.device->local_bytes)
    return "its sums exceed local memory";
  return plan_tiles(p, &whole->gemv, &files, v[GROUP], v[SIDE], 0);
}

const solver ab_symv_tiled = {.name = "symv_tiled",
                              .parameters = {{"group", DOWN, 1024, POWER_OF_TWO},
                                             {"side", DOWN, 256, POWER_OF_TWO},
                                             {"depth", 1, 16, POWER_OF_TWO}},
                              .suits = suits_tiled,
                              .suggest = suggest_tiled,
                              .plan = plan_tiled};

// ---- On a CPU

static bool suits_cpu(const planner *p, const problem *whole) {
  return p->setting.device->is_cpu && pays(&whole->gemv, LEAST_BYTES_ON_CPU);
}

static bool suggest_cpu(const planner *p, const problem *whole, int rank, int values[]) {
  return ab_suggest_sweep(p, whole->gemv.a.type, rank, values);
}

static const char *plan_cpu(planner *p, const problem *whole, const int v[]) {
  static const kernel_files files = {"symv_cpu", {SYMV_FILES, SWEEP_FILES, "gemv/symv_cpu.cl"}};
  const gemv_problem *g = &whole->gemv;
  const int64_t n = g->a.rows, cores = ab_sweeping_cores(p, &g->a, 1);
  // The triangle is count^2 half tiles. Cores get whole tiles each, or so many that it evens out.
  int64_t count = ceil_div(n, v[STRETCH]);
  while (count * count % (2 * cores) != 0 && count * count < 16 * cores) count++;
  return plan_tiles(p, g, &files, 1, round_up(ceil_div(n, count), 16), cores);
}

const solver ab_symv_cpu = {.name = "symv_cpu",
                            .parameters = {SWEEP_PARAMETERS},
                            .suits = suits_cpu,
                            .suggest = suggest_cpu,
                            .plan = plan_cpu};
