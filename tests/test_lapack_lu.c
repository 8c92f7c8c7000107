// LU, and the routines that use it, against Netlib's LAPACK.
#include "dense.h"

#include <limits.h>

enum { MOST_ORDER = 2400 };
static int pivots[MOST_ORDER];

static int netlib_getrf(dense a) {
  int info = 0;
  zgetrf_(&a.rows, &a.cols, a.values, &a.rows, pivots, &info);
  return info;
}

// `items` are the matrices of a batch.
static void check_getrf(const char *solver, anyblas_type type, bool row_major, const dense *items,
                        int batch) {
  const int rows = items->rows, cols = items->cols;
  test_matrix *a = placed(type, items[0], random_form(row_major, batch), 0);
  test_matrix *p = integers(rows < cols ? rows : cols, batch, NULL),
              *info = integers(1, batch, NULL);
  for (int i = 0; i < batch; i++) set_item(a, i, items[i], 0);
  const anyblas_matrix matrix = on_device(a);
  const anyblas_vector to = vector_on_device(p), status = vector_on_device(info);
  assert_ok(batch > 1
                ? anyblas_getrf_strided_batched(matrix, to, status, batch, strict_call(solver))
                : anyblas_getrf(matrix, to, status, strict_call(solver)));
  for (int i = 0; i < batch; i++) {
    set_integers(info, i, &(int){netlib_getrf(items[i])});
    set_integers(p, i, pivots);
    set_item(a, i, items[i], 0);
  }
  assert_on_device(&p->array, 0, "pivots of %d x %d by %s", rows, cols, solver);
  assert_on_device(&info->array, 0, "info of %d x %d by %s", rows, cols, solver);
  assert_on_device(&a->array, tolerance_of(type, cols), "%d x %d by %s", rows, cols, solver);
  free_dense(NULL);
}

static void check_shape(const char *solver, anyblas_type type, bool row_major, int rows, int cols,
                        int batch) {
  dense items[40];
  for (int i = 0; i < batch; i++) items[i] = shuffled_dominant(type, rows, cols);
  check_getrf(solver, type, row_major, items, batch);
}

static void check_solver(const char *solver, anyblas_type type, bool row_major, int order) {
  const int shapes[][2] = {{1, 1}, {3, 7}, {7, 3}, {order, order}, {order, 21}, {21, order}};
  for (int i = 0; i < LENGTH(shapes); i++)
    check_shape(solver, type, row_major, shapes[i][0], shapes[i][1], 1);

  // Two columns of zeros: info names the first, and the factorization goes on.
  dense a = shuffled_dominant(type, order, order);
  for (int i = 0; i < order; i++) AT(a, i, order - 9) = AT(a, i, order - 1) = 0;
  check_getrf(solver, type, row_major, &a, 1);

  // Of equal pivots the first wins, counted after earlier exchanges.
  a = new_dense(order, 3);
  for (int i = 0; i < order; i++) AT(a, i, 1) = i != order - 2, AT(a, i, 2) = i % 3;
  AT(a, order - 2, 0) = 1;
  check_getrf(solver, type, row_major, &a, 1);
}

static void own_choice(void **state) {
  seed_random(1);
  FOR_LAPACK_TYPES(type, device_is_gpu() ? LAPACK_TYPES : F64 | C32) {
    check_solver(NULL, type, type == ANYBLAS_C32, device_is_gpu() ? 700 : 300);
    for (int order = 4; order <= 128; order = device_is_gpu() ? order * 3 / 2 : order * 9)
      check_shape(NULL, type, false, order, order, 37);
  }
}

static void registers(void **state) {
  seed_random(2);
  FOR_LAPACK_TYPES(type, F32 | C64) {
    const bool row_major = type == ANYBLAS_C64;
    check_solver(SMALL_GETRF "; " SMALL_LASWP, type, row_major, 61);
    check_shape(SMALL_GETRF "; " SMALL_LASWP, type, row_major, 40, 33, 3);
  }
  check_shape("getrf_registers width=8 strip=8 group=32 team=8", ANYBLAS_F32, false, 7, 7, 11);
}

static void groups_that_wait_for_each_other(void **state) {
  seed_random(3);
  if (!can_factor(SMALL_GETRF, 150)) skip();
  FOR_LAPACK_TYPES(type, F64) {
    check_shape(SMALL_GETRF, type, false, 150, 13, 1);
    check_shape(SMALL_GETRF, type, false, 70, 70, 1);
  }
}

static void pipeline(void **state) {
  seed_random(8);
  if (!can_factor(SMALL_PIPELINE("getrf"), 40)) skip();
  FOR_LAPACK_TYPES(type, F32 | C64) {
    check_solver(SMALL_PIPELINE("getrf") "; " SMALL_LASWP, type, type == ANYBLAS_C64, 46);

    // Pivots whose reciprocals would overflow, or lose bits. Powers of two leave L as it is.
    const int far = epsilon_of(type) < 1e-10 ? 1020 : 124;
    const dense values = new_dense(4, 2);
    for (int i = 0; i < 4; i++)
      AT(values, i, 0) = ldexp(12 >> i, -far - 12),
                    AT(values, i, 1) = i ? ldexp(12 >> (i - 1), far) : 0;
    test_matrix *a = placed(type, values, random_form(false, 1), 0);
    assert_ok(anyblas_getrf(on_device(a), vector_on_device(integers(2, 1, NULL)),
                            vector_on_device(integers(1, 1, NULL)),
                            strict_call(SMALL_PIPELINE("getrf") "; " SMALL_LASWP)));
    const dense found = read_back(a);
    assert_true(AT(found, 1, 0) == 0.5 && AT(found, 2, 0) == 0.25 && AT(found, 2, 1) == 0.5);
  }
}

static void streamed(void **state) {
  seed_random(4);
  FOR_LAPACK_TYPES(type, F32) {
    check_solver("getrf_streamed " SMALL_GROUP, type, false, 83);
    check_shape("getrf_streamed group=1; laswp_direct", type, false, 50, 50, 2);
  }
}

static void nan_ends_with_pivots_in_range(void **state) {
  enum { ORDER = 45 };
  const char *const solvers[] = {NULL, SMALL_GETRF, SMALL_PIPELINE("getrf")};
  for (int s = 0; s < LENGTH(solvers); s++) {
    if (!can_factor(solvers[s], ORDER)) continue;
    const dense values = random_dense(ANYBLAS_F32, ORDER, ORDER);
    AT(values, 7, 2) = NAN;
    AT(values, 9, 1) = INFINITY;
    test_matrix *a = placed(ANYBLAS_F32, values, random_form(false, 1), 0);
    test_matrix *p = integers(ORDER, 1, NULL);
    assert_ok(anyblas_getrf(on_device(a), vector_on_device(p),
                            vector_on_device(integers(1, 1, NULL)), strict_call(solvers[s])));
    const dense found = read_back(p);
    for (int i = 0; i < ORDER; i++) assert_in_range(creal(found.values[i]), i + 1, ORDER);
    assert_true(isnan(creal(AT(read_back(a), ORDER - 1, ORDER - 1))));
  }
}

static void laswp_skips_pivots_out_of_range(void **state) {
  enum { ROWS = 50, COLS = 11, FIRST = 5, COUNT = 37 };
  const int wild[] = {0, -1, ROWS + 1, INT_MAX, INT_MIN};
  seed_random(5);
  for (int i = 0; i < 8; i++) {
    const bool backward = i & 1;
    for (int n = 0; n < COUNT; n++) pivots[n] = n % 7 ? 1 + random_below(ROWS) : wild[n / 7 % 5];
    const dense values = random_dense(ANYBLAS_F32, ROWS, COLS);
    test_matrix *a = placed(ANYBLAS_F32, values, random_form(i & 2, 1), 0);
    assert_ok(anyblas_laswp(on_device(a), FIRST, vector_on_device(integers(COUNT, 1, pivots)),
                            backward ? ANYBLAS_BACKWARD : ANYBLAS_FORWARD,
                            strict_call(i & 4 ? SMALL_LASWP : NULL)));
    for (int step = 0; step < COUNT; step++) {
      const int n = backward ? COUNT - 1 - step : step;
      if (n % 7)
        cblas_zswap(COLS, &AT(values, FIRST + n, 0), ROWS, &AT(values, pivots[n] - 1, 0), ROWS);
    }
    set_item(a, 0, values, 0);
    assert_on_device(&a->array, 0, "variant %d", i);
  }
}

static void getrs(void **state) {
  enum { BATCH = 3 };
  int order = 37, count = 5, info = 0;
  seed_random(6);
  FOR_LAPACK_TYPES(type, C32)
  for (operation op = AS_IS; op <= CONJUGATE; op++) {
    matrix_form form = random_form(op == TRANSPOSE, BATCH);
    form.operation = op;
    test_matrix *a = placed(type, new_dense(order, order), form, 0),
                *p = integers(order, BATCH, NULL);
    test_matrix *b = placed(type, new_dense(order, count), random_form(op == ADJOINT, BATCH), 0);
    dense solutions[BATCH];
    for (int i = 0; i < BATCH; i++) {
      const dense lu = shuffled_dominant(type, order, order);
      solutions[i] = random_dense(type, order, count);
      set_item(b, i, product_of(copy_of(lu, op), solutions[i]), 0);
      info |= netlib_getrf(lu);
      set_item(a, i, lu, 0);
      set_integers(p, i, pivots);
    }
    assert_ok(anyblas_getrs_strided_batched(on_device(a), vector_on_device(p), on_device(b), BATCH,
                                            strict_call(NULL)));
    for (int i = 0; i < BATCH; i++) set_item(b, i, solutions[i], 0);
    assert_on_device(&b->array, tolerance_of(type, order), "operation %d", op);
  }
  assert_int_equal(info, 0);
}

// With little scratch, both go through it in several blocks.
static void gesv_and_getri(void **state) {
  int order = 70, count = 45, size = order * order;
  const uint64_t former = anyblas_set_scratch_limit(16000);
  seed_random(7);
  FOR_LAPACK_TYPES(type, F64)
  for (int i = 0; i < 4; i++) {
    const dense lu = shuffled_dominant(type, order, order), x = random_dense(type, order, count);
    for (int row = 0; row < order && i & 1; row++) AT(lu, row, 40) = 0;
    test_matrix *a = placed(type, lu, random_form(i & 2, 1), 0), *p = integers(order, 1, NULL);
    test_matrix *b = placed(type, x, random_form(i & 2, 1), 0), *info = integers(1, 1, NULL);
    assert_ok(anyblas_gesv(on_device(a), vector_on_device(p), on_device(b), vector_on_device(info),
                           strict_call(NULL)));
    int failure = netlib_getrf(lu);
    assert_int_equal(failure, i & 1 ? 41 : 0);
    set_integers(info, 0, &failure);
    if (!failure)
      zgetrs_("N", &order, &count, lu.values, &order, pivots, x.values, &order, &failure, 1);
    set_item(b, 0, x, 0);
    assert_on_device(&info->array, 0, "gesv's info");
    assert_on_device(&b->array, failure ? 0 : tolerance_of(type, order), "gesv %d", i);

    round_dense(type, lu);
    a = placed(type, lu, random_form(i & 2, 1), 0);
    info = integers(1, 1, NULL);
    assert_ok(anyblas_getri(on_device(a), vector_on_device(integers(order, 1, pivots)),
                            vector_on_device(info), strict_call(NULL)));
    zgetri_(&order, lu.values, &order, pivots, new_dense(size, 1).values, &size, &failure);
    set_integers(info, 0, &failure);
    set_item(a, 0, lu, 0);
    assert_on_device(&info->array, 0, "getri's info");
    assert_on_device(&a->array, failure ? 0 : tolerance_of(type, order), "getri %d", i);
  }
  anyblas_set_scratch_limit(former);
}

static void empty_matrices_succeed(void **state) {
  test_matrix *info = integers(1, 3, NULL);
  assert_ok(anyblas_getrf_strided_batched(anyblas_col_major(ANYBLAS_F32, NULL, 5, 0),
                                          anyblas_contiguous(ANYBLAS_I32, NULL, 0),
                                          vector_on_device(info), 3, strict_call(NULL)));
  for (int i = 0; i < 3; i++) set_integers(info, i, &(int){0});
  assert_on_device(&info->array, 0, "info");
}

static void bad_arguments(void **state) {
  const anyblas_matrix a = on_device(placed(ANYBLAS_F32, new_dense(4, 4), (matrix_form){0}, 0));
  const anyblas_vector p = vector_on_device(integers(4, 1, NULL));
  const anyblas_vector info = vector_on_device(integers(1, 1, NULL));
  anyblas_matrix half = a, wide = a;
  half.type = ANYBLAS_F16;
  wide.rows = 3;
  anyblas_vector floats = p, within = p;
  floats.type = ANYBLAS_F32;
  within.length = 1;
  const anyblas_call *call = strict_call(NULL);
  assert_refused(anyblas_getrf(half, p, info, call), ANYBLAS_BAD_TYPE,
                 "takes f32, f64, c32 or c64");
  assert_refused(anyblas_getrf(a, floats, info, call), ANYBLAS_BAD_TYPE, "must be i32");
  assert_refused(anyblas_getrf(wide, p, info, call), ANYBLAS_BAD_SIZE, "A's shorter side");
  assert_refused(anyblas_getrf(anyblas_transposed(a), p, info, call), ANYBLAS_BAD_ARGUMENT,
                 "transposed");
  assert_refused(anyblas_getrf(a, p, within, call), ANYBLAS_BAD_ARGUMENT, "info overlaps pivots");
  assert_refused(anyblas_getrs(a, p, a, call), ANYBLAS_BAD_ARGUMENT, "B overlaps A");
  assert_refused(anyblas_getri(wide, p, info, call), ANYBLAS_BAD_SIZE, "must be square");
  assert_refused(anyblas_laswp(a, 1, p, ANYBLAS_FORWARD, call), ANYBLAS_BAD_SIZE,
                 "within A's 4 rows");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {DENSE_TEST(own_choice),
                                     DENSE_TEST(registers),
                                     DENSE_TEST(groups_that_wait_for_each_other),
                                     DENSE_TEST(pipeline),
                                     DENSE_TEST(streamed),
                                     DENSE_TEST(nan_ends_with_pivots_in_range),
                                     DENSE_TEST(laswp_skips_pivots_out_of_range),
                                     DENSE_TEST(getrs),
                                     DENSE_TEST(gesv_and_getri),
                                     DENSE_TEST(empty_matrices_succeed),
                                     DENSE_TEST(bad_arguments)};
  return RUN_TESTS(tests, argc, argv);
}
