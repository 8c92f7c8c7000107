// LU over lapack/pipeline.cl. A column's head is its pivot's row, from 1, and is negative if the
// pivot is zero. Each column is left as it was when it was finished, without the later exchanges.

#if IS_DOUBLE
#define PIVOT_ZOOM(size) ((size) < 0x1p-900 ? 0x1p200 : (size) > 0x1p1000 ? 0x1p-24 : 1)
#else
#define PIVOT_ZOOM(size) ((size) < 0x1p-90f ? 0x1p60f : (size) > 0x1p100f ? 0x1p-24f : 1)
#endif

// One division serves a work-item's rows. The zoom keeps the reciprocal in range.
typedef struct {
  real zoom;
  number zoomed, reciprocal;
} divisor;

INLINE divisor as_divisor(number pivot) {
  const real size = fmax(fabs(part_of(pivot, 0)), fabs(part_of(pivot, 1))), zoom = PIVOT_ZOOM(size);
  const number zoomed = is_zero(pivot) ? from_real(1) : pivot * zoom;
  return (divisor){zoom, isinf(size) ? from_real(0) : zoomed, divide(from_real(1), zoomed)};
}

// The second term makes up for the reciprocal's error, so that multiples of a row cancel.
INLINE number divided(number x, divisor d) {
  const number top = x * d.zoom, q = multiply(top, d.reciprocal);
#if IS_COMPLEX
  return q;
#else
  return fma(fma(-q, d.zoomed, top), d.reciprocal, q);
#endif
}

// Exchanges rows j and `pivot`, and gives every work-item the new row j as u.
INLINE void exchange_rows(strip_row *x, int j, int pivot, local number *room, number *u) {
  local number *rising = room + j % 2 * 2 * STRIP, *sinking = rising + STRIP;
  // As a mask, since a compiler would turn a test of r into an index, and move x out of registers.
  const uint own_pivot = (uint)((pivot & GROUP_SIZE - 1) == LOCAL_INDEX)
                         << (uint)pivot / GROUP_SIZE;
  if (own_pivot) {
    EACH_OWN_ROW(r) if (own_pivot >> r & 1) EACH_OF_STRIP(c) rising[c] = x[r][c];
  }
  if (LOCAL_INDEX == j) EACH_OF_STRIP(c) sinking[c] = x[0][c];
  barrier(CLK_LOCAL_MEM_FENCE);
  EACH_OF_STRIP(c) u[c] = rising[c];
  if (own_pivot) {
    EACH_OWN_ROW(r) if (own_pivot >> r & 1) EACH_OF_STRIP(c) x[r][c] = sinking[c];
  }
  if (LOCAL_INDEX == j) EACH_OF_STRIP(c) x[0][c] = u[c];
}

// If all are zero, row j wins.
INLINE candidate own_candidate(const pipeline *p, strip_row *x, int j) {
  candidate own[ITEM_ROWS];
  EACH_OWN_ROW(r)
  own[r] = (candidate){has_row(p, r) && (r > 0 || LOCAL_INDEX >= j) ? merit_of(x[r][0]) : 0, r};
  UNROLL
  for (int apart = 1; apart < ITEM_ROWS; apart *= 2) EACH_OWN_ROW(r) {
      if (r % (2 * apart) || r + apart >= ITEM_ROWS) continue;
      if (own[r + apart].merit > own[r].merit) own[r] = own[r + apart];
    }
  return (candidate){own[0].merit, own[0].merit ? own_row(own[0].index) : j};
}

KERNEL(getrf_pipeline, panel_params) {
  MASK_TRAPS;
  local number rows[4 * STRIP] __attribute__((aligned(16)));
  local candidate room[SEARCH_ROOM];
  local int ticket;
  strip_row x[ITEM_ROWS];
  number l[ITEM_ROWS], u[STRIP];
  const pipeline p = open_pipeline(x, &ticket, ARGUMENTS);
  int failure = 0;

  posted_column next;
  posted seen = {{0}};
  start_receiving(&p, &next);
  for (int strip = 0; strip < p.first; strip += STRIP) {
    keep_distance(&p, strip, &seen);
#pragma unroll 1
    for (int j = strip; j < strip + STRIP; j++) {
      const int head = (int)real_part(receive(&p, j, &next, l));
      if (head < 0 && !failure) failure = j + 1;
      exchange_rows(x, j, (int)abs(head) - 1, rows, u);
      subtract_outer_product(x, l, u, j, false);
    }
  }

  const view pivots = OPEN_VIEW(factors, I32, 0);
  int j = p.first;
#pragma unroll 1
  do {
    const candidate best = best_of_team(own_candidate(&p, x, j), room);
    if (best.merit == 0 && !failure) failure = j + 1;
    if (LOCAL_INDEX == 0) {
      post(place_of(&p, j, -1), from_real((real)(best.merit ? best.index + 1 : -best.index - 1)));
      ((global int *)pivots.base)[j * pivots.row_stride] = (int)params.first + best.index + 1;
    }
    exchange_rows(x, j, best.index, rows, u);
    const divisor d = as_divisor(u[0]);
    EACH_OWN_ROW(r) l[r] = r > 0 || LOCAL_INDEX > j ? divided(x[r][0], d) : x[r][0];
    post_column(&p, j, l);
    subtract_outer_product(x, l, u, j, true);
  } while (++j < p.end);
  close_pipeline(&p, x);
  if (LOCAL_INDEX == 0 && p.end == params.cols) REPORT(0, failure);
}
