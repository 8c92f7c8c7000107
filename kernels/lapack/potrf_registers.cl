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

// A pivot that fails or is infinite stays on the diagonal, with zeros below it.
INLINE bool is_usable(real d) { return d > 0 && d < INFINITY; }

// x -= factors lines, in the strips after the first that start before `end`.
INLINE void subtract_lines(number *x, const number *factors, local const real *lines, int end) {
  UNROLL
  for (int strip = STRIP; strip < WIDTH; strip += STRIP) {
    if (strip >= end) continue;
    UNROLL
    for (int s = 0; s < STRIP; s++)
      subtract_in_strip(x + strip, factors[s], lines + s * LINE_PITCH + strip * PARTS, -1);
  }
}

KERNEL(potrf_registers, panel_params) {
  MASK_TRAPS;
  local real all_lines[TEAMS][STRIP * LINE_PITCH + PACKET * PARTS] __attribute__((aligned(16)));
  local staging stage;
  local real *lines = all_lines[LOCAL_INDEX / TEAM];
  const int rows = (int)params.rows, cols = (int)params.cols, member = LOCAL_INDEX % TEAM;
  const int groups = TEAM > WIDTH ? (int)params.groups_an_item : 1;
  const index_t team = GROUP_INDEX * TEAMS + LOCAL_INDEX / TEAM, item = team / groups;
  const int part = (int)(team - item * groups);
  view a = OPEN_PANEL(item);
  if (params.blocks) a.base += (long)plain_address(a, part, part) * WIDTH * SIZE_OF(NUMBER_TYPE);

  const int row = member < cols ? member : member + part * (TEAM - cols);
  const int end = item < params.batch && row < rows ? min(row + 1, cols) : 0;
  number x[WIDTH];
  load_row(a, row, end, x, &stage);
  int failure = 0, done = 0;
#pragma unroll 1
  do {
    // Each column waits for the last, so whatever can is put off until the strip is done.
    number factors[STRIP];
    real inverse_roots[STRIP];
    UNROLL
    for (int s = 0; s < STRIP; s++) {
      local real *line = lines + s * LINE_PITCH;
      if (member >= done && member < WIDTH)
        set_line_element(line, member - done, conjugate_if(true, x[s]));
      TEAM_BARRIER;
      const real d = real_part(line_element(line, s));
      const real r = inverse_roots[s] = is_usable(d) ? rsqrt(d) : 0;
      factors[s] = times_reciprocal(x[s], is_usable(d) ? d : 0, r, r);
      subtract_in_strip(x, factors[s], line, s);
    }
    UNROLL
    for (int s = 0; s < STRIP; s++) {
      const int j = done + s;
      const real d = real_part(line_element(lines + s * LINE_PITCH, s)), r = inverse_roots[s];
      if (!(d > 0) && !failure && j < cols) failure = j + 1;
      const real finite = is_usable(d) ? d : 0, rough = finite * r;
      const real root = rough + fma(-rough, rough, finite) * (r / 2);
      x[s] = row != j ? times_reciprocal(x[s], root, r, 1) : from_real(is_usable(d) ? root : d);
    }
    subtract_lines(x, factors, lines, cols - done);
    TEAM_BARRIER;
    rotate_row(x);
    done += STRIP;
  } while (STRIP < WIDTH && done < cols);
  finish_rotating(x, done);

  const bool writes = groups == 1 || row >= cols || params.blocks;
  store_row(a, row, writes ? end : 0, x, &stage);
  if (item < params.batch && part == 0 && member == 0 && !params.blocks) REPORT(item, failure);
}
