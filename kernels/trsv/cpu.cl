// The CPU solve: one work-item, which reads A along its contiguous lines. It takes a stretch of
// rows at a time, and within that a panel.

// The part of `whole` that comes from `from` to `to` in the order of substitution.
INLINE range in_order(view a, range whole, index_t from, index_t to) {
  return overlap(whole, a.above == 0 ? (range){whole.begin + from, whole.begin + to}
                                     : (range){whole.end - to, whole.end - from});
}

INLINE void solve_panel(view a, view x, range rows, stretch *xs, const stretch *sums) {
  for (int done = 0; done < rows.end - rows.begin; done++) {
    const index_t row = in_order(a, rows, done, done + 1).begin;
    number rest = plain_element(x, row, 0) - AT(sums, row);
    // The latest unknown goes last, since it is the one that must be waited for.
    for (int apart = (int)min((index_t)done, a.below + a.above); apart > 0; apart--) {
      const index_t col = a.above == 0 ? row - apart : row + apart;
      const number factor = load_number(A_TYPE, a.base, address(a, row, col));
      rest = multiply_add(-conjugate_if(a.conjugated, factor), AT(xs, col), rest);
    }
    AT(xs, row) = solve_row(a, row, rest);
    store_number(X_TYPE, x.base, row * x.row_stride, AT(xs, row));
  }
}

KERNEL(trsv_cpu, trsv_params) {
  MASK_TRAPS;
  const view a = OPEN_VIEW(a, A_TYPE, 0), x = OPEN_VIEW(x, X_TYPE, 0);
  const range ours = rows_of_group(GROUP_INDEX, params), all = {0, (index_t)params.order};
  const bool by_rows = params.by_rows;
  // In a narrow band, no line is long enough for vectors to pay.
  const index_t step = a.below + a.above <= 8 ? STRETCH : PANEL;
  DECLARE_STRETCH(xs);
  DECLARE_STRETCH(sums);

  for (index_t first = ours.begin; first < ours.end; first += STRETCH) {
    const range rows = in_order(a, all, first, min(first + STRETCH, ours.end));
    clear_stretch(&sums, rows);
    add_sweeps(a, by_rows, rows, stored_cols(a, rows, in_order(a, all, 0, first)), x, &xs, &sums);
    xs.first = rows.begin;
    for (index_t done = 0; done < rows.end - rows.begin; done += step) {
      const range own = in_order(a, rows, done, done + step);
      if (by_rows) add_staged(&a, true, own, in_order(a, rows, 0, done), xs, sums);
      solve_panel(a, x, own, &xs, &sums);
      if (!by_rows) add_staged(&a, false, in_order(a, rows, done + step, STRETCH), own, xs, sums);
    }
  }
}
