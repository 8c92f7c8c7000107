// QR, the routines that use it, and lange, against Netlib's LAPACK.
#include "dense.h"

static int work_size = 1 << 16;
static double complex work[1 << 16];

static dense netlib_geqrf(dense a) {
  const dense tau = new_dense(1, a.rows < a.cols ? a.rows : a.cols);
  zgeqrf_(&a.rows, &a.cols, a.values, &a.rows, tau.values, work, &work_size, &(int){0});
  return tau;
}

// A large diagonal keeps the signs of the reflectors clear of rounding.
static dense steady(anyblas_type type, int rows, int cols) {
  const dense a = random_dense(type, rows, cols);
  for (int i = 0; i < rows * cols; i++) a.values[i] /= 2 * sqrt(rows);
  for (int i = 0; i < rows && i < cols; i++) AT(a, i, i) += i % 3 ? 2 : -2;
  round_dense(type, a);
  return a;
}

// Column j goes to the device times 2 to the power of `exponents[j % 3]`, which only scales R.
static void check_geqrf(const char *solver, anyblas_type type, bool row_major, dense values,
                        const int exponents[3]) {
  const int rows = values.rows, cols = values.cols;
  const dense scaled = copy_of(values, AS_IS), tau = netlib_geqrf(values);
  for (int i = 0; i < rows * cols; i++) scaled.values[i] *= ldexp(1, exponents[i / rows % 3]);
  test_matrix *a = placed(type, scaled, random_form(row_major, 1), 0);
  test_matrix *taus = spaced_row(type, new_dense(1, tau.cols));
  assert_ok(anyblas_geqrf(on_device(a), vector_on_device(taus), strict_call(solver)));
  set_item(taus, 0, tau, 0);
  assert_on_device(&taus->array, tolerance_of(type, cols), "tau of %d x %d by %s", rows, cols,
                   solver);
  if (exponents[0]) {
    const dense found = read_back(a);
    for (int j = 0; j < cols; j++)
      for (int i = 0; i <= j && i < rows; i++) AT(found, i, j) *= ldexp(1, -exponents[j % 3]);
    assert_true(distance(found, values) < tolerance_of(type, cols));
  } else {
    set_item(a, 0, values, 0);
    assert_on_device(&a->array, tolerance_of(type, cols), "%d x %d by %s", rows, cols, solver);
  }
  free_dense(NULL);
}

static const int unscaled[3];

static void check_solver(const char *solver, anyblas_type type, bool row_major, int order) {
  const int shapes[][2] = {{1, 1}, {3, 7}, {7, 3}, {order, order}, {order, 21}, {21, order}};
  for (int i = 0; i < LENGTH(shapes); i++)
    check_geqrf(solver, type, row_major, steady(type, shapes[i][0], shapes[i][1]), unscaled);

  const int far = epsilon_of(type) < 1e-10 ? 960 : 100;
  check_geqrf(solver, type, row_major, steady(type, order, 11), (int[]){far, -far, 0});

  // A column that is already reduced, and one of zeros.
  const dense a = steady(type, order, 11);
  for (int i = 0; i < order; i++) AT(a, i, 0) = i == 0, AT(a, i, 5) = 0;
  check_geqrf(solver, type, row_major, a, unscaled);
}

static void own_choice(void **state) {
  seed_random(1);
  FOR_LAPACK_TYPES(type, device_is_gpu() ? LAPACK_TYPES : F64 | C32) {
    check_solver(NULL, type, type == ANYBLAS_C32, device_is_gpu() ? 600 : 200);
    check_geqrf(NULL, type, false, steady(type, 40000, 19), unscaled);
  }
}

static void registers(void **state) {
  seed_random(2);
  FOR_LAPACK_TYPES(type, F32 | C64) check_solver(SMALL_GEQRF, type, type == ANYBLAS_C64, 39);
}

static void groups_that_wait_for_each_other(void **state) {
  seed_random(3);
  if (!can_factor(SMALL_GETRF, 150)) skip();
  FOR_LAPACK_TYPES(type, F64) {
    check_geqrf(SMALL_GEQRF, type, false, steady(type, 100, 13), unscaled);
    check_geqrf(SMALL_GEQRF, type, false, steady(type, 50, 5), (int[]){100, -100, 0});
  }
}

static void pipeline(void **state) {
  seed_random(8);
  if (!can_factor(SMALL_PIPELINE("getrf"), 40)) skip();
  FOR_LAPACK_TYPES(type, F32 | C64)
  check_solver(SMALL_PIPELINE("geqrf"), type, type == ANYBLAS_C64, 46);
}

static void streamed_with_no_scratch(void **state) {
  const uint64_t former = anyblas_set_scratch_limit(0);
  seed_random(4);
  FOR_LAPACK_TYPES(type, F32) {
    check_solver("geqrf_streamed " SMALL_GROUP "; ormqr_streamed group=16 chunk=2", type, false,
                 70);
    check_geqrf(NULL, type, false, steady(type, 300, 70), unscaled);
  }
  anyblas_set_scratch_limit(former);
}

// The first `cols` columns of Q.
static dense netlib_q(dense reflectors, dense tau, int cols) {
  dense q = new_dense(reflectors.rows, cols);
  cblas_zcopy(q.rows * tau.cols, reflectors.values, 1, q.values, 1);
  zungqr_(&q.rows, &cols, &tau.cols, q.values, &q.rows, tau.values, work, &work_size, &(int){0});
  return q;
}

static void forming_and_applying_q(void **state) {
  enum { ROWS = 60, REFLECTORS = 37, COLS = 45 };
  const uint64_t former = anyblas_set_scratch_limit(12000);
  seed_random(5);
  FOR_LAPACK_TYPES(type, C32) {
    const dense v = steady(type, ROWS, REFLECTORS), tau = netlib_geqrf(v),
                q = netlib_q(v, tau, ROWS);
    const anyblas_vector taus = vector_on_device(spaced_row(type, tau));
    for (int i = 0; i < 16; i++) {
      const bool right = i & 4;
      matrix_form form = random_form(false, 1);
      form.operation = i % 4;
      const dense values = right ? random_dense(type, COLS, ROWS) : random_dense(type, ROWS, COLS);
      test_matrix *c = placed(type, values, random_form(false, 1), 0);
      assert_ok(anyblas_unmqr(right ? ANYBLAS_RIGHT : ANYBLAS_LEFT,
                              on_device(placed(type, v, form, 'L')), taus, on_device(c),
                              strict_call(i & 8 ? "ormqr_streamed" : NULL)));
      const dense factor = copy_of(q, form.operation);
      set_item(c, 0, right ? product_of(values, factor) : product_of(factor, values), 0);
      assert_on_device(&c->array, tolerance_of(type, ROWS), "variant %d", i);
    }
    test_matrix *a = placed(type, random_dense(type, ROWS, COLS), random_form(false, 1), 0);
    set_item(a, 0, v, 0);
    assert_ok(anyblas_ungqr(on_device(a), taus, strict_call(NULL)));
    set_item(a, 0, netlib_q(v, tau, COLS), 0);
    assert_on_device(&a->array, tolerance_of(type, ROWS), "ungqr");
  }
  anyblas_set_scratch_limit(former);
}

// Both sides of the system go to the device times `scale`.
static void check_gels(anyblas_type type, dense values, operation op, double scale, int failure) {
  dense system = copy_of(values, op);
  int count = 4, rows = values.rows > values.cols ? values.rows : values.cols, netlib_failure = 0;
  const dense x = random_dense(type, rows, count), b_values = copy_of(x, AS_IS);
  for (int i = 0; i < values.rows * values.cols; i++) values.values[i] *= scale;
  for (int i = 0; i < rows * count; i++) b_values.values[i] *= i % rows < system.rows ? scale : NAN;
  matrix_form form = random_form(false, 1);
  form.operation = op;
  test_matrix *b = placed(type, b_values, random_form(false, 1), 0), *info = integers(1, 1, NULL);
  assert_ok(anyblas_gels(on_device(placed(type, values, form, 0)), on_device(b),
                         vector_on_device(info), strict_call(NULL)));
  zgels_("N", &system.rows, &system.cols, &count, system.values, &system.rows, x.values, &rows,
         work, &work_size, &netlib_failure, 1);
  assert_int_equal(netlib_failure, failure);
  assert_int_equal(creal(read_back(info).values[0]), failure);
  if (failure) return;
  // Below the solutions lie the residuals, in the basis of Q.
  const dense found = read_back(b);
  for (int i = 0; i < rows * count; i++) found.values[i] /= i % rows < system.cols ? 1 : scale;
  if (!(distance(found, x) < tolerance_of(type, rows)))
    fail_msg("%d x %d, operation %d, scale %g", values.rows, values.cols, op, scale);
}

static void gels(void **state) {
  seed_random(6);
  FOR_LAPACK_TYPES(type, C32) {
    for (int i = 0; i < 12; i++)
      check_gels(type, steady(type, i / 4 == 1 ? 20 : 45, i / 4 == 0 ? 20 : 45), i % 4, 1, 0);
    const double far = epsilon_of(type) < 1e-10 ? 0x1p1022 : 0x1p126;
    check_gels(type, steady(type, 45, 20), AS_IS, far, 0);
    check_gels(type, steady(type, 20, 45), AS_IS, 0x1p16 / far, 0);
    check_gels(type, new_dense(45, 20), AS_IS, 1, 0);
    const dense deficient = steady(type, 45, 20);
    for (int i = 0; i < 45; i++) AT(deficient, i, 7) = 0;
    check_gels(type, deficient, AS_IS, 1, 8);
  }
}

static void check_norms(anyblas_type type, dense values, bool row_major) {
  const anyblas_type real = epsilon_of(type) < 1e-10 ? ANYBLAS_F64 : ANYBLAS_F32;
  const anyblas_matrix a = on_device(placed(type, values, random_form(row_major, 1), 0));
  for (anyblas_norm norm = ANYBLAS_NORM_MAX; norm <= ANYBLAS_NORM_FROBENIUS; norm++) {
    test_matrix *result = spaced_row(real, random_dense(real, 1, 1));
    assert_ok(anyblas_lange(norm, a, vector_on_device(result), strict_call(NULL)));
    const double expected = zlange_(&"M1IF"[norm], &values.rows, &values.cols, values.values,
                                    &values.rows, (double *)work, 1);
    *stored_element(result, 0, 0, 0) = expected;
    assert_on_device(&result->array, isfinite(expected) ? 40 * epsilon_of(type) * expected : 0,
                     "norm %d of %d x %d", norm, values.rows, values.cols);
  }
}

static void lange(void **state) {
  const int shapes[][2] = {{0, 3}, {1, 1}, {3, 200}, {5000, 2}, {130, 70}};
  seed_random(7);
  FOR_LAPACK_TYPES(type, F32 | C64) {
    for (int i = 0; i < LENGTH(shapes); i++)
      check_norms(type, random_dense(type, shapes[i][0], shapes[i][1]), i % 2);
    const double far = epsilon_of(type) < 1e-10 ? 0x1p1000 : 0x1p110;
    const double oddities[] = {far, 1 / far, INFINITY, NAN};
    for (int i = 0; i < LENGTH(oddities); i++) {
      const dense a = random_dense(type, 130, 70);
      for (int e = 0; e < 130 * 70; e++) a.values[e] *= i < 2 ? oddities[i] : 1;
      AT(a, 77, 33) = oddities[i];
      check_norms(type, a, false);
    }
    const uint64_t former = anyblas_set_scratch_limit(0);
    check_norms(type, random_dense(type, 130, 70), false);
    anyblas_set_scratch_limit(former);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {DENSE_TEST(own_choice),
                                     DENSE_TEST(registers),
                                     DENSE_TEST(pipeline),
                                     DENSE_TEST(groups_that_wait_for_each_other),
                                     DENSE_TEST(streamed_with_no_scratch),
                                     DENSE_TEST(forming_and_applying_q),
                                     DENSE_TEST(gels),
                                     DENSE_TEST(lange)};
  return RUN_TESTS(tests, argc, argv);
}
