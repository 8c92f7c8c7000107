// A 16-bit solve with no scratch. A group takes one column of B. What remains of each row within
// the band's reach waits in a ring in local memory, as a float.

KERNEL(trsm_local, triangle_params) {
  MASK_TRAPS;
  local number rests[RING];
  const system s = OPEN_SYSTEM();
  const int reach = (int)clamp(s.a.below, (index_t)1, (index_t)s.order);
  for (int row = LOCAL_INDEX; row < reach; row += GROUP_SIZE)
    rests[row] = scaled(s.alpha, load_b(&s, row, s.first_col));
  for (int col = 0; col < s.order; col++) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const number rest = rests[col % RING];
    const number unknown = has_unit_diagonal(&s) ? rest : rest / element(s.a, col, col);
    if (LOCAL_INDEX == 0) store_b(&s, col, s.first_col, unknown);
    for (int down = 1 + LOCAL_INDEX; down <= min(reach, s.order - 1 - col); down += GROUP_SIZE) {
      const int row = col + down;
      number x = down == reach ? scaled(s.alpha, load_b(&s, row, s.first_col)) : rests[row % RING];
      if (down <= s.a.below) x -= element(s.a, row, col) * unknown;
      rests[row % RING] = x;
    }
  }
}
