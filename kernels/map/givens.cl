// Makes a Givens rotation: one work-item. Values are scaled by powers of two, which is exact, so
// that no square overflows or vanishes.

INLINE real largest_part(number x) {
#if IS_COMPLEX
  return fmax(fabs(x.x), fabs(x.y));
#else
  return fabs(x);
#endif
}

INLINE int exponent_of(real size) { return size > 0 && isfinite(size) ? ilogb(size) : 0; }

// Part by part, since Oclgrind misreads one exponent for a whole vector.
INLINE number times_two_to(number x, int exponent) {
#if IS_COMPLEX
  return (number)(ldexp(x.x, exponent), ldexp(x.y, exponent));
#else
  return ldexp(x, exponent);
#endif
}

INLINE real squared(number x) { return real_part(multiply(x, conjugate_if(true, x))); }

INLINE number divided(number x, real by) {
#if IS_COMPLEX
  return (number)(quotient(x.x, by), quotient(x.y, by));
#else
  return quotient(x, by);
#endif
}

// x / |x|, or 1 for zero.
INLINE number direction_of(number x) {
  const number near_one = times_two_to(x, -exponent_of(largest_part(x)));
  return is_zero(x) ? from_real(1) : divided(near_one, square_root(squared(near_one)));
}

KERNEL(givens, givens_params) {
  MASK_TRAPS;
  global void *a_at = OPEN_POINTER(a, X_TYPE, 0), *b_at = OPEN_POINTER(b, X_TYPE, 0);
  const number a = load_number(X_TYPE, a_at, 0), b = load_number(X_TYPE, b_at, 0);
  const int exponent = exponent_of(fmax(largest_part(a), largest_part(b)));
  const number f = times_two_to(a, -exponent), g = times_two_to(b, -exponent);
  const real length = square_root(squared(f) + squared(g));

  // r points the way of a; but of real numbers, the way of the larger.
  const bool a_leads = IS_COMPLEX || largest_part(a) > largest_part(b);
  const number back = conjugate_if(true, direction_of(a_leads ? a : b));
  real c = quotient(real_part(multiply(f, back)), length);
  number s = conjugate_if(true, divided(multiply(g, back), length));
  number r = times_two_to(conjugate_if(true, back) * length, exponent);
  if (is_zero(b)) c = 1, s = from_real(0), r = a;
  if (!IS_COMPLEX && is_zero(a) && !is_zero(b)) c = 0, s = from_real(1), r = b;

  store_number(X_TYPE, a_at, 0, r);
  store_number(X_TYPE, OPEN_POINTER(s, X_TYPE, 0), 0, s);
#if IS_COMPLEX
  *(global real *)OPEN_POINTER(c, (IS_DOUBLE ? F64 : F32), 0) = c;
#else
  store_number(X_TYPE, OPEN_POINTER(c, X_TYPE, 0), 0, c);
  store_number(X_TYPE, b_at, 0, a_leads || b == 0 ? s : c != 0 ? quotient(1, c) : 1);
#endif
}
