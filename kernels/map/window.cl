// A filter sliding over images: see src/blas/window.h. A tap is one (channel, filter y, filter x).

// At place p, tap t of the filter lies on pixel origin + p stride + t dilation.
typedef struct {
  index_t size, taps, places, origin, stride, dilation;
} axis;

INLINE axis open_axis(axis_params a) {
  return (axis){(index_t)a.size,   (index_t)a.taps,   (index_t)a.places,
                (index_t)a.origin, (index_t)a.stride, (index_t)a.dilation};
}

INLINE index_t pixel_of(axis a, index_t place, index_t tap) {
  return a.origin + place * a.stride + tap * a.dilation;
}

INLINE bool is_within(axis a, index_t pixel) { return pixel >= 0 && pixel < a.size; }

// The place at which a tap lies on a pixel, or -1.
INLINE index_t place_of(axis a, index_t pixel, index_t tap) {
  const index_t distance = pixel - a.origin - tap * a.dilation;
  const index_t place = a.stride == 1 ? distance : distance / a.stride;
  return distance >= 0 && place * a.stride == distance && place < a.places ? place : -1;
}

// Zero outside the image.
INLINE number pixel_at(view image, axis y, axis x, index_t channel, index_t row, index_t col) {
  if (!is_within(y, row) || !is_within(x, col)) return from_real(0);
  const index_t at = (channel * y.size + row) * x.size + col;
  return conjugate_if(image.conjugated, load_number(image.type, image.base, at));
}
