// Making the reflector that takes a column (alpha, x) to (beta, 0), with LAPACK's signs.
//
// The column is first multiplied by a power of two, `zoom`, that brings its norm near 1. Then
// neither its squares nor its products with other columns overflow or underflow. One column's zoom
// usually serves the next; if not, the sums are formed again.

#if IS_DOUBLE
#define NORM_SLACK 0x1p60
#define ZOOM_LEAP 0x1p500
#define MOST_ZOOM 0x1p1000
#else
#define NORM_SLACK 0x1p24f
#define ZOOM_LEAP 0x1p60f
#define MOST_ZOOM 0x1p120f
#endif

// More tries than a column can need, however often its zoom changes.
#define MOST_ZOOMS 8

INLINE real squared_magnitude(number x) { return real_part(multiply(conjugate_if(true, x), x)); }

// `squares` is the squared norm under `zoom`. The result is the same zoom if that will do.
INLINE real better_zoom(real zoom, real squares) {
  if (!(squares < 1 / NORM_SLACK || squares > NORM_SLACK)) return zoom;
  const real change = squares == 0     ? ZOOM_LEAP
                      : isinf(squares) ? 1 / ZOOM_LEAP
                                       : ldexp((real)1, -ilogb(squares) / 2);
  return clamp(zoom * change, 1 / MOST_ZOOM, MOST_ZOOM);
}

typedef struct {
  number beta, tau;
  number scale; // turns the zoomed x into the reflector's vector
} reflector;

// `tail` is the squared norm of the zoomed x.
INLINE reflector make_reflector(number alpha, real tail, real zoom) {
  const number zoomed = alpha * zoom;
  if ((tail == 0) & (!IS_COMPLEX | (part_of(alpha, 1) == 0)))
    return (reflector){alpha, from_real(0), from_real(0)};
  const real beta = -copysign(square_root(squared_magnitude(zoomed) + tail), real_part(zoomed));
  const number gap = zoomed - from_real(beta);
  return (reflector){from_real(beta / zoom), -divide_closely(gap, from_real(beta)),
                     divide_closely(from_real(1), gap)};
}
