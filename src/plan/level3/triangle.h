// What trmm and trsm share: halving a triangle, and launching a kernel on one.
#pragma once

#include "plan/planner.h"

#include "trsm/params.h"

#define TRIANGLE_FILES "trsm/params.h", "trsm/operands.cl"

// In block form, with the halves ordered so that the second depends on the first:
//   [first.a     0    ] [first.b ]
//   [coupling second.a] [second.b]
typedef struct halves {
  triangular_problem first, second;
  view coupling;
} halves;

// The cut falls on a multiple of `grain`, which must be less than the triangle's order.
halves ab_halve(const triangular_problem *t, int64_t grain);

// Has `plan` work on float copies of panels of a 16-bit B, so that each result is rounded once, at
// the end.
const char *ab_plan_in_float(planner *p, const problem *whole, solver_plan *plan,
                             const int values[]);

// The same for a solve where there is no scratch, if local memory holds the width of its band.
const char *ab_solve_in_local_memory(planner *p, const triangular_problem *t);

// Follows a GEMM that has made B the product of A and `source`: see kernels/trsm/repair.cl.
const char *ab_repair_product(planner *p, const triangular_problem *t, const view *source);

// These plan trmm or trsm in one launch: with a work-item for each column of B,
bool ab_suggest_by_columns(const planner *p, const problem *whole, int rank, int values[]);
const char *ab_plan_by_columns(planner *p, const problem *whole, const int values[]);

// with one for each row, and so no more rows than `order`,
enum { ORDER, WIDTH, STRIP };
#define ROWS_PARAMETERS                                                                            \
  {                                                                                                \
    {"order", 16, 1024, POWER_OF_TWO}, {"width", 4, 32, POWER_OF_TWO}, {                           \
      "strip", 2, 16, POWER_OF_TWO                                                                 \
    }                                                                                              \
  }
bool ab_suggest_by_rows(const planner *p, const problem *whole, int rank, int values[]);
const char *ab_plan_by_rows(planner *p, const problem *whole, const int values[]);

// or with one for each core of a CPU, likewise.
enum { LANES = ORDER + 1, VECTORS };
#define PANELS_PARAMETERS                                                                          \
  {                                                                                                \
    {"order", 4, 128, POWER_OF_TWO}, {"lanes", 4, 16, POWER_OF_TWO}, { "vectors", 1, 4, 0 }        \
  }
bool ab_suggest_by_panels(const planner *p, const problem *whole, int rank, int values[]);
const char *ab_plan_by_panels(planner *p, const problem *whole, const int values[]);
