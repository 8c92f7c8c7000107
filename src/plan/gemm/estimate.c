// A compute unit works through its share of the groups, as many at once as fit. The time is near
// the largest of three: its arithmetic, its waits for tiles, and the traffic to cache or memory.
// The device's own figures are in plan/costs.c. The constants here were fitted to a sweep on an
// H200.
#include "plan/gemm/estimate.h"

#include <float.h>

// Rates are in bytes a cycle. Waits are in cycles, or else multiples of LAUNCH_WAIT.
static const float WRITE_RATE = 42, LONE_WRITE_RATE = 33, JOIN_RATE = 10;
static const float CACHE_GAIN = 3.15F, OF_MEMORY_RATE_IN_COPIES = 0.7F, SLOW_OUTPUT = 2;
static const float KERNEL_WAIT = 0.52F, JOIN_WAIT = 0.63F, ENQUEUE_WAIT = 1.4F;
static const float ARRIVAL_WAIT = 2250, JOINING_ROUND = 580;
static const float LEAD_OF_SLICES = 1.06F; // their estimates err more, and they take scratch
static const float CACHED_BYTES_A_UNIT = 190e3F;
static const float MEMORY_WAIT = 1.8F; // as a multiple of TILE_WAIT
static const float STRAGGLERS_SHORTAGE = 1.9F;
static const float OVERLAP_LOSS = 0.63F, STALL_LOSS = 0.13F, HOST_OVERLAP_LOSS = 0.25F;

// One option applied to one problem.
typedef struct candidate {
  const tile_option *tile;
  float tiles, resident; // groups in all before slicing, and at once on a unit
  float items;
  int most_joined; // slices
  int joined_sums;
} candidate;

typedef struct workload {
  float units, depth, a_load, b_load, sum_size, write_size;
  float input_bytes, output_bytes, sum_bytes, output_passes;
  float speed, memory_rate, join_rate, tile_wait, launch_wait, items_to_keep_busy;
  mainloop_waits waits;
} workload;

float ab_cost(const planner *p, cost which) {
  const device_facts *device = p->setting.device;
  const int64_t measured = p->setting.records ? p->setting.records->costs[which].value : 0;
  return measured
             ? ab_cost_in_cycles(which, (float)measured, device->compute_units, device->clock_mhz)
             : ab_cost_profiles[device->family].costs[which];
}

static float larger(float a, float b) { return a > b ? a : b; }
static float smaller(float a, float b) { return a < b ? a : b; }
static float whole_part(float x) { return x < 1e9F ? (float)(int)x : x; }
static float rounded_up(float x) { return whole_part(x) < x ? whole_part(x) + 1 : x; }

static float joining_cycles(const workload *w, const candidate *c, float slices) {
  if (slices == 1) return 0;
  if (slices > (float)c->most_joined)
    return JOIN_WAIT * w->launch_wait + slices * w->sum_bytes / (w->units * w->join_rate);
  const float at_once = JOINED_BYTES_AT_ONCE / (w->sum_size * (float)c->joined_sums);
  return ARRIVAL_WAIT + rounded_up(slices / at_once) * JOINING_ROUND;
}

static ranked_tile estimate(const workload *w, const candidate *c, float slices) {
  const tile_option *t = c->tile;
  const float depth =
      slices > 1 ? rounded_up(w->depth / slices / DEPTH_GRAIN) * DEPTH_GRAIN : w->depth;
  if (slices > 1) slices = rounded_up(w->depth / depth);
  const float groups = rounded_up(c->tiles * slices / w->units);
  const float waves = rounded_up(groups / c->resident),
              iterations = rounded_up(depth / (float)t->tile_k);

  const float write =
      (slices > 1 ? w->sum_size : w->write_size) / (c->resident > 1 ? WRITE_RATE : LONE_WRITE_RATE);
  const float shortage = w->items_to_keep_busy / (smaller(groups, c->resident) * c->items);
  const float idling = larger(1, shortage) + STALL_LOSS * smaller(1, shortage);
  const float each = (float)(t->tile_m * t->tile_n) *
                     (iterations * (float)t->tile_k / (t->rate * w->speed) + write);
  // The groups of a last, partial wave have no others to hide their waits behind.
  const float stragglers = waves > 1 ? groups - whole_part(groups / c->resident) * c->resident : 0;
  const float straggling =
      larger(0, STRAGGLERS_SHORTAGE * w->items_to_keep_busy / c->items - stragglers * idling);
  const float busy =
      groups * (each * idling + w->waits.start) + (stragglers > 0 ? each * straggling : 0);
  const float waiting =
      waves * (w->waits.first_tile +
               iterations * w->waits.later_tile * w->tile_wait / larger(1, (float)(t->stages - 1)));
  const float moved =
      w->input_bytes + (slices > 1 ? slices * w->sum_bytes : w->output_passes * w->output_bytes);
  const float cached =
      groups * ((float)t->tile_m * w->a_load + (float)t->tile_n * w->b_load) * depth;
  const float traffic = larger(moved / w->units, cached / CACHE_GAIN) / w->memory_rate;

  const float longest = larger(busy, larger(waiting, traffic));
  const float overlapped = longest + OVERLAP_LOSS * (busy + waiting + traffic - longest);
  // Inputs that the cache cannot hold come from further off, which shows in a few long sums.
  const float waiting_for_memory =
      w->input_bytes > CACHED_BYTES_A_UNIT * w->units
          ? iterations * MEMORY_WAIT * w->tile_wait / larger(1, (float)(t->stages - 1))
          : 0;
  const float cycles = KERNEL_WAIT * w->launch_wait + larger(overlapped, waiting_for_memory) +
                       joining_cycles(w, c, slices);
  return (ranked_tile){t, (int)slices, slices > larger(1, (float)c->most_joined) ? 2 : 1, cycles};
}

static float call_cycles(float launch_wait, ranked_tile r) {
  const float on_host = ENQUEUE_WAIT * launch_wait * (float)r.launches;
  return r.tile ? larger(r.cycles, on_host) + HOST_OVERLAP_LOSS * smaller(r.cycles, on_host)
                : FLT_MAX;
}

float ab_call_cycles(const planner *p, ranked_tile r) {
  return call_cycles(ab_cost(p, LAUNCH_WAIT), r);
}

float ab_cache_load(const view *input) {
  const int64_t stride = max64(input->row_stride, input->col_stride);
  const int64_t starts = (input->offset | stride | input->batch_stride) * type_size(input->type);
  return starts % 32 == 16 || (starts % 32 && is_double(input->type))
             ? 2
             : 1; // any others will be copied
}

void ab_add_copy(const planner *p, ranked_tile *to, float bytes) {
  const float rate =
      OF_MEMORY_RATE_IN_COPIES * ab_cost(p, MEMORY_RATE) * (float)p->setting.device->compute_units;
  to->launches++;
  to->cycles += JOIN_WAIT * ab_cost(p, LAUNCH_WAIT) + 2 * bytes / rate;
}

// Tries slicing k so that each unit gets half a group, or 1, 2, 4 or 8.
static ranked_tile choose_slices(const workload *w, const candidate *c) {
  ranked_tile best = estimate(w, c, 1);
  const float most = smaller(w->depth / DEPTH_GRAIN, MOST_SLICES);
  for (int halves = 1; halves <= 16 && best.cycles > w->launch_wait; halves *= 2) {
    const float slices = whole_part(smaller((float)halves / 2 * w->units / c->tiles, most));
    if (slices <= 1) continue;
    const ranked_tile sliced = estimate(w, c, slices);
    if (call_cycles(w->launch_wait, sliced) * (best.slices > 1 ? 1 : LEAD_OF_SLICES) <
        call_cycles(w->launch_wait, best))
      best = sliced;
  }
  return best;
}

static workload workload_of(const planner *p, const gemm_problem *g, const tile_menu *menu) {
  const anyblas_type load_type = menu->load_type;
  const float m = (float)g->c.rows, n = (float)g->c.cols, k = (float)loaded_depth(g, load_type);
  const float batch = (float)g->batch, sum_size = (float)type_size(arithmetic_type(g->a.type));
  const float outputs = m * n * batch / (has_band(&g->c) ? 2.0F : 1.0F);
  return (workload){
      .units = (float)p->setting.device->compute_units,
      .depth = k,
      .a_load = (float)type_size(load_type) * (menu->cache_loads[0] > 0 ? menu->cache_loads[0] : 1),
      .b_load = (float)type_size(load_type) * (menu->cache_loads[1] > 0 ? menu->cache_loads[1] : 1),
      .write_size =
          sum_size * (is_zero(g->beta) ? 1.0F : 2.0F) * (menu->has_slow_output ? SLOW_OUTPUT : 1),
      .sum_size = sum_size,
      .input_bytes = (m + n) * k * batch * (float)type_size(load_type),
      .output_bytes = outputs * (float)type_size(g->c.type),
      .sum_bytes = outputs * sum_size,
      .output_passes = is_zero(g->beta) ? 1 : 2,
      .speed = menu->speed,
      .memory_rate = ab_cost(p, MEMORY_RATE),
      .join_rate = JOIN_RATE * ab_speed_of(p, MEMORY_RATE),
      .tile_wait = ab_cost(p, TILE_WAIT),
      .launch_wait = ab_cost(p, LAUNCH_WAIT),
      .items_to_keep_busy = (float)ab_cost_profiles[p->setting.device->family].items_to_keep_busy,
      .waits = menu->waits};
}

// One tile more can cost a whole round of them, even an idle one, which pushes others into that
// round. So a square's triangle has all the places of its folded grid counted.
static float tiles_of_triangle(const view *c, const tile_option *t, float down, float across) {
  if (c->rows != c->cols || c->shift) return (down * across + larger(down, across)) / 2;
  const tiling grid = {t->tile_m, t->tile_n, .slices = 1};
  const int64_t last = (int64_t)across - 1;
  const int64_t outermost = ab_tiles_in_column(c, grid, 0) + ab_tiles_in_column(c, grid, last);
  return last ? (float)outermost * rounded_up(across / 2) : down;
}

static float working_tiles(const gemm_problem *g, const tile_option *t) {
  const float down = rounded_up((float)g->c.rows / (float)t->tile_m);
  const float across = rounded_up((float)g->c.cols / (float)t->tile_n);
  const float of_groups = smaller((float)g->groups.count, (float)g->c.cols) / 2;
  return (has_band(&g->c) ? tiles_of_triangle(&g->c, t, down, across)
                          : down * (across + of_groups)) *
         (float)g->batch;
}

static bool has_smaller(const tile_menu *menu, const tile_option *t) {
  while ((++t)->tile_m)
    if (!menu->is_rare_class || t->use == EVERY_CLASS) return true;
  return false;
}

static bool is_same_tile(const tile_option *a, const tile_option *b) {
  return a->tile_m == b->tile_m && a->tile_n == b->tile_n && a->tile_k == b->tile_k &&
         a->stages == b->stages;
}

ranked_tile ab_rank_tiles(const planner *p, const gemm_problem *g, const tile_menu *menu,
                          int rank) {
  const device_facts *device = p->setting.device;
  const workload w = workload_of(p, g, menu);
  const cost_profile *unit = &ab_cost_profiles[device->family];
  const int64_t local_bytes =
      unit->local_kib ? 1024L * unit->local_kib : device->static_local_bytes;
  const int most_registers = menu->most_registers ? menu->most_registers : device->registers;
  ranked_tile ranked[MOST_TILE_OPTIONS];
  int count = 0;
  for (const tile_option *t = menu->options; t->tile_m; t++) {
    // A tile whose quarter would cover C is not worth weighing, unless there is no smaller one.
    const bool is_last = !t[1].tile_m;
    if (t->tile_m >= 2 * g->c.rows && t->tile_n >= 2 * g->c.cols && has_smaller(menu, t)) continue;
    if (menu->is_rare_class && t->use == USUAL_CLASS && (count || !is_last)) continue;
    // The same tile for more work-items only stands in where registers are short.
    if (count && device->ptx_level && t->registers && is_same_tile(t, t - 1)) continue;
    const footprint f = menu->measure(t, menu);
    if (f.local_bytes > menu->local_limit || f.items > device->max_group_size ||
        (f.registers > most_registers && !is_last))
      continue;
    const float by_registers =
        (float)unit->registers /
        (float)(f.items * (device->ptx_level && t->registers ? t->registers : f.registers));
    const float by_memory = (float)local_bytes / (float)f.local_bytes;
    const float by_count = smaller((float)unit->items / (float)f.items, (float)unit->groups);
    candidate c = {.tile = t, .tiles = working_tiles(g, t), .items = (float)f.items};
    c.resident = larger(1, whole_part(smaller(smaller(by_registers, by_memory), by_count)));
    c.joined_sums = f.joined_sums;
    if (f.joined_sums && c.tiles <= COUNTERS)
      c.most_joined = ab_joinable_slices(p, g->a.type, f.joined_sums);
    ranked_tile r = choose_slices(&w, &c);
    // A survey must meet every tile that any product could get.
    if (p->setting.survey) {
      const uint64_t drawn =
          ab_survey_draw(p, (uintptr_t)t->rate + (uint64_t)t->tile_m * 1024 + (uint64_t)t->tile_n);
      r = estimate(&w, &c,
                   drawn % 4 || w.depth < 2 * DEPTH_GRAIN || c.tiles > 4 * w.units
                       ? 1
                       : (float)(2 + drawn / 4 % 2 * 190));
      r.cycles = (float)(1 + (drawn >> 40)) * 1e4F;
    }

    int at = count++;
    for (; at > 0 && ab_call_cycles(p, ranked[at - 1]) > ab_call_cycles(p, r); at--)
      ranked[at] = ranked[at - 1];
    ranked[at] = r;
  }
  return rank < count ? ranked[rank] : (ranked_tile){0};
}

ranked_tile ab_best_streaming_tile(const planner *p, const gemm_problem *g) {
  const problem whole = {PROBLEM_GEMM, .gemm = *g};
  if (ab_gemm_staged.suits(p, &whole)) return ab_rank_staged(p, g, 0);
  if (!ab_gemm_mma.suits(p, &whole)) return ab_rank_tiled(p, g, 0);
  const ranked_tile mma = ab_rank_mma(p, g, 0);
  if (!ab_gemm_hopper.suits(p, &whole)) return mma;
  const ranked_tile hopper = ab_rank_hopper(p, g, 0);
  return ab_call_cycles(p, hopper) < ab_call_cycles(p, mma) ? hopper : mma;
}
