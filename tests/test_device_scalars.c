// alpha and beta that are elements of buffers, or quotients of two.
#include "matrix.h"

static array values; // in the order of the names below
enum { NAUGHT, TWO, SIX, SPECIAL };

static anyblas_vector at(int index) { return anyblas_element(values.type, values.buffer, index); }

typedef struct factor {
  anyblas_scalar given;
  double complex value;
} factor;

static factor nth_factor(int n) {
  const double complex special = values.values[SPECIAL];
  const factor all[] = {{anyblas_on_device(at(SPECIAL)), special},
                        {anyblas_negated(anyblas_quotient(at(SIX), at(TWO))), -3},
                        {anyblas_quotient(at(NAUGHT), at(NAUGHT)), 0},
                        {anyblas_negated(anyblas_on_device(at(NAUGHT))), 0},
                        {anyblas_real(1), 1}};
  return all[n];
}
enum { FACTORS = 5 };

// What a zero multiplies is NaN here, so that reading it shows.
static test_matrix operand(anyblas_type type, int rows, int cols, factor f, int batch) {
  return new_matrix(type, rows, cols, (matrix_form){.offset = 1, .batch = batch},
                    f.value == 0 ? NULL : small_integer, UNWRITTEN);
}

typedef enum routine { AXPBY, GEMV, GEMM } routine;

static void check(routine r, anyblas_type type, const char *solver, int k, factor alpha,
                  factor beta) {
  const int m = 21, n = r == GEMM ? 9 : 1, batch = r == AXPBY ? 1 : 2;
  test_matrix a = operand(type, m, k, alpha, batch), b = operand(type, k, n, alpha, batch),
              c = operand(type, m, n, beta, batch);
  const anyblas_matrix da = on_device(&a), db = on_device(&b), dc = on_device(&c);
  anyblas_vector x = anyblas_strided(type, db.buffer, k, 1, 1),
                 y = anyblas_strided(type, dc.buffer, m, 1, 1);
  x.batch_stride = db.batch_stride;
  y.batch_stride = dc.batch_stride;
  const anyblas_call *call = strict_call(solver);
  if (r == AXPBY)
    assert_ok(
        anyblas_axpby(alpha.given, anyblas_strided(type, da.buffer, m, 1, 1), beta.given, y, call));
  if (r == GEMV)
    assert_ok(anyblas_gemv_strided_batched(alpha.given, da, x, beta.given, y, batch, call));
  if (r == GEMM)
    assert_ok(anyblas_gemm_strided_batched(alpha.given, da, db, beta.given, dc, batch, call));

  if (r == AXPBY) *stored_element(&b, 0, 0, 0) = 1;
  for (int i = 0; i < batch; i++)
    cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, &alpha.value,
                stored_element(&a, i, 0, 0), a.ld, stored_element(&b, i, 0, 0), b.ld, &beta.value,
                stored_element(&c, i, 0, 0), c.ld);
  assert_on_device(&c.array, 0, "routine %d in %s by %s, with %g and %g", r, name_of_type(type),
                   solver ? solver : "default", creal(alpha.value), creal(beta.value));
  free_array(&a.array);
  free_array(&b.array);
  free_array(&c.array);
}

static void check_factors(routine r, anyblas_type type, anyblas_type scalar_type,
                          const char *solver, int k) {
  if (!device_has_type(type)) return;
  values = ARRAY(scalar_type, 0, 2, 6, is_complex_type(scalar_type) ? CMPLX(1, -2) : 0.5);
  for (int i = 0; i < FACTORS * FACTORS - 1; i++)
    check(r, type, solver, k, nth_factor(i / FACTORS), nth_factor(i % FACTORS));
  free_array(&values);
}

static void vector_updates(void **state) {
  check_factors(AXPBY, ANYBLAS_F16, ANYBLAS_F32, NULL, 1);
  check_factors(AXPBY, ANYBLAS_F16, ANYBLAS_F16, NULL, 1);
  check_factors(AXPBY, ANYBLAS_C64, ANYBLAS_C64, "map_patches group=32", 1);
  check_factors(AXPBY, ANYBLAS_C64, ANYBLAS_F64, "map_patches group=32", 1);
}

static void matrix_vector_products(void **state) {
  check_factors(GEMV, ANYBLAS_F32, ANYBLAS_F32, NULL, 30);
  check_factors(GEMV, ANYBLAS_F32, ANYBLAS_F32, "gemv_teams group=32 slices=1", 30);
  check_factors(GEMV, ANYBLAS_F32, ANYBLAS_F32, "gemv_teams group=32 slices=3", 200);
}

static void matrix_products(void **state) {
  check_factors(GEMM, ANYBLAS_C32, ANYBLAS_C32, NULL, 30);
  check_factors(GEMM, ANYBLAS_F32, ANYBLAS_F32,
                "gemm_tiled tile_m=16 tile_n=16 tile_k=4 item_m=4 item_n=4 split_k=1", 4200);
  check_factors(GEMM, ANYBLAS_F32, ANYBLAS_F32,
                "gemm_tiled tile_m=16 tile_n=16 tile_k=4 item_m=4 item_n=4 split_k=2", 200);
  if (can_run("gemm_mma"))
    check_factors(GEMM, ANYBLAS_F16, ANYBLAS_F32, "gemm_mma; gemm_packed", 30);
  if (can_run("gemm_hopper"))
    check_factors(GEMM, ANYBLAS_F16, ANYBLAS_F32, "gemm_hopper; gemm_packed", 30);
}

// The host never learns the scalar, which an earlier call on the queue has yet to make.
static void the_scalar_is_read_when_the_call_runs(void **state) {
  array x = ARRAY(ANYBLAS_F32, 3, 4), norm = ARRAY(ANYBLAS_F32, NAN);
  const anyblas_vector all = anyblas_contiguous(x.type, x.buffer, 2),
                       result = anyblas_element(norm.type, norm.buffer, 0);
  cl_event start = clCreateUserEvent(test_context, NULL);
  anyblas_call *call = strict_call(NULL);
  call->wait_list = &start;
  call->wait_count = 1;
  assert_ok(anyblas_nrm2(all, result, call));
  assert_ok(anyblas_scal(anyblas_on_device(result), all, strict_call(NULL)));
  clSetUserEventStatus(start, CL_COMPLETE);
  x.values[0] = 15, x.values[1] = 20;
  assert_on_device(&x, 0, "scal by the norm");
  clReleaseEvent(start);
  free_array(&x);
  free_array(&norm);
}

static void bad_scalars_are_named(void **state) {
  values = ARRAY(ANYBLAS_F32, 0, 2, 6, 1);
  array data = ARRAY(ANYBLAS_F32, 1, 2, 3, 4);
  const anyblas_vector x = anyblas_contiguous(data.type, data.buffer, 4);
  const anyblas_matrix a = anyblas_col_major(data.type, data.buffer, 2, 2);
  const anyblas_scalar two = anyblas_on_device(at(TWO));
  const anyblas_call *call = strict_call(NULL);
  assert_refused(anyblas_scal(anyblas_on_device(x), x, call), ANYBLAS_BAD_ARGUMENT,
                 "alpha must be made of single");
  assert_refused(anyblas_scal(anyblas_quotient(at(TWO), at(4)), x, call), ANYBLAS_BUFFER_TOO_SMALL,
                 "alpha needs 20 bytes");
  assert_refused(anyblas_scal(anyblas_on_device(anyblas_element(ANYBLAS_F32, NULL, 0)), x, call),
                 ANYBLAS_BAD_BUFFER, "the buffer of alpha is null");
  assert_refused(
      anyblas_axpby(two, x, anyblas_on_device(anyblas_element(ANYBLAS_F64, values.buffer, 0)), x,
                    call),
      ANYBLAS_BAD_TYPE, "beta is f64 on the device, but the operands are computed in f32");
  assert_refused(anyblas_omatcopy(two, a, a, call), ANYBLAS_BAD_ARGUMENT,
                 "omatcopy takes only a host value");
  assert_refused(anyblas_syr2k(two, a, a, two, anyblas_lower(a), call), ANYBLAS_BAD_ARGUMENT,
                 "syr2k takes only host values");
  free_array(&values);
  free_array(&data);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(vector_updates), cmocka_unit_test(matrix_vector_products),
      cmocka_unit_test(matrix_products), cmocka_unit_test(the_scalar_is_read_when_the_call_runs),
      cmocka_unit_test(bad_scalars_are_named)};
  return RUN_TESTS(tests, argc, argv);
}
