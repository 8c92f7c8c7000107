// Each group applies reflectors one by one to a column of C.

KERNEL(ormqr_streamed, reflect_params) {
  MASK_TRAPS;
  DECLARE_SHARES;
  const view a = OPEN_PANEL(0), taus = OPEN_VIEW(tau, NUMBER_TYPE, 0);
  const column c = {with_known_stride(OPEN_VIEW(c, NUMBER_TYPE, 0)), GROUP_INDEX, 1};
  const int count = (int)params.count;
  for (int n = 0; n < count; n++) {
    const int j = params.is_adjoint ? n : count - 1 - n;
    reflect((column){a, j, 1}, conjugate_if(params.is_adjoint, plain_element(taus, j, 0)), c,
            (index_t)params.rows, shares);
  }
}
