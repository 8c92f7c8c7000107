// The portable GPU path: kernels/gemv/teams.cl.
#include "plan/gemv/launch.h"

enum { GROUP, ITEM_ROWS, DEPTH, PACKET, ABREAST, SHARERS, SLICES };

enum {
  // That run at once. Half as many hide the wait for memory, and more leave a tail.
  ITEMS_A_UNIT = 1024,
  LINE_BYTES = 128,  // what neighbouring work-items should load together
  SECTOR_BYTES = 32, // and the least that wastes nothing
  CACHE_BYTES_A_UNIT = 3 << 17,
  // A unit reads this much in the time of another launch, so with less, slices do not pay.
  LAUNCH_BYTES = 5 << 18,
  MOST_IN_PLACE = 3 << 14, // likewise, in elements of a square round the triangle
  WIDEST_NARROW_BAND = 8,
  MOST_UNCARRIED_TERMS = 2048 // carrying takes registers, so shorter sums have a kernel without
};

static bool is_structured(const view *a) { return has_band(a) || a->packing; }

static bool holds_packets(const planner *p, const gemv_problem *g, int packet) {
  if (is_structured(&g->a)) return false;
  const bool by_rows = lies_by_rows(&g->a);
  const view stored = by_rows ? ab_transposed(g->a) : g->a;
  return ab_columns_aligned(p, &stored, packet) && stored.rows % packet == 0 &&
         (!by_rows || ab_columns_aligned(p, &g->x, packet));
}

static bool suits(const planner *p, const problem *whole) {
  const view *a = &whole->gemv.a;
  // The loads of a band are scattered.
  const int64_t row_cost = row_width(a) * (row_width(a) < a->cols ? 3 : 1);
  return !p->setting.device->is_cpu &&
         (!whole->gemv.in_place || a->rows <= MOST_IN_PLACE / row_cost);
}

// With the extras, eight loads along rows take over 64 registers, and a quarter fewer items fit.
static int64_t items_a_unit(const gemv_problem *g, const int v[]) {
  const bool is_crowded = v[DEPTH] >= 8 && lies_by_rows(&g->a) && gemv_needs_extras(g);
  return is_crowded ? ITEMS_A_UNIT * 3 / 4 : ITEMS_A_UNIT;
}

// Shares rows out until the device is full: within groups if that will do, else in slices.
static void form_teams(const planner *p, const gemv_problem *g, int v[]) {
  const view *a = &g->a;
  const int64_t size = type_size(a->type), units = p->setting.device->compute_units;
  const int64_t width = row_width(a), items_down = ceil_div(a->rows, v[ITEM_ROWS]);
  const int64_t bytes = saturated_multiply(a->rows * g->batch, width * size);
  const int64_t line = min64(LINE_BYTES / (size * v[PACKET]), 32);
  const int64_t steps = next_power_of_two(ceil_div(width, v[DEPTH]));
  const int64_t items_at_once = units * items_a_unit(g, v);
  const int64_t filling = next_power_of_two(items_at_once / (2 * items_down * g->batch) + 1);
  const int64_t wanted = min64(steps, filling);
  const bool is_banded = width < a->cols;

  int64_t abreast = 1, sharers = wanted;
  if (g->in_place) {
    abreast = is_banded ? 1 : min64(next_power_of_two(items_down), v[GROUP]);
    sharers = clamp64(v[GROUP] / next_power_of_two(items_down), 1, wanted);
  } else if (lies_by_rows(a) && !is_mirrored(a)) {
    // A work-item's start and end cost as much as several steps. With many more than that, the
    // last groups to finish leave the device idle for long.
    const int64_t sector = ceil_div(SECTOR_BYTES, size * v[PACKET]);
    const int64_t least =
        is_banded ? clamp64(steps / 4, 1, line) : clamp64(steps / 2, sector, line);
    sharers = max64(max64(wanted, steps / 8), min64(least, steps));
  } else if (width > WIDEST_NARROW_BAND || !is_banded) {
    // Where rows start at different columns, each work-item idles for the others' part.
    int64_t most = 32;
    if (is_banded)
      most = clamp64(next_power_of_two(width / (4L * v[ITEM_ROWS])), 4, is_mirrored(a) ? 8 : 32);
    const bool cached = bytes < units * CACHE_BYTES_A_UNIT;
    const int64_t least = min64(line, cached ? 8 : 2 * LINE_BYTES / (size * v[ITEM_ROWS]));
    abreast = clamp64(v[GROUP] / wanted, least, most);
    abreast = min64(abreast, min64(next_power_of_two(items_down), v[GROUP]));
  }
  sharers = min64(sharers, v[GROUP] / abreast);
  const int64_t busy_units = clamp64(items_down * g->batch * sharers / v[GROUP], 1, units);
  const bool slices_pay = bytes > busy_units * LAUNCH_BYTES;
  v[ABREAST] = (int)abreast;
  v[SHARERS] = (int)sharers;
  v[SLICES] = slices_pay && !g->in_place ? (int)clamp64(wanted / sharers, 1, 4096) : 1;
}

// Each holds registers, and more than 64 of those leave a compute unit half empty.
static int loads_in_flight(const view *a, const int v[]) {
  const bool has_wide_elements = longest_packet(a->type) == 1;
  if (is_structured(a) && (v[ITEM_ROWS] == 4 || has_wide_elements)) return 2;
  if (has_wide_elements && !lies_by_rows(a)) return 2;
  return v[PACKET] > 1 && is_16_bit(a->type) ? 8 : 4;
}

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  static const int groups[] = {1024, 512, 256, 128, 32};
  const gemv_problem *g = &whole->gemv;
  const view *a = &g->a;
  const int longest = longest_packet(a->type);
  const bool thin_band = row_width(a) < min64(a->cols, 128) && !g->in_place;
  values[ITEM_ROWS] = longest < 4 || thin_band ? 2 : 4;
  if (a->rows < 4 && !g->in_place) values[ITEM_ROWS] = 1;
  values[PACKET] = values[ITEM_ROWS] > 1 && holds_packets(p, g, longest) ? longest : 1;
  values[DEPTH] = loads_in_flight(a, values);

  // Large groups let rows that lie side by side be shared without slices.
  const bool long_unaligned_rows = a->type == ANYBLAS_F32 && values[PACKET] == 1 &&
                                   !is_structured(a) && !lies_by_rows(a) && a->cols >= 2048;
  if (g->in_place)
    rank += a->rows <= 512L * values[ITEM_ROWS];
  else if (values[ITEM_ROWS] == 1)
    rank += 2;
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
  int packet =
      (int)min64(min64(v[PACKET], longest_packet(g->a.type)), v[by_rows ? DEPTH : ITEM_ROWS]);
  if (!holds_packets(p, g, packet)) packet = 1;

  const blocking b = {abreast * v[ITEM_ROWS], slices};
  const int64_t groups = ceil_div(ab_gemv_job_count(g, b), v[GROUP] / (abreast * sharers));
  if (g->in_place && groups > 1) return "in place, one work-group must hold every row";
  step_draft *s = ab_begin_step(p, &files, groups, v[GROUP]);
  ab_define_parameters(s);
  ab_define(s, "packet_down", by_rows ? 1 : packet);
  ab_define(s, "packet_across", by_rows ? packet : 1);
  ab_define(s, "structured", is_structured(&g->a));
  const bool is_general =
      ab_is_wide_gemv(s, g, b) || row_width(&g->a) > MOST_UNCARRIED_TERMS * sharers * slices;
  ab_define(s, "long_sums", is_general);
  if (is_general) ab_take_general_form(s);
  gemv_params params = ab_gemv_params(s, g, b);
  params.log2_abreast = log2_of(abreast);
  params.log2_sharers = log2_of(sharers);
  return ab_end_step(p, s, &params, sizeof params);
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
