// Batches of small products on a CPU: kernels/gemm/cpu_small.cl.
#include "plan/gemm/launch.h"

enum { LANES, PANEL_N };

// Up to here an item stays in the first-level cache without being packed. With fewer items the
// launch takes longer than the sums, so another kernel is not worth compiling.
enum { MOST_SIDE = 48, LEAST_ITEMS = 16 };
// Beyond this, complex items repay packing, which spares the inner loop its shuffles.
enum { MOST_COMPLEX_SIDE = 16 };
enum { LEAST_LANES = 4, LEAST_WORK_A_CORE = 1 << 17 };

static int64_t lane_numbers(const gemm_problem *g, int lanes) {
  return is_complex(g->a.type) ? lanes / 2 : lanes;
}

static int64_t most_lane_numbers(const gemm_problem *g) {
  return g->a.row_stride == 1 ? g->c.rows : min64(g->c.rows, g->a.cols);
}

static int64_t longest_side(const gemm_problem *g) {
  return max64(g->a.cols, max64(g->c.rows, g->c.cols));
}

static const char *check_operands(const gemm_problem *g, int lanes) {
  const anyblas_type type = g->a.type;
  if (!is_number(type) || type != arithmetic_type(type) || g->b.type != type || g->c.type != type)
    return "it takes only f32, f64, c32 and c64";
  if (is_fused(&g->fusion) || g->predicate.type || is_grouped(g) || has_band(&g->c))
    return "it takes only plain products";
  TRY_PLAN(check_streamable(g));
  if (longest_side(g) > MOST_SIDE) return "the items are too large";
  return most_lane_numbers(g) < lane_numbers(g, lanes) ? "the items are shorter than a vector"
                                                       : NULL;
}

static bool suits(const planner *p, const problem *whole) {
  const gemm_problem *g = &whole->gemm;
  if (is_complex(g->a.type) && longest_side(g) > MOST_COMPLEX_SIDE) return false;
  return is_on_cpu(p, whole) && g->batch >= LEAST_ITEMS && !check_operands(g, LEAST_LANES);
}

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  const gemm_problem *g = &whole->gemm;
  const device_facts *device = p->setting.device;
  int lanes = ab_native_lanes(device, g->a.type);
  while (lanes > LEAST_LANES && lane_numbers(g, lanes) > most_lane_numbers(g)) lanes /= 2;
  values[LANES] = lanes;
  values[PANEL_N] = device->vector_bytes >= 64 && !is_complex(g->a.type) ? 8 : 4;
  return rank == 0;
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  static const kernel_files files = {
      "gemm_cpu_small",
      {"gemm/params.h", "lib/lanes.cl", "lib/transpose_avx.cl", "gemm/cpu_small.cl"}};
  const gemm_problem *g = &whole->gemm;
  TRY_PLAN(check_operands(g, values[LANES]));
  const int64_t workers = min64(min64(p->setting.device->compute_units, g->batch),
                                1 + ab_gemm_work(g) / LEAST_WORK_A_CORE);
  view turned;
  TRY_PLAN(ab_take_scratch(p, g->a.type, MOST_SIDE * MOST_SIDE, 1, workers, &turned));
  const gemm_class of = {.a_type = g->a.type, .b_type = g->b.type, .output_type = g->c.type};
  step_draft *s = ab_begin_step(p, &files, workers, 1);
  ab_define_parameters(s);
  gemm_params params = ab_gemm_params(s, g, &of, (tiling){g->c.rows, g->c.cols, .slices = 1});
  params.work = ab_output_pointer(s, "work", pointer_to(&turned));
  return ab_end_step(p, s, &params, sizeof params);
}

const solver ab_gemm_cpu_small = {
    .name = "gemm_cpu_small",
    .parameters = {{"lanes", LEAST_LANES, 16, POWER_OF_TWO}, {"panel_n", 1, 12, 0}},
    .suits = suits,
    .suggest = suggest,
    .plan = plan};
