// Cholesky's factorization, the routines that use it, and trtri, against Netlib's LAPACK.
#include "dense.h"

static int netlib_potrf(dense a, char uplo) {
  int info = 0;
  zpotrf_(&uplo, &a.rows, a.values, &a.rows, &info, 1);
  return info;
}

static void check_potrf(const char *solver, anyblas_type type, char uplo, int order, int batch) {
  test_matrix *a = placed(type, new_dense(order, order), random_form(false, batch), uplo);
  test_matrix *info = integers(1, batch, NULL);
  dense items[40];
  for (int i = 0; i < batch; i++) {
    items[i] = positive_definite(type, order);
    if (is_complex_type(type)) AT(items[i], order / 2, order / 2) += 5 * I; // to be ignored
    set_item(a, i, items[i], uplo);
  }
  const anyblas_matrix matrix = triangle_on_device(a, uplo);
  const anyblas_vector status = vector_on_device(info);
  assert_ok(batch > 1 ? anyblas_potrf_strided_batched(matrix, status, batch, strict_call(solver))
                      : anyblas_potrf(matrix, status, strict_call(solver)));
  for (int i = 0; i < batch; i++) {
    set_integers(info, i, &(int){netlib_potrf(items[i], uplo)});
    set_item(a, i, items[i], uplo);
  }
  assert_on_device(&info->array, 0, "info of order %d by %s", order, solver);
  assert_on_device(&a->array, tolerance_of(type, order), "%c of order %d by %s", uplo, order,
                   solver);
  free_dense(NULL);
}

static void check_failure(const char *solver, anyblas_type type, char uplo, int order, int at,
                          double value) {
  const dense values = positive_definite(type, order);
  AT(values, order - 1, order - 1) = -1;
  AT(values, at, at) = value;
  test_matrix *a = placed(type, values, random_form(false, 1), uplo), *info = integers(1, 1, NULL);
  assert_ok(
      anyblas_potrf(triangle_on_device(a, uplo), vector_on_device(info), strict_call(solver)));
  assert_int_equal(netlib_potrf(values, uplo), at + 1);
  assert_int_equal(creal(read_back(info).values[0]), at + 1);
  const dense found = read_back(a);
  for (int i = 0; i < at; i++)
    assert_true(cabs(AT(found, i, i) - AT(values, i, i)) < tolerance_of(type, order));
}

static void check_solver(const char *solver, anyblas_type type, char uplo, int order) {
  check_potrf(solver, type, uplo, 1, 1);
  check_potrf(solver, type, uplo, 7, 11);
  check_potrf(solver, type, uplo, 41, 3);
  check_potrf(solver, type, uplo, order, 1);
  check_failure(solver, type, uplo, order, 0, 0);
  check_failure(solver, type, uplo, order, 35, -2);
  check_failure(solver, type, uplo, order, order - 2, NAN);
}

static void own_choice(void **state) {
  seed_random(1);
  FOR_LAPACK_TYPES(type, device_is_gpu() ? LAPACK_TYPES : F64 | C32) {
    check_solver(NULL, type, type == ANYBLAS_C32 ? 'U' : 'L', device_is_gpu() ? 700 : 300);
    for (int order = 4; order <= 128 && device_is_gpu(); order = order * 3 / 2)
      check_potrf(NULL, type, 'L', order, 37);
  }
}

static void each_solver(void **state) {
  seed_random(2);
  FOR_LAPACK_TYPES(type, F32 | C64)
  check_solver(SMALL_POTRF, type, type == ANYBLAS_F32 ? 'L' : 'U', 61);
  check_solver("potrf_streamed width=4 block=16 parts=2", ANYBLAS_F32, 'L', 50);
}

// The roots and quotients are whole numbers, and must come out so.
static void exact_factors(void **state) {
  enum { ORDER = 40 };
  const dense l = new_dense(ORDER, ORDER);
  for (int j = 0; j < ORDER; j++)
    for (int i = j; i < ORDER; i++) AT(l, i, j) = i == j ? 1 << j % 3 : small_integer(ANYBLAS_F32);
  for (int s = 0; s < 2; s++) {
    test_matrix *a =
        placed(ANYBLAS_F32, product_of(l, copy_of(l, ADJOINT)), random_form(false, 1), 'L');
    assert_ok(anyblas_potrf(triangle_on_device(a, 'L'), vector_on_device(integers(1, 1, NULL)),
                            strict_call(s ? SMALL_POTRF : NULL)));
    set_item(a, 0, l, 'L');
    assert_on_device(&a->array, 0, "solver %d", s);
  }
}

static void solves(void **state) {
  int order = 50, count = 30;
  const uint64_t former = anyblas_set_scratch_limit(12000);
  seed_random(3);
  FOR_LAPACK_TYPES(type, C32)
  for (int i = 0; i < 4; i++) {
    char uplo = i & 1 ? 'U' : 'L';
    const dense values = positive_definite(type, order), x = random_dense(type, order, count);
    if (i & 2) AT(values, 20, 20) = -1;
    test_matrix *b = placed(type, x, random_form(i & 1, 1), 0), *info = integers(1, 1, NULL);
    test_matrix *a = placed(type, values, random_form(false, 1), uplo);
    test_matrix *again = placed(type, x, random_form(false, 1), 0);
    const anyblas_matrix factor = triangle_on_device(a, uplo);
    assert_ok(anyblas_posv(factor, on_device(b), vector_on_device(info), strict_call(NULL)));
    int failure = netlib_potrf(values, uplo);
    set_integers(info, 0, &failure);
    assert_on_device(&info->array, 0, "info");
    if (!failure) {
      assert_ok(anyblas_potrs(factor, on_device(again), strict_call(NULL)));
      zpotrs_(&uplo, &order, &count, values.values, &order, x.values, &order, &failure, 1);
      set_item(again, 0, x, 0);
      assert_on_device(&again->array, tolerance_of(type, order), "potrs %c", uplo);
    }
    set_item(b, 0, x, 0);
    assert_on_device(&b->array, failure ? 0 : tolerance_of(type, order), "posv %d", i);
  }
  anyblas_set_scratch_limit(former);
}

static void check_inverse(anyblas_type type, int order, char uplo, char kind, bool is_singular) {
  const dense values = positive_definite(type, order);
  int failure = netlib_potrf(values, uplo);
  round_dense(type, values);
  if (is_singular) AT(values, 9, 9) = AT(values, 30, 30) = 0;
  test_matrix *a = placed(type, values, random_form(false, 1), uplo), *info = integers(1, 1, NULL);
  anyblas_matrix matrix = triangle_on_device(a, uplo);
  if (kind == 'U') matrix = anyblas_unit_diagonal(matrix);
  assert_ok((kind == 'P' ? anyblas_potri : anyblas_trtri)(matrix, vector_on_device(info),
                                                          strict_call(NULL)));
  if (kind == 'P')
    zpotri_(&uplo, &order, values.values, &order, &failure, 1);
  else
    ztrtri_(&uplo, &kind, &order, values.values, &order, &failure, 1, 1);
  set_integers(info, 0, &failure);
  set_item(a, 0, values, uplo);
  assert_on_device(&info->array, 0, "info of %c %c", uplo, kind);
  assert_on_device(&a->array, failure ? 0 : tolerance_of(type, order), "%c %c", uplo, kind);
}

static void inverses(void **state) {
  const uint64_t former = anyblas_set_scratch_limit(12000);
  seed_random(4);
  FOR_LAPACK_TYPES(type, C32)
  for (int i = 0; i < 12; i++) check_inverse(type, 50, "LU"[i % 2], "NUP"[i / 2 % 3], i >= 6);
  anyblas_set_scratch_limit(former);
  if (device_is_gpu()) check_inverse(ANYBLAS_F32, 700, 'U', 'P', false);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {DENSE_TEST(own_choice), DENSE_TEST(each_solver),
                                     DENSE_TEST(exact_factors), DENSE_TEST(solves),
                                     DENSE_TEST(inverses)};
  return RUN_TESTS(tests, argc, argv);
}
