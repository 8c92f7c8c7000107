// Element-by-element updates.
#pragma once

#include "blas/view.h"

struct problem;

// In terms of the operands y, x, u, v and w, in that order. See kernels/map/operations.cl.
typedef enum map_operation {
  MAP_AXPBY,  // y = alpha x + beta y, where x may have any structure, and another type
  MAP_HAD,    // y = alpha x u + beta y
  MAP_RANK_1, // y += alpha x u, where x is the same in every column, and u in every row
  MAP_RANK_2, // y += alpha x u + beta v w, likewise
  MAP_ROT,    // (y, x) = (alpha y + beta x, alpha x - conj(beta) y)
  MAP_ROTM,   // (y, x) are rotated by the modified rotation whose five parameters are u
  // These three move the bits of any type.
  MAP_SWAP, // (y, x) = (x, y)
  MAP_COPY, // y = x
  MAP_FILL  // y = element
} map_operation;

// Netlib's scal makes no exception for a factor that is zero or,
// unless it is declared real, for one that is real.
typedef enum scaling_rule { AS_BETA, AS_SCAL_REAL, AS_SCAL } scaling_rule;

enum { MAP_OPERANDS = 5, LARGEST_FILL_ELEMENT = 8 };

// The operation applies wherever y is stored; in order of rows, if an output's row stride is zero.
// y's rows are its closer elements.
typedef struct map_problem {
  map_operation operation;
  scaling_rule scaling;
  scalar alpha, beta;
  unsigned char element[LARGEST_FILL_ELEMENT];
  view operands[MAP_OPERANDS];
  int64_t batch;

} map_problem;

// Of the operands that go element by element with y, and y itself.
int ab_map_operand_count(map_operation operation);

static inline bool ab_map_writes_x(const map_problem *m) {
  return m->operation == MAP_ROT || m->operation == MAP_ROTM || m->operation == MAP_SWAP;
}

// Whether the elements must be updated one after another.
bool ab_map_is_sequential(const map_problem *m);

struct problem ab_axpby_problem(scalar alpha, view x, scalar beta, view y, int64_t batch);

// y = beta y, where a zero beta clears y unread.
struct problem ab_scale_problem(scalar beta, view y, int64_t batch);

struct problem ab_scal_problem(scalar alpha, view x, scaling_rule scaling);
struct problem ab_had_problem(scalar alpha, view x, view y, scalar beta, view z);
struct problem ab_rot_problem(view x, view y, scalar c, scalar s);
struct problem ab_rotm_problem(view x, view y, view param);
struct problem ab_swap_problem(view x, view y);

// A whole call: it may need the call's table.
struct problem ab_fill_problem(const void *element, view y);

// A += alpha x y^T; or if `hermitian`, alpha x y^H.
struct problem ab_rank_1_problem(scalar alpha, view x, view y, view a, bool hermitian);

// As above, plus the transpose, or the adjoint, of that product.
struct problem ab_rank_2_problem(scalar alpha, view x, view y, view a, bool hermitian);

// Making a rotation. The operands are those of anyblas_rotg(), or of anyblas_rotmg().
typedef struct givens_problem {
  bool modified;
  view operands[5];
} givens_problem;
