// OpenCL lets a float root or quotient be off by a few last places, so that the norm of {3, 4} need
// not be 5. One step of Newton's method mends that. Arguments must be far from overflow.

INLINE real square_root(real x) {
  const real root = sqrt(x);
  return root > 0 && isfinite(root) ? root + fma(-root, root, x) / (2 * root) : root;
}

INLINE real quotient(real a, real b) {
  const real q = a / b;
  return q != 0 && isfinite(q) ? q + fma(-q, b, a) / b : q;
}
