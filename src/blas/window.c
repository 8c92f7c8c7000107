#include "blas/problem.h"

// A contiguous vector as a batch of column-major matrices. No one has checked the buffer of an
// empty one.
static view reshaped(view v, int64_t rows, int64_t cols, int64_t batch) {
  if (is_empty(&v)) v.buffer = NULL;
  v.rows = rows;
  v.cols = cols;
  v.col_stride = rows;
  v.batch_stride = batch > 1 ? rows * cols : 0;
  return v;
}

problem ab_unfold_problem(window w, view image, view columns, bool folds) {
  if (is_empty(folds ? &image : &columns)) return ab_nothing();
  return (problem){PROBLEM_UNFOLD,
                   .unfold = {w, folds, reshaped(image, image.rows, 1, 1),
                              reshaped(columns, window_places(&w), window_taps(&w), 1), 0, 1}};
}

static bool is_identity(const axis *a) { return a->taps == 1 && a->origin == 0 && a->stride == 1; }

bool ab_is_identity(const window *w) { return is_identity(&w->y) && is_identity(&w->x); }

problem ab_convolution_problem(window w, int64_t image_count, view images, int64_t filter_count,
                               view filters, view result, fusion fused) {
  if (is_empty(&result)) return ab_nothing();
  const int64_t places = window_places(&w), taps = window_taps(&w);
  filters = reshaped(filters, taps, filter_count, 1);
  result = reshaped(result, places, filter_count, image_count);

  if (taps == 0 || ab_is_identity(&w))
    return ab_fused_gemm_problem(&(gemm_problem){ONE, ZERO,
                                                 reshaped(images, places, taps, image_count),
                                                 filters, result, image_count, .fusion = fused});
  return (problem){PROBLEM_CONVOLUTION,
                   .convolution = {w, reshaped(images, window_pixels(&w), 1, image_count), filters,
                                   result, image_count, fused}};
}
