// QR of a panel of any height by one group. Each column takes the earlier reflectors, then makes
// its own.

KERNEL(geqrf_streamed, panel_params) {
  MASK_TRAPS;
  DECLARE_SHARES;
  const view a = OPEN_PANEL(0), taus = OPEN_VIEW(factors, NUMBER_TYPE, 0);
  const index_t rows = (index_t)params.rows;
  for (int j = 0; j < params.cols; j++) {
    column x = {a, j, 1};
    for (int p = 0; p < j; p++)
      reflect((column){a, p, 1}, conjugate_if(true, get(taus, p, 0)), x, rows, shares);
    const number alpha = get(a, j, j);
    real tail, next = 1;
    do {
      x.zoom = next;
      tail = real_part(dot_columns(x, x, j + 1, rows, shares));
      next = better_zoom(x.zoom, squared_magnitude(alpha * x.zoom) + tail);
    } while (next != x.zoom);
    const reflector h = make_reflector(alpha, tail, x.zoom);
    EACH_ROUND(j + 1, rows, update_chunk(x, h.scale, x, false, top, count));
    if (LOCAL_INDEX == 0) {
      put(a, j, j, h.beta);
      put(taus, j, 0, h.tau);
    }
    GROUP_BARRIER;
  }
}
