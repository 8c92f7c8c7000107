// A filter sliding over images. A tap is one (channel, filter y, filter x), and a place is one
// (out y, out x) at which the filter stops.
#pragma once

#include "blas/fusion.h"

struct problem;

// At place p, tap t lies on pixel origin + p stride + t dilation. A flipped filter has a negative
// dilation.
typedef struct axis {
  int64_t size, taps, places, origin, stride, dilation;
} axis;

typedef struct window {
  int64_t channels;
  axis y, x;
} window;

static inline int64_t window_pixels(const window *w) {
  return saturated_multiply(w->channels, saturated_multiply(w->y.size, w->x.size));
}
static inline int64_t window_taps(const window *w) {
  return saturated_multiply(w->channels, saturated_multiply(w->y.taps, w->x.taps));
}
static inline int64_t window_places(const window *w) {
  return saturated_multiply(w->y.places, w->x.places);
}

// Whether an image is its own columns, as under a 1 x 1 filter.
bool ab_is_identity(const window *w);

// columns(i, tap) = the pixel under the tap at place first_place + i, for a batch of images.
// Folding adds all the columns back into one image.
typedef struct unfold_problem {
  window window;
  bool folds;
  view image, columns;
  int64_t first_place, batch;
} unfold_problem;

// For each image, result (places x filters) = its columns times filters (taps x filters).
typedef struct convolution_problem {
  window window;
  view images, filters, result;
  int64_t batch;
  fusion fusion;
} convolution_problem;

// These take contiguous vectors.
struct problem ab_unfold_problem(window w, view image, view columns, bool folds);
struct problem ab_convolution_problem(window w, int64_t image_count, view images,
                                      int64_t filter_count, view filters, view result,
                                      fusion fused);
