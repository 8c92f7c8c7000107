// The host never learns how a factorization went. This work-item turns what is known on the device
// into scalars, by which later steps multiply: see OUTCOME_SCALARS.

#if IS_DOUBLE
#define SAFE_SIZE 0x1p900
#define RESCUE 0x1p200
#else
#define SAFE_SIZE 0x1p90f
#define RESCUE 0x1p60f
#endif

INLINE real safe_scale(real norm) {
  return norm > SAFE_SIZE ? 1 / RESCUE : norm < 1 / SAFE_SIZE ? RESCUE : 1;
}

INLINE int first_zero_on_diagonal(view a, int order) {
  int first = 0;
#pragma unroll 16
  for (int i = order; i > 0; i--)
    if (is_zero(get(a, i - 1, i - 1))) first = i;
  return first;
}

KERNEL(outcome, outcome_params) {
  MASK_TRAPS;
  global real *scalars = (global real *)OPEN_POINTER(scalars, IS_DOUBLE ? F64 : F32, 0);
  global int *info = (global int *)OPEN_POINTER(info, I32, 0);
  // As in LAPACK, a least-squares problem whose matrix is zero has the solution zero.
  const bool vanishes = params.has_norms && scalars[A_NORM] == 0;
  if (params.checks_diagonal)
    *info = vanishes ? 0 : first_zero_on_diagonal(OPEN_PANEL(0), (int)params.order);
  scalars[SUCCEEDED] = !vanishes && *info == 0;
  scalars[FAILED] = !vanishes && *info != 0;
  if (!params.has_norms) return;
  scalars[A_SCALE] = safe_scale(scalars[A_NORM]);
  scalars[B_SCALE] = vanishes ? 0 : safe_scale(scalars[B_NORM]);
  scalars[B_UNSCALE] = vanishes ? 0 : 1 / scalars[B_SCALE];
  scalars[X_UNSCALE] = scalars[A_SCALE] * scalars[B_UNSCALE];
}
