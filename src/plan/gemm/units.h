// The matrix units that gemm_staged drives, each described by its traits.
#pragma once

#include "plan/gemm/estimate.h"

// What a unit does with inputs of one format.
typedef struct unit_format {
  anyblas_type type;
  float speed;              // in words, as a part of the device's UNIT_RATE
  const tile_option *tiles; // whose rates are parts of that speed
} unit_format;

typedef struct unit_traits {
  int lanes;            // of a warp
  int m, n, line_bytes; // of an atom: see kernels/atoms/atom.cl
  int a_bytes, b_bytes; // of a lane's fragments
  bool loads_ahead;     // few warps fit a compute unit, so each must fill its own waits
  struct {
    const char *name;
    int value;
  } model; // a define that tells its files which unit they are for
  const kernel_files *files, *emulated_files;
  unit_format formats[6]; // up to the first with no type
} unit_traits;

// Of any unit but NO_UNIT.
const unit_traits *ab_unit_traits(matrix_unit unit);

// Null if the unit does not take that type.
const unit_format *ab_unit_format(matrix_unit unit, anyblas_type type);
