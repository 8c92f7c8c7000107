// Sums of many equal terms, whose rounding errors all go the same way, stay within 1e-4.
#include "support.h"

enum { LONG = 1 << 22 };
#define TILED "gemm_tiled tile_m=16 tile_n=16 tile_k=4 item_m=4 item_n=4 split_k=1"

static anyblas_vector filled(anyblas_type type, int64_t length, double value) {
  array one = ARRAY(type, value);
  const size_t size = anyblas_type_size(type);
  char element[16];
  clEnqueueReadBuffer(test_queue, one.buffer, CL_TRUE, 0, size, element, 0, NULL, NULL);
  cl_mem buffer = clCreateBuffer(test_context, 0, (size_t)length * size, NULL, NULL);
  assert_int_equal(clEnqueueFillBuffer(test_queue, buffer, element, size, 0, (size_t)length * size,
                                       0, NULL, NULL),
                   CL_SUCCESS);
  free_array(&one);
  return anyblas_contiguous(type, buffer, length);
}

static anyblas_matrix as_matrix(anyblas_vector v, int64_t rows, int64_t cols) {
  return anyblas_col_major(v.type, v.buffer, rows, cols);
}

static void expect(array *sums, double exact, const char *what, const char *solver) {
  for (int64_t i = 0; i < sums->count; i++) sums->values[i] = exact;
  assert_on_device(sums, 1e-4 * exact, "%s by %s", what, solver ? solver : "default");
  free_array(sums);
}

static void with_scratch_and_without(void (*check)(const char *solver), const char *solver) {
  check(solver);
  const uint64_t former = anyblas_set_scratch_limit(0);
  check(solver);
  anyblas_set_scratch_limit(former);
}

static void check_gemm(const char *solver, anyblas_type type, int64_t k, bool listed) {
  const anyblas_vector a = filled(type, 2 * k, 0.1), b = filled(type, 2 * k, 1);
  array c = ARRAY(type == ANYBLAS_C32 ? type : ANYBLAS_F32, 1e6, 1e6, 1e6, 1e6);
  const anyblas_matrix out = anyblas_col_major(c.type, c.buffer, 2, 2);
  const anyblas_scalar alpha = anyblas_real(2), beta = anyblas_real(-0.001);
  const int64_t offset = 0;
  assert_ok(listed ? anyblas_gemm_batched(&alpha, as_matrix(a, 2, k), &offset, as_matrix(b, k, 2),
                                          &offset, &beta, out, &offset, 1, strict_call(solver))
                   : anyblas_gemm(alpha, as_matrix(a, 2, k), as_matrix(b, k, 2), beta, out,
                                  strict_call(solver)));
  expect(&c, 2 * (double)k * creal(rounded_to(type, 0.1)) - 1000, "gemm", solver);
  clReleaseMemObject(a.buffer);
  clReleaseMemObject(b.buffer);
}

static void check_sgemm(const char *solver) {
  check_gemm(solver, ANYBLAS_F32, solver ? LONG : 2 * LONG, false);
}

static void matrix_products(void **state) {
  with_scratch_and_without(check_sgemm, NULL);
  with_scratch_and_without(check_sgemm, TILED);
  check_gemm(TILED, ANYBLAS_F32, 20000, false);
  check_gemm(TILED, ANYBLAS_F32, 100000, true);
  check_gemm(NULL, ANYBLAS_F16, LONG, false);
  if (!testing_all()) return;
  check_gemm(NULL, ANYBLAS_C32, LONG, false);
  check_gemm("gemm_cpu block_k=16 split_k=1", ANYBLAS_F32, LONG, false);
  check_gemm("gemm_direct", ANYBLAS_F32, LONG, false);
  check_gemm("gemm_mma_emulated split_k=1; gemm_packed", ANYBLAS_F16, LONG / 16, false);
}

// Every tile of a large C is there, so no slices are taken for speed.
static void deep_products_on_a_matrix_unit(void **state) {
  if (!can_run("gemm_mma")) skip();
  enum { SIDE = 2048 };
  for (int64_t k = 8192; k <= 65536; k *= 8)
    for (int i = 0; i < 12; i++) {
      const anyblas_type type = i % 3 ? ANYBLAS_F16 : ANYBLAS_F32;
      const double x = 0.1 + 0.037 * i, y = 0.7 - 0.011 * i;
      const anyblas_vector a = filled(type, SIDE * k, x), b = filled(type, SIDE * k, y),
                           c = filled(ANYBLAS_F32, SIDE * SIDE, 0);
      anyblas_call *call = strict_call(i % 3 == 2 ? "gemm_mma" : NULL);
      call->flags |= ANYBLAS_MATH_SPLIT;
      assert_ok(anyblas_gemm(anyblas_real(1), as_matrix(a, SIDE, k), as_matrix(b, k, SIDE),
                             anyblas_real(0), as_matrix(c, SIDE, SIDE), call));
      array first = new_array(ANYBLAS_F32, 1, 0);
      first.buffer = c.buffer;
      expect(&first, (double)k * creal(rounded_to(type, x) * rounded_to(type, y)), "gemm",
             call->solver);
      clReleaseMemObject(a.buffer);
      clReleaseMemObject(b.buffer);
    }
}

static void check_gemv(const char *solver, anyblas_type type, int64_t n, double value) {
  const anyblas_vector a = filled(type, 2 * n, value), x = filled(type, n, 1);
  for (int by_rows = 0; by_rows < 2; by_rows++) {
    array y = ARRAY(ANYBLAS_F32, 0, 0);
    assert_ok(anyblas_gemv(
        anyblas_real(1), by_rows ? anyblas_transposed(as_matrix(a, n, 2)) : as_matrix(a, 2, n), x,
        anyblas_real(0), anyblas_contiguous(y.type, y.buffer, 2), strict_call(solver)));
    expect(&y, (double)n * creal(rounded_to(type, value)), "gemv", solver);
  }
  clReleaseMemObject(a.buffer);
  clReleaseMemObject(x.buffer);
}

static void check_sgemv(const char *solver) { check_gemv(solver, ANYBLAS_F32, LONG, 0.1); }

static void matrix_vector_products(void **state) {
  with_scratch_and_without(check_sgemv, NULL);
  check_sgemv("gemv_teams group=4 item_rows=1 depth=2 abreast=2 sharers=2 slices=1");
  check_sgemv("gemv_teams group=4 item_rows=1 depth=2 abreast=2 sharers=2 slices=4096");
  check_sgemv("gemv_direct");
  if (testing_all()) check_gemv(NULL, ANYBLAS_F16, 5L << 26, 1);
}

static void check_reductions(const char *solver) {
  const int64_t n = 1L << (device_is_gpu() && solver ? 22 : 25);
  const anyblas_vector tenth = filled(ANYBLAS_F32, 1, 0.1),
                       x = anyblas_strided(ANYBLAS_F32, tenth.buffer, n, 0, 0);
  array dot = ARRAY(ANYBLAS_F32, 0), norm = ARRAY(ANYBLAS_F32, 0);
  assert_ok(anyblas_dot(x, x, anyblas_element(ANYBLAS_F32, dot.buffer, 0), strict_call(solver)));
  assert_ok(anyblas_nrm2(x, anyblas_element(ANYBLAS_F32, norm.buffer, 0), strict_call(solver)));
  expect(&dot, (double)n * 0.1F * 0.1F, "dot", solver);
  expect(&norm, sqrt((double)n) * 0.1F, "nrm2", solver);
  clReleaseMemObject(tenth.buffer);
}

static void reductions(void **state) {
  with_scratch_and_without(check_reductions, "reduce_lines lanes=2 depth=1 groups=65536");
  check_reductions(NULL);
}

static void convolutions(void **state) {
  enum { CHANNELS = 1 << 16 };
  const anyblas_window window = {
      .channels = CHANNELS, .height = 2, .width = 2, .filter_height = 2, .filter_width = 2};
  const anyblas_vector image = filled(ANYBLAS_F32, 4 * CHANNELS, 0.1),
                       filter = filled(ANYBLAS_F32, 4 * CHANNELS, 1);
  array result = ARRAY(ANYBLAS_F32, 0);
  assert_ok(anyblas_convgemm(window, 1, image, 1, filter,
                             anyblas_element(ANYBLAS_F32, result.buffer, 0),
                             strict_call("convolution_direct")));
  expect(&result, 4.0 * CHANNELS * 0.1F, "convgemm", "convolution_direct");
  clReleaseMemObject(image.buffer);
  clReleaseMemObject(filter.buffer);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(matrix_products),
                                     cmocka_unit_test(deep_products_on_a_matrix_unit),
                                     cmocka_unit_test(matrix_vector_products),
                                     cmocka_unit_test(reductions), cmocka_unit_test(convolutions)};
  return RUN_TESTS(tests, argc, argv);
}
