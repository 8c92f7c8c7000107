// LU of a panel of any height by one group, in Crout's order, which writes each column only once.

INLINE candidate update_and_search(view a, index_t top, int count, int col, candidate best) {
  number x[CHUNK];
  subtract_columns(a, top, count, col, a, x);
  merit most = 0;
  EACH_OF_CHUNK(i) most = max(most, i < count ? merit_of(x[i]) : 0);
  if (most > best.merit || best.index == INT_MAX) {
    best.merit = most;
    EACH_OF_CHUNK(i) {
      const int back = CHUNK - 1 - i;
      if (back < count && merit_of(x[back]) == most) best.index = (int)top + back * GROUP_SIZE;
    }
  }
  return best;
}

KERNEL(getrf_streamed, panel_params) {
  MASK_TRAPS;
#if GROUP_SIZE > 1
  local candidate room[SEARCH_ROOM];
#endif
  const view a = OPEN_PANEL(GROUP_INDEX), pivots = OPEN_VIEW(factors, I32, GROUP_INDEX);
  const int rows = (int)params.rows, cols = (int)params.cols;
  int failure = 0;
  for (int j = 0; j < min(rows, cols); j++) {
    candidate best = no_candidate();
    EACH_ROUND(j, rows, best = update_and_search(a, top, count, j, best));
    GROUP_BARRIER;
#if GROUP_SIZE > 1
    best = best_of_team(best, room);
#endif
    if (best.merit == 0 && !failure) failure = j + 1;
    if (LOCAL_INDEX == 0)
      ((global int *)pivots.base)[j * pivots.row_stride] = (int)params.first + best.index + 1;
    for (int c = LOCAL_INDEX; c < cols; c += GROUP_SIZE) {
      const number displaced = get(a, j, c);
      put(a, j, c, get(a, best.index, c));
      put(a, best.index, c, displaced);
    }
    GROUP_BARRIER;
    for (int c = j + 1 + LOCAL_INDEX; c < cols; c += GROUP_SIZE) {
      number u = get(a, j, c);
      for (int p = 0; p < j; p++) u = fused_multiply_add(-get(a, j, p), get(a, p, c), u);
      put(a, j, c, u);
    }
    const number pivot = get(a, j, j);
    if (best.merit != 0) EACH_ROUND(j + 1, rows, divide_chunk(a, top, count, j, pivot));
    GROUP_BARRIER;
  }
  if (LOCAL_INDEX == 0) REPORT(GROUP_INDEX, failure);
}
