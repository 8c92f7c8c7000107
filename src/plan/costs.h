// What work costs on one compute unit of a GPU, for the model in plan/gemm/estimate.c.
#pragma once

// These can be measured, so a tuning file may replace them. docs/tuning.md has their meanings.
typedef enum cost {
  FLOAT_RATE, // multiply-adds a cycle
  DOUBLE_RATE,
  UNIT_RATE,   // the same, of 16-bit inputs on the matrix unit
  MEMORY_RATE, // bytes a cycle, while all compute units share the memory
  TILE_WAIT,   // cycles
  LAUNCH_WAIT,
  COST_COUNT
} cost;

// What a tuning file calls them.
extern const char *const ab_cost_names[COST_COUNT];

// A tuning file's figure, which is of the whole device and by the second, in the units above.
float ab_cost_in_cycles(cost which, float figure, int compute_units, int clock_mhz);

typedef struct cost_profile {
  float costs[COST_COUNT];
  // What a compute unit holds at once. Without local_kib, it is what one group can have.
  int registers, items, groups, local_kib;
  int items_to_keep_busy;
} cost_profile;

typedef enum gpu_family {
  HOPPER, // and any GPU that the device table does not know
  AMPERE,
  GEFORCE_AMPERE,
  TURING,
  VOLTA,
  GCN,
  CDNA_2,
  CDNA_3,
  RDNA_2,
  RDNA_3,
  RDNA_4,
  XE_LP,
  XE_HPG,
  XE_HPC,
  XE_2,
  APPLE,
  FAMILY_COUNT
} gpu_family;

extern const cost_profile ab_cost_profiles[FAMILY_COUNT];
