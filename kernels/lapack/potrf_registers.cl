// Cholesky of a panel that teams hold in registers, a row in each work-item.
//
// If one team is too few, each of several factors the diagonal block for itself, and so none waits
// for another. Nor may any write that block, which others have yet to read. A last launch factors
// all such blocks once more, with the same bits, and writes them.

// x / d, given the reciprocal of d as `r` times `s`. The second term makes up for its error.
INLINE number times_reciprocal(number x, real d, real r, real s) {
  const number q = x * r * s;
  return q + fma(-q, (number)d, x) * r * s;
}

KERNEL(potrf_registers, panel_params) {
  MASK_TRAPS;
  local real lines[2][TEAMS][LINE_PITCH] __attribute__((aligned(16)));
  const int rows = (int)params.rows, cols = (int)params.cols, member = LOCAL_INDEX % TEAM;
  const int groups = TEAM > WIDTH ? (int)params.groups_an_item : 1;
  const index_t team = GROUP_INDEX * TEAMS + LOCAL_INDEX / TEAM, item = team / groups;
  const int part = (int)(team - item * groups);
  view a = OPEN_PANEL(item);
  if (params.blocks) a.base += (long)plain_address(a, part, part) * WIDTH * SIZE_OF(NUMBER_TYPE);

  const int row = member < cols ? member : member + part * (TEAM - cols);
  const int end = item < params.batch && row < rows ? min(row + 1, cols) : 0;
  number x[WIDTH];
  load_row(a, row, end, x);
  int failure = 0, done = 0;
#pragma unroll 1
  do {
    UNROLL
    for (int s = 0; s < STRIP; s++) {
      const int j = done + s;
      local real *line = lines[s % 2][LOCAL_INDEX / TEAM];
      if (member >= done && member < WIDTH)
        set_line_element(line, member - done, conjugate_if(true, x[s]));
      TEAM_BARRIER;
      const real d = real_part(line_element(line, s));
      if (!(d > 0) && !failure && j < cols) failure = j + 1;
      // A pivot that fails or is infinite stays on the diagonal, with zeros below it.
      const bool is_usable = d > 0 && d < INFINITY;
      const real finite = is_usable ? d : 0, r = is_usable ? rsqrt(d) : 0;
      subtract_line(x, times_reciprocal(x[s], finite, r, r), line, s, cols - done);
      const real rough = finite * r, root = rough + fma(-rough, rough, finite) * (r / 2);
      x[s] = row != j ? times_reciprocal(x[s], root, r, 1) : from_real(is_usable ? root : d);
    }
    rotate_row(x);
    done += STRIP;
  } while (STRIP < WIDTH && done < cols);
  finish_rotating(x, done);

  const bool writes = row >= cols || groups == 1 || params.blocks;
  store_row(a, row, writes ? end : 0, x);
  if (item < params.batch && part == 0 && member == 0 && !params.blocks) REPORT(item, failure);
}
