// Ranks a GPU mainloop's tiles for one problem, by a model of the time that each would take.
#pragma once

#include "plan/gemm/split_k.h"

enum { MOST_TILE_OPTIONS = 16 };

typedef struct tile_option {
  int tile_m, tile_n, tile_k;
  int part_m, part_n; // of a work-item, or of a warp
  int stages;
  float rate; // multiply-adds a cycle on one compute unit, when nothing else holds it up
} tile_option;

// What one work-group takes of a compute unit.
typedef struct footprint {
  int items, registers; // 32-bit ones, of each item
  int64_t local_bytes;
} footprint;

// No GPU gives a work-group more, and a CPU's driver would overflow its threads' stacks.
static inline bool fits_in_registers(footprint f, int most_an_item) {
  return f.registers <= most_an_item && (int64_t)f.items * f.registers <= 1 << 17;
}

typedef struct tile_menu {
  const tile_option *options; // largest first, up to one that is all zero
  footprint (*measure)(const tile_option *, const struct tile_menu *);
  int64_t local_limit;
  anyblas_type load_type;         // in which tile_k is counted
  float speed;                    // what the options' rates are to be multiplied by
  const struct unit_traits *unit; // for gemm_staged
  int most_registers;             // of a work-item; if 0, the device's
} tile_menu;

// From a tuning file, or else from the profile of the device's family.
float ab_cost(const planner *p, cost which);

// One of the device's rates, over an H200's.
static inline float ab_speed_of(const planner *p, cost rate) {
  return ab_cost(p, rate) / ab_cost_profiles[HOPPER].costs[rate];
}

// The rank-th fastest of the options that fit the device, and the slices of k for it; or null.
const tile_option *ab_rank_tiles(const planner *p, const gemm_problem *g, const tile_menu *menu,
                                 int rank, int *slices);
