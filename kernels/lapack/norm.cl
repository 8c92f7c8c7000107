// One pass of a matrix norm. Element (i, j) of the result merges the magnitudes of A in every
// result_rows-th row from i on, and every result_cols-th column from j on. The result has the same
// norm as A, so passes repeat until one element is left.

// Squares are summed relative to a power of two that follows the largest magnitude so far.
typedef struct {
  real total, recent, unit;
} merger;

#if IS_DOUBLE
#define LEAST_UNIT 0x1p-1000
#else
#define LEAST_UNIT 0x1p-120f
#endif

INLINE merger no_merger(void) { return (merger){0, 0, LEAST_UNIT}; }

INLINE void merge(merger *m, int rule, real x) {
  if (rule == MERGE_MAX) {
    m->total = x > m->total || isnan(x) ? x : m->total;
    return;
  }
  if (rule == MERGE_SQUARES && x > 0x1p20f * m->unit && isfinite(x)) {
    const real unit = ldexp((real)1, ilogb(x) - 2), ratio = m->unit / unit;
    *m = (merger){m->total * ratio * ratio, m->recent * ratio * ratio, unit};
  }
  const real relative = x * (1 / m->unit);
  m->recent += rule == MERGE_SQUARES ? relative * relative : x;
  CARRY(real, m->total, m->recent);
}

INLINE real merged(merger m, int rule) {
  return rule == MERGE_SQUARES ? square_root(m.total + m.recent) * m.unit : m.total + m.recent;
}

INLINE real magnitude(number x) {
  const real re = part_of(x, 0), im = part_of(x, 1);
  return !IS_COMPLEX ? fabs(re) : isnan(re) || isnan(im) ? NAN : hypot(re, im);
}

KERNEL(norm, norm_params) {
  MASK_TRAPS;
  const view a = OPEN_PANEL(0), result = OPEN_VIEW(result, IS_DOUBLE ? F64 : F32, 0);
  const index_t down = (index_t)params.result_rows, across = (index_t)params.result_cols;
  const index_t rows = (index_t)params.rows, id = GROUP_INDEX * GROUP_SIZE + LOCAL_INDEX;
  const index_t i = BY_COLUMNS ? id % down : id / across, j = BY_COLUMNS ? id / down : id % across;
  if (i >= down || j >= across) return;
  merger all = no_merger();
  for (index_t col = j; col < params.cols; col += across) {
    merger own = no_merger();
    for (index_t top = i; top < rows; top += 8 * down) {
      number x[8];
      UNROLL
      for (int n = 0; n < 8; n++)
        x[n] = top + n * down < rows ? get(a, top + n * down, col) : from_real(0);
      UNROLL
      for (int n = 0; n < 8; n++) merge(&own, params.down, magnitude(x[n]));
    }
    merge(&all, params.across, merged(own, params.down));
  }
  ((global real *)result.base)[plain_address(result, i, j)] = merged(all, params.across);
}
