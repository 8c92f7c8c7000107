// im2col, col2im and convgemm.
#include "clblast/calls.h"

// In elements, for one image and one filter.
typedef struct extents {
  uint64_t image, filter, places;
} extents;

// 0 where the filter does not fit.
static uint64_t places_along(int64_t size, int64_t filter, int64_t pad, int64_t stride,
                             int64_t dilation) {
  const uint64_t padded = saturated_sum((uint64_t)size, saturated_product((uint64_t)pad, 2));
  const uint64_t reach = saturated_product((uint64_t)dilation, (uint64_t)filter - 1);
  return reach < padded ? (padded - reach - 1) / (uint64_t)stride + 1 : 0;
}

static uint64_t volume(int64_t channels, int64_t height, int64_t width) {
  return saturated_product((uint64_t)channels,
                           saturated_product((uint64_t)height, (uint64_t)width));
}

static int measure(convolution *c, extents *e) {
  anyblas_window *w = &c->window;
  if (c->mode == CLBlastKernelModeConvolution)
    w->flags = ANYBLAS_FLIP_FILTER;
  else if (c->mode != CLBlastKernelModeCrossCorrelation)
    return CLBlastInvalidValue;
  const int64_t positive[] = {w->channels,      w->height,       w->width,
                              w->filter_height, w->filter_width, w->stride_y,
                              w->stride_x,      w->dilation_y,   w->dilation_x};
  for (size_t i = 0; i < sizeof positive / sizeof *positive; i++)
    if (positive[i] < 1) return CLBlastInvalidDimension;
  e->image = volume(w->channels, w->height, w->width);
  e->filter = volume(w->channels, w->filter_height, w->filter_width);
  e->places = saturated_product(
      places_along(w->height, w->filter_height, w->pad_y, w->stride_y, w->dilation_y),
      places_along(w->width, w->filter_width, w->pad_x, w->stride_x, w->dilation_x));
  return e->places ? CLBlastSuccess : CLBlastInvalidDimension;
}

// Sets *code if it is the first operand to be at fault.
static anyblas_vector checked(const convolution *c, char letter, placement place, uint64_t length,
                              int *code) {
  const uint64_t end = saturated_sum((uint64_t)place.offset, length);
  if (!*code)
    *code =
        code_of_buffer(letter, place.memory, saturated_product(end, anyblas_type_size(c->type)));
  return anyblas_strided(c->type, place.memory, (int64_t)length, place.offset, 1);
}

static int run_unfolding(convolution *c, bool folds_back, const anyblas_call *call) {
  extents e = {0};
  int code = measure(c, &e);
  const anyblas_vector image = checked(c, 'A', c->image, e.image, &code);
  const anyblas_vector columns =
      checked(c, 'B', c->columns, saturated_product(e.filter, e.places), &code);
  if (code) return code;
  const anyblas_status status = folds_back ? anyblas_col2im(c->window, columns, image, call)
                                           : anyblas_im2col(c->window, image, columns, call);
  return status ? code_of_last_error(&clblast_dialect) : CLBlastSuccess;
}

CLBlastStatusCode run_im2col(const char *name, convolution *c, cl_command_queue *queue,
                             cl_event *event) {
  USE_BUILD_OPTIONS;
  const anyblas_call call = call_on(queue, event);
  return tallied(name, call.queue, run_unfolding(c, false, &call));
}

CLBlastStatusCode run_col2im(const char *name, convolution *c, cl_command_queue *queue,
                             cl_event *event) {
  USE_BUILD_OPTIONS;
  const anyblas_call call = call_on(queue, event);
  return tallied(name, call.queue, run_unfolding(c, true, &call));
}

CLBlastStatusCode run_convgemm(const char *name, convolution *c, cl_command_queue *queue,
                               cl_event *event) {
  USE_BUILD_OPTIONS;
  const anyblas_call call = call_on(queue, event);
  const uint64_t image_count = (uint64_t)c->image_count, filter_count = (uint64_t)c->filter_count;
  extents e = {0};
  int code = !image_count    ? CLBlastInvalidBatchCount
             : !filter_count ? CLBlastInvalidDimension
                             : measure(c, &e);
  const uint64_t outputs =
      saturated_product(saturated_product(image_count, filter_count), e.places);
  const anyblas_vector images =
      checked(c, 'A', c->image, saturated_product(image_count, e.image), &code);
  const anyblas_vector filters =
      checked(c, 'B', c->filters, saturated_product(filter_count, e.filter), &code);
  const anyblas_vector result = checked(c, 'C', c->result, outputs, &code);
  if (!code &&
      anyblas_convgemm(c->window, c->image_count, images, c->filter_count, filters, result, &call))
    code = code_of_last_error(&clblast_dialect);
  return tallied(name, call.queue, code);
}
