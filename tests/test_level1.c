// Level 1 updates and rotations against Netlib, with every solver forced in turn.
#include "level2.h"

#include <float.h>
#include <stdlib.h>

typedef enum routine { AXPY, AXPBY, SCAL, SCAL_REAL, COPY, SWAP, HAD, ROT, ROTM, ROUTINES } routine;

typedef struct placing {
  int length, x_offset, incx, y_offset, incy;
} placing;

static double complex *netlib_element(const spaced_vector *x, int i) {
  return lowest_element(x, 0) + (x->increment < 0 ? i - (x->length - 1) : i) * x->increment;
}

// Netlib's rotm is for real vectors: these are the real parts.
static void netlib_rotm(spaced_vector *x, spaced_vector *y, const array *param) {
  double h[5];
  for (int i = 0; i < 5; i++) h[i] = creal(param->values[i]);
  cblas_drotm(x->length, (double *)lowest_element(x, 0), 2 * x->increment,
              (double *)lowest_element(y, 0), 2 * y->increment, h);
}

static array rotm_parameters(anyblas_type type) {
  const int flag = random_below(4) - 2;
  const double diagonal = flag == -1 || flag == 1 ? 1 : NAN, rest = flag == -1 || !flag ? 1 : NAN;
  return ARRAY(type, flag, 2 * diagonal, -rest, 2 * rest, -diagonal);
}

static void check(const char *solver, routine r, anyblas_type type, placing at) {
  const bool complex_type = is_complex_type(type);
  const double complex alpha = complex_type && r != SCAL_REAL ? CMPLX(2, -1) : 2;
  const double complex beta = random_below(3) == 0 ? 0 : complex_type ? CMPLX(-1, 1) : -2;
  const bool overwrites = r == COPY || ((r == AXPBY || r == HAD) && beta == 0);
  const int n = at.length;
  spaced_vector x = new_spaced_vector(type, n, at.x_offset, at.incx, 1, small_integer, UNWRITTEN);
  spaced_vector y = new_spaced_vector(type, n, at.y_offset, at.incy, 1,
                                      overwrites ? NULL : small_integer, UNWRITTEN);
  spaced_vector u = new_spaced_vector(type, n, at.x_offset, at.incx, 1, small_integer, UNREAD);
  const anyblas_vector dx = spaced_on_device(&x), dy = spaced_on_device(&y);
  double complex *hx = lowest_element(&x, 0), *hy = lowest_element(&y, 0);
  const anyblas_call *call = strict_call(solver);
  array param = rotm_parameters(type);

  if (r == AXPY) {
    assert_ok(anyblas_axpy(scalar_of(alpha), dx, dy, call));
    cblas_zaxpy(n, &alpha, hx, at.incx, hy, at.incy);
  } else if (r == AXPBY || r == HAD) {
    assert_ok(r == HAD ? anyblas_had(scalar_of(alpha), dx, spaced_on_device(&u), scalar_of(beta),
                                     dy, call)
                       : anyblas_axpby(scalar_of(alpha), dx, scalar_of(beta), dy, call));
    for (int i = 0; i < n; i++)
      *netlib_element(&y, i) =
          alpha * *netlib_element(&x, i) * (r == HAD ? *netlib_element(&u, i) : 1) +
          (beta == 0 ? 0 : beta * *netlib_element(&y, i));
  } else if (r == SCAL || r == SCAL_REAL) {
    assert_ok(r == SCAL ? anyblas_scal(scalar_of(alpha), dy, call)
                        : anyblas_scal_real(2, dy, call));
    cblas_zscal(n, &alpha, hy, at.incy);
  } else if (r == COPY) {
    assert_ok(anyblas_copy(dx, dy, call));
    cblas_zcopy(n, hx, at.incx, hy, at.incy);
  } else if (r == SWAP) {
    assert_ok(anyblas_swap(dx, dy, call));
    cblas_zswap(n, hx, at.incx, hy, at.incy);
  } else if (r == ROT && cimag(beta) == 0) {
    assert_ok(anyblas_rot(dx, dy, anyblas_real(1), scalar_of(beta), call));
    cblas_zdrot(n, hx, at.incx, hy, at.incy, 1, creal(beta));
  } else if (r == ROT) {
    assert_ok(anyblas_rot(dx, dy, anyblas_real(2), scalar_of(beta), call));
    for (int i = 0; i < n; i++) {
      const double complex was = *netlib_element(&x, i);
      *netlib_element(&x, i) = 2 * was + beta * *netlib_element(&y, i);
      *netlib_element(&y, i) = 2 * *netlib_element(&y, i) - conj(beta) * was;
    }
  } else if (!complex_type) {
    assert_ok(anyblas_rotm(dx, dy, anyblas_contiguous(type, param.buffer, 5), call));
    netlib_rotm(&x, &y, &param);
  }
  for (int i = 0; i < 2; i++)
    assert_on_device(i ? &y.array : &x.array, 0,
                     "%c of \"%s\": routine %d, length %d, offsets %d %d, increments %d %d",
                     "xy"[i], solver ? solver : "", r, n, at.x_offset, at.y_offset, at.incx,
                     at.incy);
  free_array(&x.array);
  free_array(&y.array);
  free_array(&u.array);
  free_array(&param);
}

static const placing aligned[] = {{1, 0, 1, 0, 1},    {3, 8, 1, 4, 1},    {64, 0, 1, 8, 1},
                                  {1001, 4, 1, 0, 1}, {4096, 0, 1, 0, 1}, {70003, 0, 1, 0, 1}};
static const placing unaligned[] = {{2, 1, 1, 0, 1},     {77, 0, 1, 3, 1},    {5000, 1, 1, 1, 1},
                                    {300, 1, -1, 2, -1}, {300, 0, -1, 0, 1},  {41, 2, 3, 1, -2},
                                    {2500, 0, 2, 5, 3},  {70003, 3, 1, 0, -1}};
static const placing zero_increments[] = {
    {3, 1, 0, 0, 1}, {3, 0, -2, 1, 0}, {3, 1, 0, 2, 0}, {2, 0, 0, 0, -1}, {2, 0, 0, 0, 0}};

// `types` holds, for each routine, the types that it meets by default.
static void check_solver(const char *solver, const int types[ROUTINES], const placing *placings,
                         int count) {
  seed_random(1);
  for (routine r = 0; r < ROUTINES; r++) {
    FOR_TYPES(type, types[r]) {
      for (int i = 0; i < count; i++) check(solver, r, type, placings[i]);
    }
  }
}

static const int usual[ROUTINES] = {EVERY_TYPE, EVERY_TYPE, EVERY_TYPE,      EVERY_TYPE, EVERY_TYPE,
                                    F16 | C64,  BF16 | C32, F16 | F64 | C32, F32};

static void own_choice_aligned(void **state) {
  check_solver(NULL, usual, aligned, LENGTH(aligned));
}

static void own_choice_unaligned(void **state) {
  check_solver(NULL, usual, unaligned, LENGTH(unaligned));
}

static void zero_increments_act_in_order(void **state) {
  check_solver(NULL, usual, zero_increments, LENGTH(zero_increments));
}

static void patches(void **state) {
  check_solver("map_patches group=32 depth=2 use_vectors=1",
               (int[ROUTINES]){[AXPBY] = F16 | F64, [COPY] = F16, [ROT] = C32}, aligned,
               LENGTH(aligned));
  check_solver("map_patches group=32 depth=4 use_vectors=0",
               (int[ROUTINES]){[AXPBY] = BF16, [HAD] = C64, [ROTM] = F32}, unaligned,
               LENGTH(unaligned));
}

static void last_resort(void **state) {
  const int types[ROUTINES] = {[AXPBY] = F32 | C32};
  check_solver("map_lines lanes=2 depth=1 stretch=64", types, unaligned, LENGTH(unaligned));
}

static anyblas_vector whole(const array *x, int increment) {
  return anyblas_strided(x->type, x->buffer, x->count, 0, increment);
}

static void expect(array *found, array expected) {
  array both = *found;
  both.values = expected.values;
  assert_on_device(&both, 0, "a known case");
  free_array(&expected);
  free_array(found);
}

static void known_increments(void **state) {
  array x = ARRAY(ANYBLAS_F32, 1, 2, 3), y = ARRAY(ANYBLAS_F32, 0, 0, 0),
        ten = ARRAY(ANYBLAS_F32, 10);
  assert_ok(anyblas_axpy(anyblas_real(1), whole(&x, -1), whole(&y, 1), strict_call(NULL)));
  expect(&y, ARRAY(ANYBLAS_F32, 3, 2, 1));
  assert_ok(anyblas_axpy(anyblas_real(1), anyblas_strided(ANYBLAS_F32, ten.buffer, 3, 0, 0),
                         whole(&x, 1), strict_call(NULL)));
  expect(&x, ARRAY(ANYBLAS_F32, 11, 12, 13));
  free_array(&ten);
}

static void zero_factors(void **state) {
  FOR_TYPES(type, EVERY_TYPE) {
    const anyblas_scalar zero = anyblas_real(0), two = anyblas_real(2);
    array nan = ARRAY(type, UNREAD, UNREAD), y = ARRAY(type, 5, INFINITY),
          z = ARRAY(type, UNREAD, 1);
    assert_ok(anyblas_axpy(zero, whole(&nan, 1), whole(&y, 1), strict_call(NULL)));
    assert_ok(anyblas_axpby(zero, whole(&nan, 1), two, whole(&y, 1), strict_call(NULL)));
    assert_ok(
        anyblas_had(zero, whole(&nan, 1), whole(&nan, 1), two, whole(&y, 1), strict_call(NULL)));
    expect(&y, ARRAY(type, 20, INFINITY));
    assert_ok(anyblas_scal(zero, whole(&z, 1), strict_call(NULL)));
    expect(&z, ARRAY(type, UNREAD, 0));
    assert_ok(anyblas_axpby(zero, whole(&nan, 1), zero, whole(&nan, 1), strict_call(NULL)));
    expect(&nan, ARRAY(type, 0, 0));
  }
}

static void infinite_parts(void **state) {
  array x = ARRAY(ANYBLAS_C32, CMPLX(INFINITY, 1)), y = ARRAY(ANYBLAS_C32, CMPLX(INFINITY, 1));
  assert_ok(anyblas_scal_real(2, whole(&x, 1), strict_call(NULL)));
  assert_ok(anyblas_scal(anyblas_real(2), whole(&y, 1), strict_call(NULL)));
  expect(&y, ARRAY(ANYBLAS_C32, CMPLX(INFINITY, NAN)));
  y = ARRAY(ANYBLAS_C32, UNREAD);
  anyblas_vector conjugated = whole(&x, 1);
  conjugated.flags = ANYBLAS_CONJUGATED;
  assert_ok(anyblas_copy(conjugated, whole(&y, 1), strict_call(NULL)));
  expect(&x, ARRAY(ANYBLAS_C32, CMPLX(INFINITY, 2)));
  expect(&y, ARRAY(ANYBLAS_C32, CMPLX(INFINITY, -2)));
}

static void empty_vectors(void **state) {
  const anyblas_vector none = anyblas_contiguous(ANYBLAS_F32, NULL, 0);
  const anyblas_scalar two = anyblas_real(2);
  anyblas_report report = {.steps = 1};
  anyblas_call *call = strict_call(NULL);
  call->report = &report;
  assert_ok(anyblas_axpy(two, none, none, call));
  assert_ok(anyblas_scal(two, none, call));
  assert_ok(anyblas_copy(none, none, call));
  assert_ok(anyblas_swap(none, none, call));
  assert_ok(anyblas_had(two, none, none, two, none, call));
  assert_ok(anyblas_rot(none, none, two, two, call));
  assert_int_equal(report.steps, 0);
}

// ---- Making rotations

static anyblas_vector element_of(const array *x, int i) {
  return anyblas_element(x->type, x->buffer, i);
}

static void assert_close(array *found, const double complex *expected, double tolerance) {
  download(found);
  for (int i = 0; i < found->count; i++) {
    const double complex wanted = rounded_to(found->type, expected[i]);
    if (found->values[i] != wanted &&
        !(cabs(found->values[i] - wanted) <= tolerance * cabs(wanted)))
      fail_msg("%s element %d is %g%+gi, not %g%+gi", name_of_type(found->type), i,
               creal(found->values[i]), cimag(found->values[i]), creal(wanted), cimag(wanted));
  }
  free_array(found);
}

static void check_rotg(anyblas_type type, double complex a, double complex b) {
  const anyblas_type real = type == ANYBLAS_C32   ? ANYBLAS_F32
                            : type == ANYBLAS_C64 ? ANYBLAS_F64
                                                  : type;
  double complex wanted[] = {rounded_to(type, a), rounded_to(type, b), 0}, wanted_c[] = {7, 0};
  array v = ARRAY(type, a, b, UNREAD), c = ARRAY(real, 7, UNREAD);
  assert_ok(anyblas_rotg(element_of(&v, 0), element_of(&v, 1), element_of(&c, 1), element_of(&v, 2),
                         strict_call(NULL)));
  if (is_complex_type(type))
    cblas_zrotg(&wanted[0], &wanted[1], (double *)&wanted_c[1], &wanted[2]);
  else
    cblas_drotg((double *)&wanted[0], (double *)&wanted[1], (double *)&wanted_c[1],
                (double *)&wanted[2]);
  assert_close(&v, wanted, 4 * epsilon_of(type));
  assert_close(&c, wanted_c, 4 * epsilon_of(type));
}

static void rotg(void **state) {
  seed_random(2);
  FOR_TYPES(type, F16 | F32 | C32 | C64) {
    const double huge = type == ANYBLAS_F16 ? 1e3 : epsilon_of(type) < FLT_EPSILON ? 1e300 : 1e30;
    for (int i = 0; i < 60; i++) check_rotg(type, small_integer(type), small_integer(type));
    for (int i = 0; i < 8; i++) {
      const double size = i % 2 ? huge : 1 / huge;
      check_rotg(type, size * random_value(type), size * random_value(type));
      check_rotg(type, i % 2 ? 0 : size * random_value(type),
                 i % 2 ? size * random_value(type) : 0);
    }
  }
  array v = ARRAY(ANYBLAS_F32, 4, 3, 0, 0);
  assert_ok(anyblas_rotg(element_of(&v, 0), element_of(&v, 1), element_of(&v, 2), element_of(&v, 3),
                         strict_call(NULL)));
  expect(&v, ARRAY(ANYBLAS_F32, 5, 0.6, 0.8, 0.6));
}

// Holds d1, d2, x1, y1, then the parameters.
static array rotmg_of(anyblas_type type, const double *in) {
  array v = ARRAY(type, in[0], in[1], in[2], in[3], 9, 9, 9, 9, 9);
  assert_ok(anyblas_rotmg(element_of(&v, 0), element_of(&v, 1), element_of(&v, 2),
                          element_of(&v, 3), anyblas_strided(type, v.buffer, 5, 4, 1),
                          strict_call(NULL)));
  return v;
}

static void rotmg(void **state) {
  // Each flag, each way to fail, and each way to rescale once.
  static const double cases[][4] = {{2, 3, 5, 1},       {2, 3, 1, 5},      {2, 0, 1, 5},
                                    {2, 3, 1, 0},       {-1, 3, 1, 5},     {2, -3, 1, 5},
                                    {0, 3, 1, 5},       {2, -1, 4, 1},     {0x1p28, 3, 1, 2},
                                    {3, 0x1p-28, 1, 2}, {3, 0x1p28, 1, 2}, {0x1p-28, 3, 1, 2}};
  FOR_TYPES(type, BF16 | F32 | F64) {
    for (int i = 0; i < (type == ANYBLAS_F16 ? 8 : LENGTH(cases)) && !is_complex_type(type); i++) {
      double v[9] = {cases[i][0], cases[i][1], cases[i][2], cases[i][3], 9, 9, 9, 9, 9};
      array found = rotmg_of(type, v);
      cblas_drotmg(&v[0], &v[1], &v[2], v[3], &v[4]);
      double complex wanted[9];
      for (int k = 0; k < 9; k++) wanted[k] = v[k];
      assert_close(&found, wanted, 4 * epsilon_of(type));
    }
  }
}

// After several rescalings, H must still zero y1 and keep the weighted norm.
static void rotmg_rescales_repeatedly(void **state) {
  const double in[] = {0x1p-60, 0x1p-62, 3, 1};
  array found = rotmg_of(ANYBLAS_F32, in);
  download(&found);
  double v[9];
  for (int k = 0; k < 9; k++) v[k] = creal(found.values[k]);
  assert_true(v[4] == -1 && v[0] > 0x1p-24 && v[1] > 0x1p-24);
  assert_true(fabs(v[6] * in[2] + v[8] * in[3]) <= 1e-6 * fabs(v[8] * in[3]));
  assert_true(fabs((v[5] * in[2] + v[7] * in[3]) / v[2] - 1) <= 1e-6);
  assert_true(fabs(v[0] * v[2] * v[2] / (9 * in[0] + in[1]) - 1) <= 1e-6);
  free_array(&found);

  found = rotmg_of(ANYBLAS_F32, (double[]){INFINITY, 1, 1, 1});
  download(&found);
  assert_true(isinf(creal(found.values[0])));
  free_array(&found);
}

static void argument_errors(void **state) {
  array a = ARRAY(ANYBLAS_F32, 1, 2, 3, 4, 5, 6);
  const anyblas_vector x = anyblas_contiguous(ANYBLAS_F32, a.buffer, 3), one = element_of(&a, 0);
  const anyblas_vector halves = anyblas_contiguous(ANYBLAS_F16, a.buffer, 3);
  const anyblas_vector z = anyblas_contiguous(ANYBLAS_C32, a.buffer, 3);
  const anyblas_vector z1 = anyblas_element(ANYBLAS_C32, a.buffer, 0);
  const anyblas_scalar two = anyblas_real(2), i = anyblas_complex(0, 1);
  const anyblas_call *call = strict_call(NULL);
  assert_refused(anyblas_axpy(two, x, one, call), ANYBLAS_BAD_SIZE, "y's length (1)");
  assert_refused(anyblas_copy(x, halves, call), ANYBLAS_BAD_TYPE, "y is f16, but x is f32");
  assert_refused(anyblas_had(two, x, x, two, one, call), ANYBLAS_BAD_SIZE, "z's length");
  assert_refused(anyblas_scal(i, x, call), ANYBLAS_BAD_TYPE, "alpha has an imaginary part");
  assert_refused(anyblas_scal(two, anyblas_strided(ANYBLAS_F32, a.buffer, -1, 0, -1), call),
                 ANYBLAS_BAD_SIZE, "length of x is -1");
  assert_refused(anyblas_swap(x, anyblas_strided(ANYBLAS_F32, a.buffer, 3, 2, -2), call),
                 ANYBLAS_BUFFER_TOO_SMALL, "y needs 28 bytes");
  assert_refused(anyblas_rot(z, z, i, i, call), ANYBLAS_BAD_TYPE, "c has an imaginary part");
  assert_refused(anyblas_rotm(x, x, x, call), ANYBLAS_BAD_SIZE, "param's length (3)");
  assert_refused(anyblas_rotm(z, z, anyblas_contiguous(ANYBLAS_C32, a.buffer, 5), call),
                 ANYBLAS_BAD_TYPE, "needs real numbers");
  assert_refused(anyblas_rotg(one, x, one, one, call), ANYBLAS_BAD_SIZE, "must be one element");
  assert_refused(anyblas_rotg(z1, z1, z1, z1, call), ANYBLAS_BAD_TYPE, "c is c32, but must be f32");
  assert_on_device(&a, 0, "the refused calls");
  free_array(&a);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(own_choice_aligned),
                                     cmocka_unit_test(own_choice_unaligned),
                                     cmocka_unit_test(zero_increments_act_in_order),
                                     cmocka_unit_test(patches),
                                     cmocka_unit_test(last_resort),
                                     cmocka_unit_test(known_increments),
                                     cmocka_unit_test(zero_factors),
                                     cmocka_unit_test(infinite_parts),
                                     cmocka_unit_test(empty_vectors),
                                     cmocka_unit_test(rotg),
                                     cmocka_unit_test(rotmg),
                                     cmocka_unit_test(rotmg_rescales_repeatedly),
                                     cmocka_unit_test(argument_errors)};
  return RUN_TESTS(tests, argc, argv);
}
