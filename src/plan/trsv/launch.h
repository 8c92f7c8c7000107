// What all kernels for x = A^-1 x share on the host.
#pragma once

#include "plan/gemv/launch.h"

#include "trsv/params.h"

#define TRSV_FILES "trsv/params.h", "gemv/band.cl", "trsv/operands.cl"

extern const solver ab_trsv_relay, ab_trsv_by_gemv, ab_trsv_group, ab_trsv_cpu, ab_trsv_direct;

// The same solve with a lower triangle: an upper one is read from its end.
trsv_problem ab_as_lower(const trsv_problem *t);

// Adds the defines and binds the operands that kernels/trsv/operands.cl takes.
trsv_params ab_trsv_params(step_draft *s, const trsv_problem *t, int64_t rows_a_group);

// Solves with one work-group at a time, in launches that each read about `elements` of A.
const char *ab_plan_one_group(planner *p, const trsv_problem *t, const kernel_files *files,
                              int group_size, int64_t elements);

// Whether a solver that keeps `held` unknowns in float would read others back from a 16-bit x.
static inline bool rounds_unknowns(const trsv_problem *t, int64_t held) {
  return is_16_bit(t->x.type) && t->x.rows > held;
}

// Has `plan` solve for a float copy of x, so that each unknown is rounded once, at the end.
const char *ab_solve_in_float(planner *p, const trsv_problem *t, solver_plan *plan,
                              const int values[]);
