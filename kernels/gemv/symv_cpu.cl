// Each group is one work-item, and keeps one core busy with its share of the tiles.

KERNEL(symv_cpu, symv_params) {
  MASK_TRAPS;
  const view a = OPEN_VIEW(a, A_TYPE, 0), x = OPEN_VIEW(x, X_TYPE, 0);
  const index_t tiles = (index_t)params.tiles, workers = (index_t)params.workers;
  DECLARE_STRETCH(row_xs);
  DECLARE_STRETCH(col_xs);
  DECLARE_STRETCH(row_sums);
  DECLARE_STRETCH(col_sums);
  for (index_t round = 0; job_in_round(round, GROUP_INDEX, workers) < tiles; round++) {
    const tile t = find_tile(job_in_round(round, GROUP_INDEX, workers), a, params);
    fill_stretch(&row_xs, x, t.rows);
    fill_stretch(&col_xs, x, t.cols);
    clear_stretch(&row_sums, t.rows);
    clear_stretch(&col_sums, t.cols);
    sweep(strict_triangle(a), t.rows, t.cols, &col_xs, &row_sums, &row_xs, &col_sums, true, true);
    for (index_t row = t.rows.begin; row < t.rows.end; row++)
      WRITE_ROW_SUM(t, a, x, row, AT(&row_sums, row));
    for (index_t col = t.cols.begin; col < t.cols.end; col++)
      WRITE_COL_SUM(t, col, AT(&col_sums, col));
  }
}
