// Where products and solves with a vector are known to go wrong: special values, empty and huge
// sizes, events and bad arguments.
#include "level2.h"

#include <float.h>

#define ONE anyblas_real(1)
#define ZERO anyblas_real(0)

// NOLINTBEGIN(bugprone-suspicious-missing-comma): each solver is joined to its fallback
static const char *const product_solvers[] = {NULL,
                                              "gemv_direct group=1",
                                              SMALL_TEAMS
                                              " abreast=4 sharers=8 slices=1; trmv_by_gemv",
                                              SMALL_GEMV_CPU "; trmv_by_gemv",
                                              SMALL_SYMV_TILED "; gemv_direct group=1",
                                              SMALL_SYMV_CPU "; gemv_direct group=1"};
static const char *const solve_solvers[] = {NULL,
                                            "trsv_direct",
                                            SMALL_TRSV_GROUP,
                                            SMALL_TRSV_CPU,
                                            SMALL_TRSV_RELAY "; trsv_direct",
                                            "trsv_by_gemv block=7; trsv_direct"};
// NOLINTEND(bugprone-suspicious-missing-comma)

static anyblas_matrix matrix_in(const array *a, int rows, int cols) {
  return anyblas_col_major(a->type, a->buffer, rows, cols);
}

static anyblas_vector vector_in(const array *a) {
  return anyblas_contiguous(a->type, a->buffer, a->count);
}

static array filled(anyblas_type type, int count, double complex value) {
  array a = new_array(type, count, value);
  upload(&a);
  return a;
}

#define assert_holds(a, ...)                                                                       \
  do {                                                                                             \
    array expected = *(a);                                                                         \
    expected.values = (double complex[]){__VA_ARGS__};                                             \
    assert_on_device(&expected, 0, "%s", #__VA_ARGS__);                                            \
  } while (0)

static void free_arrays(array *a, array *b, array *c) {
  free_array(a);
  free_array(b);
  if (c) free_array(c);
}

static double complex one(anyblas_type type) { return 1; }
static double complex unread(anyblas_type type) { return UNREAD; }

static void zero_scalars(void **state) {
  array a = ARRAY(ANYBLAS_F32, 2), x = ARRAY(ANYBLAS_F32, 3), y = ARRAY(ANYBLAS_F32, NAN);
  assert_ok(anyblas_gemv(ONE, matrix_in(&a, 1, 1), vector_in(&x), ZERO, vector_in(&y),
                         strict_call(NULL)));
  assert_holds(&y, 6);
  free_arrays(&a, &x, &y);

  seed_random(1);
  for (int i = 0; i < 18; i++) {
    const structure structure = i / 6;
    const storage storage = i / 2 % 3;
    if (structure == IS_GENERAL && storage == IN_PACK) continue;
    shaped_matrix m =
        new_shaped_matrix(ANYBLAS_F32, random_shape(structure, storage, 3, 3, 1), unread, NULL);
    array nans = filled(ANYBLAS_F32, 3, NAN);
    spaced_vector out = new_spaced_vector(ANYBLAS_F32, 3, 0, -2, 1, i % 2 ? one : NULL, 7);
    assert_ok(call_product(&m, 0, vector_in(&nans), 2 * (i % 2), &out, strict_call(NULL)));
    assert_holds(&out.array, 2 * (i % 2), 7, 2 * (i % 2), 7, 2 * (i % 2));
    free_arrays(&m.array, &nans, &out.array);
  }
}

static void empty_sizes(void **state) {
  array y = ARRAY(ANYBLAS_F32, 5);
  const anyblas_vector none = anyblas_contiguous(ANYBLAS_F32, NULL, 0);
  const anyblas_matrix flat = anyblas_col_major(ANYBLAS_F32, NULL, 1, 0);
  const anyblas_matrix empty = anyblas_lower(anyblas_col_major(ANYBLAS_F32, NULL, 0, 0));
  const anyblas_call *call = strict_call(NULL);
  assert_ok(anyblas_gemv(ONE, flat, none, anyblas_real(2), vector_in(&y), call));
  assert_ok(anyblas_gbmv(ONE, anyblas_banded(flat, 0, 0), none, ZERO, vector_in(&y), call));
  assert_ok(anyblas_gemv(ONE, anyblas_transposed(flat), vector_in(&y), ZERO, none, call));
  assert_ok(anyblas_gemv_strided_batched(ONE, matrix_in(&y, 1, 1), vector_in(&y), ZERO,
                                         vector_in(&y), 0, call));
  assert_ok(anyblas_spmv(ONE, empty, none, ZERO, none, call));
  assert_ok(anyblas_trmv(empty, none, call));
  assert_ok(anyblas_tpsv(empty, none, call));
  assert_holds(&y, 5);
  free_array(&y);
}

static void smallest_buffers(void **state) {
  array a = ARRAY(ANYBLAS_F32, 1, 2, 0, 3), x = ARRAY(ANYBLAS_F32, 1, 9, 1),
        y = ARRAY(ANYBLAS_F32, 0, 0, 0);
  const anyblas_vector spaced = anyblas_strided(ANYBLAS_F32, x.buffer, 2, 0, 2);
  assert_ok(anyblas_trmv(anyblas_lower(matrix_in(&a, 2, 2)), spaced, strict_call(NULL)));
  assert_holds(&x, 1, 9, 5);
  assert_ok(anyblas_gbmv(ONE, anyblas_banded(matrix_in(&x, 3, 3), 0, 0),
                         anyblas_strided(ANYBLAS_F32, x.buffer, 3, 0, -1), ZERO, vector_in(&y),
                         strict_call(NULL)));
  assert_holds(&y, 5, 81, 5);
  free_arrays(&a, &x, &y);
}

// Netlib's complex routines stand in for all, and turn infinity into NaN. So they get this instead.
enum { LARGE = 1 << 20 };

static void check_infinite_x(const char *solver, shaped_form shape) {
  const int n = shape.rows, at = random_below(n);
  shaped_matrix a = new_shaped_matrix(ANYBLAS_F32, shape, one, NULL);
  spaced_vector x = new_spaced_vector(ANYBLAS_F32, n, 0, 1, 1, one, 0);
  spaced_vector y = new_spaced_vector(ANYBLAS_F32, n, 0, 1, 1, one, 0);
  x.array.values[at] = y.array.values[at] = INFINITY;
  assert_ok(call_product(&a, 1, spaced_on_device(&x), 0, &y, strict_call(solver)));
  x.array.values[at] = y.array.values[at] = LARGE;
  if (shape.structure == IS_TRIANGULAR)
    netlib_triangular_product(&a, y.array.values, 1);
  else
    netlib_product(&a, 0, 1, x.array.values, 1, 0, y.array.values, 1);
  for (int i = 0; i < n; i++)
    if (creal(y.array.values[i]) >= LARGE) y.array.values[i] = INFINITY;
  assert_on_device(&y.array, 0, "\"%s\": %s", solver ? solver : "", name_of_shape(&shape));
  free_arrays(&a.array, &x.array, &y.array);
}

static void structural_zeros_in_products(void **state) {
  array a = ARRAY(ANYBLAS_F32, 2), x = ARRAY(ANYBLAS_F32, INFINITY);
  assert_ok(anyblas_trmv(anyblas_lower(matrix_in(&a, 1, 1)), vector_in(&x), strict_call(NULL)));
  assert_holds(&x, INFINITY);
  free_arrays(&a, &x, NULL);

  seed_random(2);
  for (int s = 0; s < LENGTH(product_solvers); s++)
    for (int i = 0; i < 60; i++) {
      const structure structure = (int[]){IS_GENERAL, IS_SYMMETRIC, IS_TRIANGULAR}[i % 3];
      const storage storage = structure == IS_GENERAL ? IN_BAND : i / 3 % 3;
      const int n = 1 + random_below(90);
      check_infinite_x(product_solvers[s],
                       random_shape(structure, storage, n, n, random_below(20)));
    }
}

// With -1 beside a diagonal of 1, an infinite b reaches every later unknown and no earlier one.
// In a band of no width it reaches none.
static void structural_zeros_in_solves(void **state) {
  enum { N = 70 };
  seed_random(3);
  for (int s = 0; s < LENGTH(solve_solvers); s++)
    for (int i = 0; i < 12; i++) {
      const int width = i % 3, at = random_below(N);
      array a = new_array(ANYBLAS_F32, N * (width + 1), -1), x = new_array(ANYBLAS_F32, N, 0);
      for (int col = 0; col < N; col++) a.values[col * (width + 1)] = 1;
      x.values[at] = INFINITY;
      upload(&a);
      upload(&x);
      const anyblas_matrix band = anyblas_lower(anyblas_banded(matrix_in(&a, N, N), width, 0));
      assert_ok(anyblas_tbsv(i % 2 ? anyblas_transposed(band) : band, vector_in(&x),
                             strict_call(solve_solvers[s])));
      for (int row = 0; row < N && width > 0; row++)
        if (i % 2 ? row < at : row > at) x.values[row] = INFINITY;
      assert_on_device(&x, 0, "solver %d, width %d", s, width);
      free_arrays(&a, &x, NULL);
    }
}

// Neither a reciprocal nor a squared modulus may overflow or underflow on the way.
static void extreme_divisors(void **state) {
  const struct {
    anyblas_type type;
    double complex b, a, x;
  } cases[] = {{ANYBLAS_F32, 0x1.8p127, 0x1.8p127, 1},
               {ANYBLAS_F32, 0x1p-100, 0x1p-126, 0x1p26},
               {ANYBLAS_F32, 1, 0, INFINITY},
               {ANYBLAS_C32, CMPLX(-4e20, 3e20), CMPLX(3e20, 4e20), I},
               {ANYBLAS_C32, CMPLX(8e-30, 6e-30), CMPLX(4e-30, 3e-30), 2}};
  for (int s = 0; s < LENGTH(solve_solvers); s++)
    for (int i = 0; i < LENGTH(cases); i++) {
      if (cases[i].type == ANYBLAS_C32 && s > 2 && !testing_all()) continue;
      array a = array_of(cases[i].type, 1, &cases[i].a),
            x = array_of(cases[i].type, 1, &cases[i].b);
      assert_ok(anyblas_trsv(anyblas_upper(matrix_in(&a, 1, 1)), vector_in(&x),
                             strict_call(solve_solvers[s])));
      x.values[0] = cases[i].x;
      assert_on_device(&x, 8 * FLT_EPSILON, "solver %d, case %d", s, i);
      free_arrays(&a, &x, NULL);
    }
}

// The inverse of this triangle has huge elements, so only substitution leaves a small residual.
static void check_backward_error(const char *solver, int n) {
  const double below = -1.1f;
  array a = new_array(ANYBLAS_F32, n * n, below), b = new_array(ANYBLAS_F32, n, 0);
  for (int i = 0; i < n; i++) {
    a.values[i * (n + 1)] = 1;
    b.values[i] = rounded_to(ANYBLAS_F32, 1 + below * i);
  }
  upload(&a);
  array x = array_of(ANYBLAS_F32, n, b.values);
  assert_ok(anyblas_trsv(anyblas_lower(matrix_in(&a, n, n)), vector_in(&x), strict_call(solver)));
  download(&x);
  double sum = 0, magnitude = 0;
  for (int i = 0; i < n; i++) {
    const double unknown = creal(x.values[i]), given = creal(b.values[i]);
    assert_true(fabs(sum + unknown - given) < 2e-6 * (magnitude + fabs(unknown) + fabs(given)));
    sum += below * unknown;
    magnitude += fabs(below * unknown);
  }
  free_arrays(&a, &b, &x);
}

static void backward_error(void **state) {
  for (int s = 0; s < LENGTH(solve_solvers); s++) {
    check_backward_error(solve_solvers[s], 16);
    check_backward_error(solve_solvers[s], 80);
  }
}

static void halves_sum_in_float(void **state) {
  enum { N = 4096, SIDE = 2201 };
  array ones = filled(ANYBLAS_F16, N, 1), y = ARRAY(ANYBLAS_F16, NAN);
  for (int s = 0; s < 3; s++) {
    assert_ok(anyblas_gemv(anyblas_real(s + 1), matrix_in(&ones, 1, N), vector_in(&ones), ZERO,
                           vector_in(&y), strict_call(product_solvers[s])));
    assert_holds(&y, N * (s + 1));
  }
  free_arrays(&ones, &y, NULL);

  // The last row is all ones, and above 2048 a half cannot hold the odd numbers on its way.
  array a = new_array(ANYBLAS_F16, SIDE * SIDE, 0), x = filled(ANYBLAS_F16, SIDE, 1);
  for (int col = 0; col < SIDE - 1; col++) a.values[col * SIDE + SIDE - 1] = 1;
  upload(&a);
  const anyblas_matrix triangle = anyblas_unit_diagonal(anyblas_lower(matrix_in(&a, SIDE, SIDE)));
  const char *solvers[] = {NULL, solve_solvers[1], solve_solvers[4], solve_solvers[5]};
  for (int s = 0; s < LENGTH(solvers); s++) {
    x.values[SIDE - 1] = 2;
    upload(&x);
    assert_ok(anyblas_trmv(triangle, vector_in(&x), strict_call(NULL)));
    x.values[SIDE - 1] = SIDE + 1;
    assert_on_device(&x, 0, "trmv");
    assert_ok(anyblas_trsv(triangle, vector_in(&x), strict_call(solvers[s])));
    x.values[SIDE - 1] = 2;
    assert_on_device(&x, 0, "solver %d", s);
  }
  free_arrays(&a, &x, NULL);
}

// A = [1 2; 2 4], with its columns 2^31 elements apart.
static void addresses_past_32_bits(void **state) {
  const int64_t ld = (int64_t)1 << 31;
  const size_t bytes = (size_t)(ld + 2) * 2;
  cl_ulong most = 0;
  clGetDeviceInfo(test_device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof most, &most, NULL);
  if (most < bytes) skip();
  cl_mem big = clCreateBuffer(test_context, 0, bytes, NULL, NULL);
  const anyblas_matrix a = anyblas_placed(anyblas_col_major(ANYBLAS_F16, big, 2, 2), 0, ld);
  array near = ARRAY(ANYBLAS_F16, 1, 2, 2, 4), x = ARRAY(ANYBLAS_F16, 1, 3),
        y = ARRAY(ANYBLAS_F16, 0, 0);
  for (size_t col = 0; col < 2; col++)
    clEnqueueCopyBuffer(test_queue, near.buffer, big, 4 * col, 2 * (size_t)ld * col, 4, 0, NULL,
                        NULL);

  for (int s = 1; s < LENGTH(product_solvers); s++) {
    assert_ok(anyblas_symv(anyblas_real(s), anyblas_upper(a), vector_in(&x), ZERO, vector_in(&y),
                           strict_call(product_solvers[s])));
    assert_holds(&y, 7 * s, 14 * s);
  }
  for (int s = 1; s < LENGTH(solve_solvers); s++) {
    upload(&x);
    assert_ok(anyblas_trsv(anyblas_upper(a), vector_in(&x), strict_call(solve_solvers[s])));
    assert_holds(&x, -0.5, 0.75);
  }
  free_arrays(&near, &x, &y);
  clReleaseMemObject(big);
}

// Both calls take several steps. They must return before their user event is set, keep their order,
// end with their event, and give the same bits every time.
static void events_and_repeats(void **state) {
  enum { N = 2300 };
  cl_command_queue queue =
      clCreateCommandQueue(test_context, test_device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  if (!queue) skip();
  seed_random(4);
  array a = new_array(ANYBLAS_F32, N * N, 0), x = new_array(ANYBLAS_F32, N, 0),
        y = filled(ANYBLAS_F32, N, 0);
  for (int i = 0; i < N * N; i++) a.values[i] = i % (N + 1) ? random_value(ANYBLAS_F32) : 300;
  for (int i = 0; i < N; i++) x.values[i] = random_value(ANYBLAS_F32);
  upload(&a);
  upload(&x);
  const anyblas_matrix lower = anyblas_lower(matrix_in(&a, N, N));
  assert_ok(anyblas_symv(ONE, lower, vector_in(&x), ZERO, vector_in(&y), strict_call(NULL)));
  assert_ok(anyblas_trsv(lower, vector_in(&y), strict_call(NULL)));
  download(&y);

  for (int repeat = 0; repeat < 3; repeat++) {
    cl_event events[3] = {clCreateUserEvent(test_context, NULL)};
    anyblas_call call = {queue, events, 1, ANYBLAS_STRICT, events + 1};
    assert_ok(anyblas_symv(ONE, lower, vector_in(&x), ZERO, vector_in(&y), &call));
    call.wait_list++;
    call.event++;
    assert_ok(anyblas_trsv(lower, vector_in(&y), &call));
    clSetUserEventStatus(events[0], CL_COMPLETE);
    assert_int_equal(clWaitForEvents(1, events + 2), CL_SUCCESS);
    assert_on_device(&y, 0, "repeat %d", repeat);
    for (int i = 0; i < 3; i++) clReleaseEvent(events[i]);
  }
  free_arrays(&a, &x, &y);
  clReleaseCommandQueue(queue);
}

static void argument_errors(void **state) {
  array data = filled(ANYBLAS_F32, 12, 1);
  const anyblas_matrix a = matrix_in(&data, 2, 3), square = matrix_in(&data, 2, 2),
                       lower = anyblas_lower(square);
  const anyblas_vector two = anyblas_strided(ANYBLAS_F32, data.buffer, 2, 6, 1),
                       three = anyblas_strided(ANYBLAS_F32, data.buffer, 3, 8, 1);
  const anyblas_vector stuck = anyblas_strided(ANYBLAS_F32, data.buffer, 2, 0, 0),
                       halves = anyblas_contiguous(ANYBLAS_F16, data.buffer, 2);
  const anyblas_call *call = strict_call(NULL);

  assert_refused(anyblas_gemv(ONE, a, two, ZERO, two, call), ANYBLAS_BAD_SIZE,
                 "x's length (2) must equal A's columns (3)");
  assert_refused(anyblas_gemv(ONE, a, three, ZERO, three, call), ANYBLAS_BAD_SIZE,
                 "y's length (3) must equal A's rows (2)");
  assert_refused(anyblas_gemv(ONE, a, three, ZERO, stuck, call), ANYBLAS_BAD_INCREMENT,
                 "increment of y");
  assert_refused(anyblas_gemv(ONE, a, three, ZERO, halves, call), ANYBLAS_BAD_TYPE, "y is f16");
  assert_refused(anyblas_gemv(ONE, anyblas_placed(a, 0, 1), three, ZERO, two, call),
                 ANYBLAS_BAD_LEADING_DIMENSION, "lda is 1");
  assert_refused(anyblas_gemv(ONE, anyblas_placed(a, 7, 2), three, ZERO, two, call),
                 ANYBLAS_BUFFER_TOO_SMALL, NULL);
  assert_refused(anyblas_gemv(anyblas_complex(1, 1), a, three, ZERO, two, call), ANYBLAS_BAD_TYPE,
                 "alpha");
  assert_refused(anyblas_gemv_strided_batched(ONE, a, three, ZERO, two, 2, call), ANYBLAS_BAD_BATCH,
                 "output y overlap");
  assert_refused(
      anyblas_gbmv(ONE, anyblas_placed(anyblas_banded(a, 1, 1), 0, 2), three, ZERO, two, call),
      ANYBLAS_BAD_LEADING_DIMENSION, "3 diagonals");
  assert_refused(anyblas_symv(ONE, square, two, ZERO, two, call), ANYBLAS_BAD_ARGUMENT,
                 "anyblas_upper()");
  assert_refused(anyblas_hpmv(ONE, anyblas_lower(a), three, ZERO, two, call), ANYBLAS_BAD_SIZE,
                 "square");
  assert_refused(anyblas_spmv(ONE, lower, halves, ZERO, two, call), ANYBLAS_BAD_TYPE, "x is f16");
  assert_refused(anyblas_trmv(lower, three, call), ANYBLAS_BAD_SIZE, "x's length (3)");
  assert_refused(anyblas_tbsv(anyblas_banded(lower, -1, 0), two, call), ANYBLAS_BAD_SIZE, "kl");
  assert_refused(anyblas_tpsv(lower, halves, call), ANYBLAS_BAD_TYPE, "x is f16");
  assert_refused(anyblas_trsv(lower, stuck, call), ANYBLAS_BAD_INCREMENT, "increment of x");
  assert_on_device(&data, 0, "after refusals");
  free_array(&data);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(zero_scalars),
                                     cmocka_unit_test(empty_sizes),
                                     cmocka_unit_test(smallest_buffers),
                                     cmocka_unit_test(structural_zeros_in_products),
                                     cmocka_unit_test(structural_zeros_in_solves),
                                     cmocka_unit_test(extreme_divisors),
                                     cmocka_unit_test(backward_error),
                                     cmocka_unit_test(halves_sum_in_float),
                                     cmocka_unit_test(addresses_past_32_bits),
                                     cmocka_unit_test(events_and_repeats),
                                     cmocka_unit_test(argument_errors)};
  return RUN_TESTS(tests, argc, argv);
}
