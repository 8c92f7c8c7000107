// What every kernel for x = A^-1 b takes. A launch solves for a range of rows, and reads from x
// what earlier launches solved.

#define TRSV_PARAMETERS LAUNCH_PARAMETERS, INPUT(a), INPUT(b), OUTPUT(x), const long8 shape

// The unknown of `row`, once all the others' terms have been taken from `rest`.
INLINE number solve_row(view a, index_t row, number rest) {
  return a.diagonal == DIAGONAL_UNIT ? rest : divide(rest, element(a, row, row));
}
