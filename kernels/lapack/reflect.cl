// Reflectors applied and made by one group, where the matrix lies.

#if GROUP_SIZE > 1
#define DECLARE_SHARES local number shares[GROUP_SIZE + 16]
INLINE number total_of_group(number own, local number *shares) {
  shares[LOCAL_INDEX] = own;
  GROUP_BARRIER;
  if (LOCAL_INDEX < 16) {
    for (int i = 16; i < GROUP_SIZE; i += 16) own += shares[LOCAL_INDEX + i];
    shares[GROUP_SIZE + LOCAL_INDEX] = own;
  }
  GROUP_BARRIER;
  own = from_real(0);
  for (int i = 0; i < 16; i++) own += shares[GROUP_SIZE + i];
  return own;
}
#else
#define DECLARE_SHARES local number *shares = 0
INLINE number total_of_group(number own, local number *shares) { return own; }
#endif

// A column of a matrix, times a real.
typedef struct {
  view a;
  index_t col;
  real zoom;
} column;

INLINE void load_zoomed(column v, index_t top, int count, number *x) {
  load_chunk(v.a, top, count, v.col, x);
  EACH_OF_CHUNK(i) x[i] = conjugate_if(v.a.conjugated, x[i]) * v.zoom;
}

INLINE void add_products(column v, column c, index_t top, int count, number *sums) {
  number x[CHUNK], y[CHUNK];
  load_zoomed(v, top, count, x);
  load_zoomed(c, top, count, y);
  EACH_OF_CHUNK(i) sums[i] = fused_multiply_add(conjugate_if(true, x[i]), y[i], sums[i]);
}

// v^H c, over the rows from `begin` to `end`.
INLINE number dot_columns(column v, column c, index_t begin, index_t end, local number *shares) {
  enum { STRETCH = TERMS_A_CARRY * ROUND };
  number total = from_real(0), recent = from_real(0);
  for (index_t first = begin; first < end; first += STRETCH) {
    number sums[CHUNK];
    EACH_OF_CHUNK(i) sums[i] = from_real(0);
    EACH_ROUND(first, min(first + STRETCH, end), add_products(v, c, top, count, sums));
    EACH_OF_CHUNK(i) recent += sums[i];
    CARRY(number, total, recent);
  }
  return total_of_group(total + recent, shares);
}

// c = factor v, plus c itself if it `keeps` that.
INLINE void update_chunk(column v, number factor, column c, bool keeps, index_t top, int count) {
  number x[CHUNK], y[CHUNK];
  load_zoomed(v, top, count, x);
  if (keeps) load_chunk(c.a, top, count, c.col, y);
  EACH_OF_CHUNK(i) y[i] = fused_multiply_add(x[i], factor, keeps ? y[i] : from_real(0));
  store_chunk(c.a, top, count, c.col, y);
}

// c -= tau v v^H c, where v is 1 in the row of its diagonal.
INLINE void reflect(column v, number tau, column c, index_t rows, local number *shares) {
  const number head = get(c.a, v.col, c.col);
  const number weight = multiply(tau, head + dot_columns(v, c, v.col + 1, rows, shares));
  if (!is_zero(tau)) {
    if (LOCAL_INDEX == 0) put(c.a, v.col, c.col, head - weight);
    EACH_ROUND(v.col + 1, rows, update_chunk(v, -weight, c, true, top, count));
  }
  GROUP_BARRIER;
}
