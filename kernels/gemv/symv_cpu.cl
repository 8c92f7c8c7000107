// Each group is one work-item, and keeps one core busy with its share of the tiles.

KERNEL symv_cpu(SYMV_PARAMETERS) {
  const view a = OPEN_VIEW(a, INPUT_TYPE, 0), x = OPEN_VIEW(x, INPUT_TYPE, 0);
  const index_t tiles = (index_t)shape.s3, workers = (index_t)shape.s4;
  stretch row_xs, col_xs, row_sums, col_sums;
  for (index_t round = 0; job_in_round(round, GROUP_INDEX, workers) < tiles; round++) {
    const tile t = find_tile(job_in_round(round, GROUP_INDEX, workers), a, shape);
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
