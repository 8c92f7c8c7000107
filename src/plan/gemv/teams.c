// The portable GPU path: kernels/gemv/teams.cl.
#include "plan/gemv/launch.h"

enum { GROUP, ITEM_ROWS, DEPTH, RUN, ABREAST, SHARERS, SLICES };

enum {
  // That run at once. Half as many hide the wait for memory, and more leave a tail.
  ITEMS_A_UNIT = 1024,
  LINE_BYTES = 128,  // what neighbouring work-items should load together
  SECTOR_BYTES = 32, // and the least that wastes nothing
  CACHE_BYTES_A_UNIT = 3 << 17,
  // A unit reads this much in the time of another launch, so with less, slices do not pay.
  LAUNCH_BYTES = 5 << 18,
  MOST_IN_PLACE = 3 << 14, // likewise, in elements of a square round the triangle
  WIDEST_NARROW_BAND = 8
};

static bool is_structured(const view *a) { return has_band(a) || a->packing; }

static bool holds_runs(const planner *p, const gemv_problem *g, int run) {
  if (is_structured(&g->a)) return false;
  const bool by_rows = lies_by_rows(&g->a);
  const view stored = by_rows ? ab_transposed(g->a) : g->a;
  return ab_columns_aligned(p, &stored, run) && stored.rows % run == 0 &&
         (!by_rows || ab_columns_aligned(p, &g->x, run));
}

static bool suits(const planner *p, const problem *whole) {
  const view *a = &whole->gemv.a;
  // The loads of a band are scattered.
  const int64_t row_cost = row_width(a) * (row_width(a) < a->cols ? 3 : 1);
  return !p->setting.device->is_cpu &&
         (!whole->gemv.in_place || a->rows <= MOST_IN_PLACE / row_cost);
}

// Shares rows out until the device is full: within groups if that will do, else in slices.
static void form_teams(const planner *p, const gemv_problem *g, int v[]) {
  const view *a = &g->a;
  const int64_t size = type_size(a->type), units = p->setting.device->compute_units;
  const int64_t width = row_width(a), items_down = ceil_div(a->rows, v[ITEM_ROWS]);
  const int64_t bytes = saturated_multiply(a->rows * g->batch, width * size);
  const int64_t line = min64(LINE_BYTES / (size * v[RUN]), 32);
  const int64_t steps = next_power_of_two(ceil_div(width, v[DEPTH]));
  const int64_t filling = next_power_of_two(units * ITEMS_A_UNIT / (2 * items_down * g->batch) + 1);
  const int64_t wanted = min64(steps, filling);

  int64_t abreast = 1, sharers = wanted;
  if (g->in_place) {
    abreast = width < a->cols ? 1 : min64(next_power_of_two(items_down), v[GROUP]);
    sharers = clamp64(v[GROUP] / next_power_of_two(items_down), 1, wanted);
  } else if (lies_by_rows(a) && !is_mirrored(a)) {
    // A work-item's start and end cost as much as several steps. With many more than that, the
    // last groups to finish leave the device idle for long.
    const int64_t sector = ceil_div(SECTOR_BYTES, size * v[RUN]);
    const int64_t least =
        width < a->cols ? clamp64(steps / 4, 1, line) : clamp64(steps / 2, sector, line);
    sharers = max64(max64(wanted, steps / 8), min64(least, steps));
  } else if (width > WIDEST_NARROW_BAND || width == a->cols) {
    // Where rows start at different columns, each work-item idles for the others' part.
    const int64_t most = width < a->cols ? next_power_of_two(width / (4L * v[ITEM_ROWS])) : 32;
    const bool cached = bytes < units * CACHE_BYTES_A_UNIT;
    const int64_t least = min64(line, cached ? 8 : 2 * LINE_BYTES / (size * v[ITEM_ROWS]));
    abreast = clamp64(v[GROUP] / wanted, least,
                      clamp64(most, 4, width < a->cols && is_mirrored(a) ? 8 : 32));
    abreast = min64(abreast, min64(next_power_of_two(items_down), v[GROUP]));
  }
  sharers = min64(sharers, v[GROUP] / abreast);
  const int64_t busy_units = clamp64(items_down * g->batch * sharers / v[GROUP], 1, units);
  const bool slices_pay = bytes > busy_units * LAUNCH_BYTES;
  v[ABREAST] = (int)abreast;
  v[SHARERS] = (int)sharers;
  v[SLICES] = slices_pay && !g->in_place ? (int)clamp64(wanted / sharers, 1, 4096) : 1;
}

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  static const int groups[] = {1024, 512, 256, 128, 32};
  const gemv_problem *g = &whole->gemv;
  const view *a = &g->a;
  const int longest = longest_run(a->type);
  const bool thin_band = row_width(a) < min64(a->cols, 128) && !g->in_place;
  values[ITEM_ROWS] = a->rows < 4 && !g->in_place ? 1 : longest < 4 || thin_band ? 2 : 4;
  values[RUN] = values[ITEM_ROWS] > 1 && holds_runs(p, g, longest) ? longest : 1;
  // Each load in flight holds registers, and more than 64 of them leave a unit half empty.
  const bool heavy =
      is_structured(a) ? values[ITEM_ROWS] == 4 || longest == 1 : longest == 1 && !lies_by_rows(a);
  values[DEPTH] = heavy ? 2 : values[RUN] > 1 && is_16_bit(a->type) ? 8 : 4;

  // Large groups let rows that lie side by side be shared without slices.
  const bool long_unaligned_rows = a->type == ANYBLAS_F32 && values[RUN] == 1 &&
                                   !is_structured(a) && !lies_by_rows(a) && a->cols >= 2048;
  if (g->in_place)
    rank += a->rows <= 512L * values[ITEM_ROWS];
  else if (!long_unaligned_rows)
    rank += lies_by_rows(a) && !is_mirrored(a) ? 2 : 1;
  if (rank >= COUNT_OF(groups)) return false;
  values[GROUP] = groups[rank];
  form_teams(p, g, values);
  return true;
}

static const char *mainloop(planner *p, const gemv_problem *g, const int v[], int64_t slices) {
  static const kernel_files files = {"gemv_teams", {GEMV_FILES, "gemv/teams.cl"}};
  const int64_t number_size = type_size(arithmetic_type(g->a.type));
  const int64_t abreast = min64(v[ABREAST], v[GROUP]);
  const int64_t sharers = min64(v[SHARERS], v[GROUP] / abreast);
  if (number_size * v[ITEM_ROWS] * v[GROUP] > p->setting.device->local_bytes)
    return "its sums exceed local memory";
  const bool by_rows = lies_by_rows(&g->a);
  int run = (int)min64(min64(v[RUN], longest_run(g->a.type)), v[by_rows ? DEPTH : ITEM_ROWS]);
  if (!holds_runs(p, g, run)) run = 1;

  const blocking b = {abreast * v[ITEM_ROWS], slices};
  const int64_t groups = ceil_div(ab_gemv_job_count(g, b), v[GROUP] / (abreast * sharers));
  if (g->in_place && groups > 1) return "in place, one work-group must hold every row";
  step *s = ab_begin_step(p, &files, groups, v[GROUP]);
  ab_define_parameters(s);
  ab_define(s, "run_down", by_rows ? 1 : run);
  ab_define(s, "run_across", by_rows ? run : 1);
  ab_define(s, "structured", is_structured(&g->a));
  ab_pass_gemv(s, g, b);
  ab_pass_long(s, log2_of(abreast));
  ab_pass_long(s, log2_of(sharers));
  return ab_end_step(p, s);
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  return ab_plan_gemv_sliced(p, &whole->gemv, values, values[SLICES], mainloop);
}

const solver ab_gemv_teams = {.name = "gemv_teams",
                              .parameters = {{"group", 1, 1024, POWER_OF_TWO},
                                             {"item_rows", 1, 8, POWER_OF_TWO},
                                             {"depth", 1, 16, POWER_OF_TWO},
                                             {"run", 1, 4, POWER_OF_TWO | RUN_TIME},
                                             {"abreast", 1, 1024, POWER_OF_TWO | RUN_TIME},
                                             {"sharers", 1, 1024, POWER_OF_TWO | RUN_TIME},
                                             {"slices", 1, 4096, RUN_TIME}},
                              .suits = suits,
                              .suggest = suggest,
                              .plan = plan};
