// What every kernel for x = A^-1 x shares.

// A group solves for these rows, counted in the order of substitution. Unless it is part of a
// relay, it has a launch to itself, and reads from x what earlier ones solved.
INLINE range rows_of_group(index_t group, trsv_params params) {
  const long first = group * params.rows_a_group;
  return (range){(index_t)first, (index_t)min(first + params.rows_a_group, params.order)};
}

// The unknown of `row`, once all the others' terms have been taken from `rest`.
INLINE number solve_row(view a, index_t row, number rest) {
  return a.diagonal == DIAGONAL_UNIT ? rest : divide(rest, element(a, row, row));
}
