// Cholesky of a diagonal block by one work-item, a column at a time.

KERNEL(potrf_streamed, panel_params) {
  MASK_TRAPS;
  const view a = OPEN_PANEL(GROUP_INDEX);
  view adjoint = a;
  adjoint.row_stride = a.col_stride;
  adjoint.col_stride = a.row_stride;
  adjoint.conjugated = true;
  const int order = (int)params.cols;
  int failure = 0;
  for (int j = 0; j < order && !failure; j++) {
    number x[CHUNK];
    EACH_ROUND(j, order, subtract_columns(a, top, count, j, adjoint, x));
    const real d = real_part(get(a, j, j)), root = square_root(d);
    put(a, j, j, from_real(d > 0 ? root : d));
    if (d > 0)
      EACH_ROUND(j + 1, order, divide_chunk(a, top, count, j, from_real(root)));
    else
      failure = j + 1;
  }
  REPORT(GROUP_INDEX, failure);
}
