// The walks that share a patch among many work-items: kernels/map/patches.cl and tiles.cl.
#include "plan/map/launch.h"

// One access of 16 bytes, or of four elements if they are smaller than floats.
static int lanes_of(const map_problem *m) { return is_double(ab_map_arithmetic(m)) ? 2 : 4; }

static int vector_rows(const map_problem *m) {
  return lanes_of(m) / (is_complex(ab_map_arithmetic(m)) ? 2 : 1);
}

// ---- Patches

enum { GROUP, DEPTH, VECTORS };

// A vector that an edge cuts is slow, so there must be few of them.
static bool favours_vectors(const planner *p, const map_problem *m) {
  const view *y = &m->operands[0];
  const int rows = vector_rows(m);
  return rows > 1 && ab_map_is_contiguous(p, m, rows) &&
         (y->rows >= 2048 || y->cols == 1 || (y->rows % rows == 0 && !has_band(y)));
}

static bool suggest_patches(const planner *p, const problem *whole, int rank, int values[]) {
  const map_problem m = ab_simplest_map(p, &whole->map);
  const int operands = ab_map_operand_count(m.operation);
  values[GROUP] = rank > 0 ? 32 : ab_map_writes_x(&m) || ab_is_rank_update(&m) ? 128 : 256;
  values[VECTORS] = favours_vectors(p, &m);
  // A work-item keeps about 32 bytes of each operand in flight.
  const int64_t place_rows = values[VECTORS] ? vector_rows(&m) : 1;
  const int64_t most_rows = operands > 3 ? 4 : operands > 2 ? 8 : 16;
  values[DEPTH] = (int)(min64(32 / type_size(m.operands[0].type), most_rows) / place_rows);
  // A rank update shares its vector among all the places of a work-item.
  if (ab_is_rank_update(&m)) values[DEPTH] = (int)max64(values[DEPTH], 4);
  return rank < 2;
}

static const char *plan_patches(planner *p, const problem *whole, const int v[]) {
  static const kernel_files files = {"map", {MAP_FILES, "map/patches.cl", "map/entry.cl"}};
  const map_problem m = ab_simplest_map(p, &whole->map);
  if (ab_map_is_sequential(&m)) return "an increment of zero needs the elements taken in order";
  const bool vectors = v[VECTORS] && ab_map_is_contiguous(p, &m, vector_rows(&m));
  const int64_t place_rows = vectors ? vector_rows(&m) : 1, cols = m.operands[0].cols;
  const int64_t places = ceil_div(m.operands[0].rows, place_rows);

  int log2_down = 0;
  while (1 << log2_down < min64(places, v[GROUP])) log2_down++;
  const bool across = cols >= 4L * v[DEPTH] || (cols > 1 && places <= v[GROUP]);
  const int64_t height = (place_rows << log2_down) * (across ? 1 : v[DEPTH]);
  const int64_t width = (int64_t)(v[GROUP] >> log2_down) * (across ? v[DEPTH] : 1);
  map_params params;
  step_draft *s = ab_begin_map(p, &files, &m, height, width, v[GROUP], &params);
  params.log2_items_down = log2_down;
  params.steps_across = across;
  ab_define(s, "lanes", lanes_of(&m));
  ab_define(s, "vectors", vectors);
  ab_define(s, "aligned_lanes", 1);
  return ab_end_step(p, s, &params, sizeof params);
}

const solver ab_map_patches = {.name = "map_patches",
                               .parameters = {{"group", 1, 1024, POWER_OF_TWO},
                                              {"depth", 1, 16, POWER_OF_TWO},
                                              {"use_vectors", 0, 1, RUN_TIME}},
                               .suits = is_on_gpu,
                               .suggest = suggest_patches,
                               .plan = plan_patches};

// ---- Tiles

enum { TILE = GROUP + 1 };

static bool suits_tiles(const planner *p, const problem *whole) {
  if (!is_on_gpu(p, whole) || p->setting.device->slow_local_memory) return false;
  const view *y = &whole->map.operands[0];
  if (min64(y->rows, y->cols) < 16) return false;
  const map_problem m = ab_simplest_map(p, &whole->map);
  return ab_map_input_is_awkward(&m);
}

static bool suggest_tiles(const planner *p, const problem *whole, int rank, int values[]) {
  const view *y = &whole->map.operands[0];
  const int64_t large_tiles = y->rows / 64 * (y->cols / 64) * whole->map.batch;
  const bool large =
      rank == 0 && type_size(y->type) <= 4 && large_tiles >= 2L * p->setting.device->compute_units;
  values[GROUP] = rank < 2 ? 256 : 32;
  values[TILE] = large ? 64 : rank < 2 ? 32 : 16;
  return rank < 3;
}

static const char *plan_tiles(planner *p, const problem *whole, const int v[]) {
  static const kernel_files files = {"map", {MAP_FILES, "map/tiles.cl", "map/entry.cl"}};
  const map_problem m = ab_simplest_map(p, &whole->map);
  const int share = v[TILE] * v[TILE] / v[GROUP];
  if ((m.operation != MAP_AXPBY && m.operation != MAP_COPY) || ab_map_is_sequential(&m))
    return "it only copies and adds matrices";
  if (v[GROUP] < v[TILE] || share < 1 || share > 16)
    return "a group must cover a line of the tile, and a work-item 1 to 16 elements";
  if ((v[TILE] + 1L) * v[TILE] * type_size(ab_map_arithmetic(&m)) > p->setting.device->local_bytes)
    return "its tile exceeds local memory";
  map_params params;
  step_draft *s = ab_begin_map(p, &files, &m, v[TILE], v[TILE], v[GROUP], &params);
  ab_define(s, "lanes", 2);
  ab_define(s, "depth", min64(share, 4));
  return ab_end_step(p, s, &params, sizeof params);
}

const solver ab_map_tiles = {
    .name = "map_tiles",
    .parameters = {{"group", 8, 1024, POWER_OF_TWO}, {"tile", 8, 64, POWER_OF_TWO}},
    .suits = suits_tiles,
    .suggest = suggest_tiles,
    .plan = plan_tiles};
