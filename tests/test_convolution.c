// im2col, col2im and convgemm against their definitions and Netlib's GEMM.
#include "level2.h"

#include <stdlib.h>

static const anyblas_window windows[] = {{2, 5, 4, 3, 3},
                                         {3, 21, 40, 3, 3, 1, 1},
                                         {2, 9, 30, 2, 5, 3, 0, 2, 3, 1, 2, ANYBLAS_FLIP_FILTER},
                                         {1, 37, 45, 3, 2, 2, 9, 1, 1, 3, 2, ANYBLAS_FLIP_FILTER},
                                         {5, 8, 8, 1, 1, 0, 0, 2, 2},
                                         {8, 8, 16, 1, 1},
                                         {2, 0, 3, 1, 3, 1, 0},
                                         {0, 4, 4, 3, 3}};

static int64_t or_one(int64_t step) { return step ? step : 1; }

// For each element of the columns, the pixel that it comes from, or -1.
typedef struct sources {
  int pixels, places, taps, *of;
} sources;

static sources sources_of(anyblas_window w) {
  const int64_t down = (w.height + 2 * w.pad_y - or_one(w.dilation_y) * (w.filter_height - 1) - 1) /
                           or_one(w.stride_y) +
                       1;
  const int64_t across = (w.width + 2 * w.pad_x - or_one(w.dilation_x) * (w.filter_width - 1) - 1) /
                             or_one(w.stride_x) +
                         1;
  const int area = (int)(w.filter_height * w.filter_width);
  sources s = {(int)(w.channels * w.height * w.width), (int)(down * across),
               (int)w.channels * area};
  s.of = malloc(sizeof(int) * (size_t)(s.places * s.taps + 1));
  for (int tap = 0; tap < s.taps; tap++)
    for (int place = 0; place < s.places; place++) {
      const int within = w.flags ? area - 1 - tap % area : tap % area;
      const int64_t y = place / across * or_one(w.stride_y) +
                        within / w.filter_width * or_one(w.dilation_y) - w.pad_y;
      const int64_t x = place % across * or_one(w.stride_x) +
                        within % w.filter_width * or_one(w.dilation_x) - w.pad_x;
      const bool inside = y >= 0 && y < w.height && x >= 0 && x < w.width;
      s.of[tap * s.places + place] = inside ? (int)((tap / area * w.height + y) * w.width + x) : -1;
    }
  return s;
}

static void unfold_on_host(const sources *s, const double complex *image, double complex *columns) {
  for (int i = 0; i < s->places * s->taps; i++) columns[i] = s->of[i] < 0 ? 0 : image[s->of[i]];
}

static spaced_vector tensor(anyblas_type type, int length, double complex (*value)(anyblas_type)) {
  return new_spaced_vector(type, length, 8, 1, 1, value, UNWRITTEN);
}

static void check_unfolding(const char *solver, anyblas_type type, int w) {
  const sources s = sources_of(windows[w]);
  spaced_vector image = tensor(type, s.pixels, small_integer),
                columns = tensor(type, s.places * s.taps, NULL);
  assert_ok(anyblas_im2col(windows[w], spaced_on_device(&image), spaced_on_device(&columns),
                           strict_call(solver)));
  unfold_on_host(&s, lowest_element(&image, 0), lowest_element(&columns, 0));
  assert_on_device(&columns.array, 0, "im2col, window %d", w);

  for (int i = 0; i < columns.length; i++)
    lowest_element(&columns, 0)[i] = s.of[i] < 0 ? UNREAD : small_integer(type);
  assert_ok(anyblas_col2im(windows[w], spaced_on_device(&columns), spaced_on_device(&image),
                           strict_call(solver)));
  for (int i = 0; i < columns.length; i++)
    if (s.of[i] >= 0) lowest_element(&image, 0)[s.of[i]] += lowest_element(&columns, 0)[i];
  assert_on_device(&image.array, 0, "col2im, window %d", w);
  free_array(&image.array);
  free_array(&columns.array);
  free(s.of);
}

static void unfolding(void **state) {
  seed_random(1);
  for (int w = 0; w < LENGTH(windows); w++) {
    FOR_TYPES(type, F16 | F32) check_unfolding(NULL, type, w);
    FOR_TYPES(type, C64) check_unfolding("unfold_direct group=32 run=1", type, w);
  }
}

static anyblas_report check_convolution(const char *solver, anyblas_type type,
                                        anyblas_type result_type, int w) {
  enum { IMAGES = 5, FILTERS = 6 };
  const sources s = sources_of(windows[w]);
  spaced_vector images = tensor(type, IMAGES * s.pixels, small_integer),
                filters = tensor(type, FILTERS * s.taps, small_integer);
  spaced_vector result = tensor(result_type, IMAGES * FILTERS * s.places, NULL);
  anyblas_report report = {0};
  anyblas_call call = *strict_call(solver);
  call.report = &report;
  assert_ok(anyblas_convgemm(windows[w], IMAGES, spaced_on_device(&images), FILTERS,
                             spaced_on_device(&filters), spaced_on_device(&result), &call));
  array columns = new_array(type, (int64_t)s.places * s.taps, 0);
  for (int i = 0; i < IMAGES; i++) {
    unfold_on_host(&s, lowest_element(&images, 0) + i * s.pixels, columns.values);
    cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, s.places, FILTERS, s.taps,
                &(double complex){1}, columns.values, s.places, lowest_element(&filters, 0),
                (int)or_one(s.taps), &(double complex){0},
                lowest_element(&result, 0) + i * FILTERS * s.places, s.places);
  }
  assert_on_device(&result.array, 0, "\"%s\": window %d", solver ? solver : "", w);
  free_array(&columns);
  free_array(&images.array);
  free_array(&filters.array);
  free_array(&result.array);
  free(s.of);
  return report;
}

static void convolution(void **state) {
  seed_random(2);
  for (int w = 0; w < LENGTH(windows); w++) {
    FOR_TYPES(type, F16 | F32) check_convolution(NULL, type, type, w);
    FOR_TYPES(type, C32) check_convolution("convolution_direct", type, type, w);
    check_convolution("convolution_gemm slab_kib=9", ANYBLAS_F32, ANYBLAS_F32, w);
  }
  assert_int_equal(check_convolution(NULL, ANYBLAS_F32, ANYBLAS_F32, 5).steps, 1);
}

static void little_scratch(void **state) {
  const uint64_t former = anyblas_set_scratch_limit(0);
  seed_random(3);
  assert_string_equal(check_convolution(NULL, ANYBLAS_BF16, ANYBLAS_F32, 1).solver,
                      "convolution_direct");
  anyblas_set_scratch_limit(60000);
  const anyblas_report report = check_convolution(NULL, ANYBLAS_F32, ANYBLAS_F32, 1);
  assert_string_equal(report.solver, "convolution_gemm");
  assert_in_range(report.scratch_bytes, 1, 60000);
  anyblas_set_scratch_limit(former);
}

static void argument_errors(void **state) {
  const anyblas_vector image = anyblas_contiguous(ANYBLAS_F32, NULL, 16),
                       columns = anyblas_contiguous(ANYBLAS_F32, NULL, 36);
  const anyblas_window good = {1, 4, 4, 3, 3};
  const anyblas_call *call = strict_call(NULL);
  assert_refused(anyblas_im2col((anyblas_window){1, 4, 4, 0, 3}, image, columns, call),
                 ANYBLAS_BAD_SIZE, "filter_height is 0");
  assert_refused(
      anyblas_im2col((anyblas_window){1, 4, 4, 3, 3, 0, INT64_MAX}, image, columns, call),
      ANYBLAS_BAD_SIZE, "pad_x");
  assert_refused(
      anyblas_im2col((anyblas_window){1, 4, 4, 3, 3, .dilation_x = 2}, image, columns, call),
      ANYBLAS_BAD_SIZE, "filter's width is 5");
  assert_refused(anyblas_im2col((anyblas_window){1, 4, 4, 3, 3, .flags = 2}, image, columns, call),
                 ANYBLAS_BAD_ARGUMENT, "unknown flag");
  assert_refused(anyblas_col2im(good, image, image, call), ANYBLAS_BAD_SIZE,
                 "columns is 16, but the window needs 36");
  assert_refused(anyblas_col2im(good, columns, anyblas_strided(ANYBLAS_F32, NULL, 16, 0, 2), call),
                 ANYBLAS_BAD_INCREMENT, "must be 1");
  assert_refused(anyblas_convgemm(good, -1, image, 4, columns, image, call), ANYBLAS_BAD_BATCH,
                 "image_count");
  assert_refused(anyblas_convgemm(good, 1, image, 4, columns, columns, call), ANYBLAS_BAD_SIZE,
                 "result is 36, but the window needs 16");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(unfolding), cmocka_unit_test(convolution),
                                     cmocka_unit_test(little_scratch),
                                     cmocka_unit_test(argument_errors)};
  return RUN_TESTS(tests, argc, argv);
}
