// A 16-bit solve with no scratch. A group is one work-item, which takes one column of B and keeps
// its unknowns in local memory, as floats.

KERNEL(trsm_local, triangle_params) {
  MASK_TRAPS;
  local number unknowns[MOST_ORDER];
  const system s = OPEN_SYSTEM();
  for (int row = 0; row < s.order; row++) {
    number rest = scaled(s.alpha, load_b(&s, row, s.first_col));
    for (int p = max(row - (int)s.a.below, 0); p < row; p++)
      rest -= element(s.a, row, p) * unknowns[p];
    unknowns[row] = has_unit_diagonal(&s) ? rest : rest / element(s.a, row, row);
    store_b(&s, row, s.first_col, unknowns[row]);
  }
}
