// QR over lapack/pipeline.cl. A column's head is its tau.

// A sum over the group takes two stages, the first of which leaves this many shares.
#define SHARES MIN(16, GROUP_SIZE / STRIP)
#define TERMS_PITCH (GROUP_SIZE + MAX(128 / SIZE_OF(NUMBER_TYPE) / STRIP, 1))

typedef struct {
  number terms[STRIP][TERMS_PITCH], shares[SHARES][STRIP];
  number top_row[STRIP], weights[STRIP];
  reflector made;
  real next_zoom, squares;
} workspace;

// Starts the sums of v^H x below row j, and publishes row j. If `is_own`, v stands in for the first
// column.
INLINE void start_dots(const pipeline *p, strip_row *x, const number *v, int j, bool is_own,
                       local workspace *w) {
  number dots[STRIP];
  EACH_OF_STRIP(c) dots[c] = from_real(0);
  EACH_OWN_ROW(r)
  if (r > 0 || LOCAL_INDEX > j) {
    EACH_OF_STRIP(c)
    dots[c] = fused_multiply_add(conjugate_if(true, v[r]), is_own && !c ? v[r] : x[r][c], dots[c]);
  }
  EACH_OF_STRIP(c) w->terms[c][LOCAL_INDEX] = dots[c];
  if (LOCAL_INDEX == j) EACH_OF_STRIP(c) w->top_row[c] = x[0][c];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (LOCAL_INDEX < SHARES * STRIP) {
    local const number *terms = &w->terms[LOCAL_INDEX % STRIP][LOCAL_INDEX / STRIP];
    number sums[4] = {from_real(0), from_real(0), from_real(0), from_real(0)};
    UNROLL
    for (int i = 0; i < GROUP_SIZE / SHARES; i++) sums[i % 4] += terms[i * SHARES];
    w->shares[LOCAL_INDEX / STRIP][LOCAL_INDEX % STRIP] = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE number finish_dot(local const workspace *w, int c) {
  number sums[4] = {from_real(0), from_real(0), from_real(0), from_real(0)};
  UNROLL
  for (int i = 0; i < SHARES; i++) sums[i % 4] += w->shares[i][c];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

// As in LAPACK, a reflector that is the identity spreads no NaN.
INLINE number weight_of(number tau, number dot) {
  return is_zero(tau) ? from_real(0) : multiply(conjugate_if(true, tau), dot);
}

INLINE void reflect(strip_row *x, const number *v, int j, bool is_own, local const workspace *w) {
  number u[STRIP];
  EACH_OF_STRIP(c) u[c] = w->weights[c];
  if (LOCAL_INDEX == j) EACH_OF_STRIP(c) x[0][c] -= u[c];
  subtract_outer_product(x, v, u, j, is_own);
}

KERNEL(geqrf_pipeline, panel_params) {
  MASK_TRAPS;
  local workspace w __attribute__((aligned(16)));
  local int ticket;
  strip_row x[ITEM_ROWS];
  number v[ITEM_ROWS];
  const pipeline p = open_pipeline(x, &ticket, ARGUMENTS);

  posted_column next;
  posted seen = {{0}};
  start_receiving(&p, &next);
  for (int strip = 0; strip < p.first; strip += STRIP) {
    keep_distance(&p, strip, &seen);
#pragma unroll 1
    for (int j = strip; j < strip + STRIP; j++) {
      const number tau = receive(&p, j, &next, v);
      start_dots(&p, x, v, j, false, &w);
      if (LOCAL_INDEX < STRIP)
        w.weights[LOCAL_INDEX] =
            weight_of(tau, w.top_row[LOCAL_INDEX] + finish_dot(&w, LOCAL_INDEX));
      barrier(CLK_LOCAL_MEM_FENCE);
      reflect(x, v, j, false, &w);
    }
  }

  real zoom = 1;
  int j = p.first;
#pragma unroll 1
  do {
    bool is_settled = false;
#pragma unroll 1
    for (int zooms = 1; !is_settled; zooms++) {
      EACH_OWN_ROW(r) v[r] = has_row(&p, r) ? x[r][0] * zoom : from_real(0);
      start_dots(&p, x, v, j, true, &w);
      if (LOCAL_INDEX < STRIP) {
        const real tail = real_part(finish_dot(&w, 0));
        const real squares = squared_magnitude(w.top_row[0] * zoom) + tail;
        const reflector h = make_reflector(w.top_row[0], tail, zoom);
        w.weights[LOCAL_INDEX] =
            weight_of(h.tau, multiply_add(conjugate_if(true, h.scale), finish_dot(&w, LOCAL_INDEX),
                                          w.top_row[LOCAL_INDEX]));
        if (LOCAL_INDEX == 0)
          w.made = h, w.squares = squares, w.next_zoom = better_zoom(zoom, squares);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      is_settled = w.next_zoom == zoom || zooms == MOST_ZOOMS;
      zoom = is_settled && w.squares == 0 ? 1 : w.next_zoom;
    }
    const reflector h = w.made;
    EACH_OWN_ROW(r) v[r] = r > 0 || LOCAL_INDEX > j ? multiply(v[r], h.scale) : x[r][0];
    if (LOCAL_INDEX == j) {
      v[0] = h.beta;
      post(place_of(&p, j, -1), h.tau);
      put(OPEN_VIEW(factors, NUMBER_TYPE, 0), j, 0, h.tau);
    }
    post_column(&p, j, v);
    reflect(x, v, j, true, &w);
  } while (++j < p.end);
  close_pipeline(&p, x);
}
