#include "blas/problem.h"

#include <string.h>

int ab_map_operand_count(map_operation operation) {
  switch (operation) {
  case MAP_FILL: return 1;
  case MAP_HAD:
  case MAP_RANK_1: return 3;
  case MAP_RANK_2: return 5;
  default: return 2;
  }
}

bool ab_map_is_sequential(const map_problem *m) {

  return m->operands[0].rows > 1 &&
         (m->operands[0].row_stride == 0 || (ab_map_writes_x(m) && m->operands[1].row_stride == 0));
}

static bool runs_along_rows(const view *y) {
  if (y->packing) return y->packed_by_rows;
  return y->cols > 1 &&
         (y->rows == 1 || saturated_abs(y->row_stride) > saturated_abs(y->col_stride));
}

// Orients the operands so that y is walked forwards, down its columns.
static problem oriented(map_problem m) {
  const view y = m.operands[0];
  if (is_empty(&y) || m.batch == 0) return ab_nothing();
  const bool backwards = y.cols == 1 && y.row_stride < 0 && !has_band(&y) &&
                         !has_band(&m.operands[1]) && !ab_map_is_sequential(&m);
  for (int i = 0; i < ab_map_operand_count(m.operation); i++) {
    if (runs_along_rows(&y)) m.operands[i] = ab_transposed(m.operands[i]);
    if (backwards) m.operands[i] = ab_reversed(m.operands[i]);
  }
  return (problem){PROBLEM_MAP, .map = m};
}

problem ab_axpby_problem(scalar alpha, view x, scalar beta, view y, int64_t batch) {
  if (is_zero(alpha) && is_one(beta)) return ab_nothing();
  // So that an input that is not read has no say in the choice of kernel.
  if (is_zero(alpha)) {
    x = ab_dense_view(y.type, y.rows, y.cols, y.col_stride);
    x.row_stride = y.row_stride;
    x.batch_stride = y.batch_stride;
  }
  // Of the values that land on one element, the last stays.
  if (is_zero(beta) && y.rows > 1 && y.cols == 1 && y.row_stride == 0 && !y.packing) {
    x = ab_slice(x, y.rows - 1, 0, 1, 1);
    y.rows = 1;
  }
  const bool copies = is_one(alpha) && is_zero(beta) && x.type == y.type && is_plain(&x) &&
                      !x.conjugated && y.diagonal == DIAGONAL_STORED;
  return oriented((map_problem){copies ? MAP_COPY : MAP_AXPBY, .alpha = alpha, .beta = beta,
                                .operands = {y, x}, .batch = batch});
}

problem ab_scale_problem(scalar beta, view y, int64_t batch) {
  return ab_axpby_problem(ZERO, y, beta, y, batch);
}

problem ab_scal_problem(scalar alpha, view x, scaling_rule scaling) {
  problem scaled = ab_scale_problem(alpha, x, 1);
  scaled.map.scaling = scaling;
  return scaled;
}

problem ab_had_problem(scalar alpha, view x, view y, scalar beta, view z) {
  if (is_zero(alpha)) return ab_scale_problem(beta, z, 1);
  return oriented(
      (map_problem){MAP_HAD, .alpha = alpha, .beta = beta, .operands = {z, x, y}, .batch = 1});
}

problem ab_rot_problem(view x, view y, scalar c, scalar s) {
  return oriented((map_problem){MAP_ROT, .alpha = c, .beta = s, .operands = {x, y}, .batch = 1});
}

problem ab_rotm_problem(view x, view y, view param) {
  return oriented((map_problem){MAP_ROTM, .operands = {x, y, param}, .batch = 1});
}

problem ab_swap_problem(view x, view y) {
  return oriented((map_problem){MAP_SWAP, .operands = {x, y}, .batch = 1});
}

problem ab_fill_problem(const void *element, view y) {
  if (is_empty(&y)) return ab_nothing();
  const int64_t size = type_size(y.type);
  if (size <= LARGEST_FILL_ELEMENT && is_power_of_two(size)) {
    map_problem m = {MAP_FILL, .operands = {y}, .batch = 1};
    memcpy(m.element, element, (size_t)size);
    return oriented(m);
  }
  view repeated = ab_dense_view(y.type, y.rows, y.cols, 0);
  repeated.home = HOME_TABLE;
  repeated.row_stride = 0;
  problem copy = ab_axpby_problem(ONE, repeated, ZERO, y, 1);
  copy.table = (host_table){element, size};
  return copy;
}

// Sets operands `first` and the next to matrices like y whose product, element by element, is that
// of the vectors `column` and `row`; or is its transpose, if `transposed`.
static void set_factors(map_problem *m, int first, view column, view row, bool transposed) {
  view *down = &m->operands[first], *across = down + 1;
  *down = transposed ? row : column;
  *across = ab_transposed(transposed ? column : row);
  down->cols = across->cols;
  across->rows = down->rows;
  down->col_stride = across->row_stride = 0;
}

problem ab_rank_1_problem(scalar alpha, view x, view y, view a, bool hermitian) {
  if (is_zero(alpha) || is_empty(&a)) return ab_nothing();
  const bool transposed = runs_along_rows(&a);
  map_problem m = {MAP_RANK_1, .alpha = alpha, .operands = {transposed ? ab_transposed(a) : a},
                   .batch = 1};
  set_factors(&m, 1, x, hermitian ? ab_conjugated(y) : y, transposed);
  return (problem){PROBLEM_MAP, .map = m};
}

problem ab_rank_2_problem(scalar alpha, view x, view y, view a, bool hermitian) {
  problem both = ab_rank_1_problem(alpha, x, y, a, hermitian);
  if (both.kind == PROBLEM_NOTHING) return both;
  both.map.operation = MAP_RANK_2;
  both.map.beta = (scalar){.re = alpha.re, .im = hermitian ? -alpha.im : alpha.im};
  set_factors(&both.map, 3, y, hermitian ? ab_conjugated(x) : x, runs_along_rows(&a));
  return both;
}
