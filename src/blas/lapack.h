// Factorizations, and what is done with their results. Only those of getrf and potrf, and the
// solves that follow them, come in batches.
#pragma once

#include "blas/view.h"

struct problem;

// Problems that only combine others, as LAPACK's drivers do.
typedef enum driver {
  DRIVER_GETRS,
  DRIVER_GESV,
  DRIVER_GETRI,
  DRIVER_POTRS,
  DRIVER_POSV,
  DRIVER_POTRI,
  DRIVER_TRTRI,
  DRIVER_ORGQR,
  DRIVER_GELS
} driver;

// An operand that a problem lacks is left empty. A Hermitian matrix and its Cholesky factor are
// lower triangles.
typedef struct lapack_problem {
  view a, b, pivots, tau;
  view info; // or the result of a norm. Given to laswp, it stops the exchanges unless it is zero
  int64_t batch;
  driver driver;
  anyblas_norm norm;
  // Asks for the transpose of A in getrs and posv, the adjoint of A in gels and of Q in ormqr, and
  // the backward direction in laswp.
  bool is_reversed;
  // getrf starts at (first, first), and leaves the columns before alone. laswp starts at row
  // `first`, and leaves out `skipped` columns from `skip_from` on.
  int64_t first, skip_from, skipped;
  bool is_staircase; // laswp gives column j only the exchanges after the jth
} lapack_problem;

struct problem ab_getrf_problem(view a, view pivots, view info, int64_t batch);
struct problem ab_potrf_problem(view a, view info, int64_t batch);
struct problem ab_geqrf_problem(view a, view tau);
struct problem ab_laswp_problem(const lapack_problem *exchanges);
struct problem ab_lange_problem(anyblas_norm norm, view a, view result);
struct problem ab_driver_problem(const lapack_problem *operands);

// C = Q C or Q^H C, where Q's reflectors lie below the diagonal of A.
struct problem ab_ormqr_problem(view a, view tau, bool is_adjoint, view c);

// One triangle, or trapezoid, of a general matrix.
view ab_lower_part(view a, diagonal_rule diagonal);
view ab_upper_part(view a, diagonal_rule diagonal);

static inline view ab_adjoint(view a) { return ab_conjugated(ab_transposed(a)); }

static inline view ab_columns(view a, int64_t first, int64_t count) {
  return ab_slice(a, 0, first, a.rows, count);
}

static inline view ab_rows(view a, int64_t first, int64_t count) {
  return ab_slice(a, first, 0, count, a.cols);
}

// All that lies from (row, col) on.
static inline view ab_trailing(view a, int64_t row, int64_t col) {
  return ab_slice(a, row, col, a.rows - row, a.cols - col);
}
