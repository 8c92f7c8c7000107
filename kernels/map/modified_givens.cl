// Makes a modified Givens rotation: one work-item.

// Netlib keeps the weights strictly between these, which are about GAMMA^-2 and GAMMA^2.
#define GAMMA 4096
#if IS_DOUBLE
#define LEAST_WEIGHT 5.9604645e-8
#define MOST_WEIGHT 16777216.0
#else
#define LEAST_WEIGHT 5.96046e-8f
#define MOST_WEIGHT 1.67772e7f
#endif

enum { IDENTITY = -2, FULL, UNIT_DIAGONAL, UNIT_OFF_DIAGONAL };

// Brings a weight into range, and returns the factor that its row of H must make up for it.
INLINE real rescale(real *weight) {
  real factor = 1;
  if (*weight == 0 || !isfinite(*weight)) return factor;
  for (; fabs(*weight) <= LEAST_WEIGHT; factor *= (real)1 / GAMMA) *weight *= GAMMA * GAMMA;
  for (; fabs(*weight) >= MOST_WEIGHT; factor *= GAMMA) *weight *= (real)1 / (GAMMA * GAMMA);
  return factor;
}

INLINE void set(view v, index_t i, real x) {
  store_number(v.type, v.base, plain_address(v, i, 0), x);
}

KERNEL(modified_givens, modified_givens_params) {
  MASK_TRAPS;
  const view d1_at = OPEN_VIEW(d1, X_TYPE, 0), d2_at = OPEN_VIEW(d2, X_TYPE, 0);
  const view x1_at = OPEN_VIEW(x1, X_TYPE, 0), param = OPEN_VIEW(param, X_TYPE, 0);
  const real d1 = plain_element(d1_at, 0, 0), d2 = plain_element(d2_at, 0, 0);
  const real x1 = plain_element(x1_at, 0, 0), y1 = plain_element(OPEN_VIEW(y1, X_TYPE, 0), 0, 0);
  const real p1 = d1 * x1, p2 = d2 * y1, q1 = p1 * x1, q2 = p2 * y1;
  if (!(d1 < 0) && p2 == 0) {
    set(param, 0, IDENTITY);
    return;
  }

  // Where no rotation exists, everything becomes zero.
  int flag = FULL;
  real h11 = 0, h21 = 0, h12 = 0, h22 = 0, weight1 = 0, weight2 = 0, x = 0;
  if (!(d1 < 0) && fabs(q1) > fabs(q2)) {
    const real below = quotient(-y1, x1), above = quotient(p2, p1), u = 1 - above * below;
    if (u > 0) {
      flag = UNIT_DIAGONAL;
      h11 = h22 = 1, h21 = below, h12 = above;
      weight1 = quotient(d1, u), weight2 = quotient(d2, u), x = x1 * u;
    }
  } else if (!(d1 < 0) && !(q2 < 0)) {
    flag = UNIT_OFF_DIAGONAL;
    h11 = quotient(p1, p2), h22 = quotient(x1, y1), h21 = -1, h12 = 1;
    const real u = 1 + h11 * h22;
    weight1 = quotient(d2, u), weight2 = quotient(d1, u), x = y1 * u;
  }
  const real first = rescale(&weight1), second = rescale(&weight2);
  if (first != 1 || second != 1) flag = FULL;

  set(d1_at, 0, weight1);
  set(d2_at, 0, weight2);
  set(x1_at, 0, x * first);
  set(param, 0, flag);
  if (flag != UNIT_DIAGONAL) set(param, 1, h11 * first), set(param, 4, h22 * second);
  if (flag != UNIT_OFF_DIAGONAL) set(param, 2, h21 * second), set(param, 3, h12 * first);
}
