// Level 1 reductions against Netlib, with every solver forced in turn.
#include "level2.h"

#include <stdlib.h>

typedef anyblas_status reduction(anyblas_vector, anyblas_vector, const anyblas_call *);
typedef enum kernel { DOTS, SUMS, NORMS, INDICES, KERNELS } kernel;

typedef struct placing {
  int length, offset, incx, incy;
} placing;

static anyblas_type real_type(anyblas_type t) {
  return t == ANYBLAS_C32 ? ANYBLAS_F32 : t == ANYBLAS_C64 ? ANYBLAS_F64 : t;
}

// A result between two guards.
static array new_result(anyblas_type type) { return ARRAY(type, 77, 55, 77); }
static anyblas_vector middle(const array *result) {
  return anyblas_element(result->type, result->buffer, 1);
}

#define assert_result(result, expected, tolerance, ...)                                            \
  do {                                                                                             \
    (result)->values[1] = expected;                                                                \
    assert_on_device(result, tolerance, __VA_ARGS__);                                              \
    free_array(result);                                                                            \
  } while (0)

static double complex any_value(anyblas_type type) {
  return rounded_to(type, CMPLX(random_below(199) - 99, random_below(199) - 99));
}

static int first_best(const spaced_vector *x, bool by_magnitude, int sign) {
  int best = 0;
  double best_merit = 0;
  for (int i = 0; i < x->length && x->increment > 0; i++) {
    const double complex e = lowest_element(x, 0)[i * x->increment];
    const double merit = sign * (by_magnitude ? fabs(creal(e)) + fabs(cimag(e)) : creal(e));
    if (i == 0 || merit > best_merit) best = i, best_merit = merit;
  }
  return best;
}

static void check(const char *solver, kernel k, anyblas_type type, placing at) {
  const int n = at.length;
  spaced_vector x = new_spaced_vector(type, n, at.offset, at.incx, 1,
                                      k == INDICES ? any_value : small_integer, UNREAD);
  spaced_vector y = new_spaced_vector(type, n, 0, at.incy, 1, small_integer, UNREAD);
  const anyblas_vector dx = spaced_on_device(&x), dy = spaced_on_device(&y);
  const double complex *hx = lowest_element(&x, 0), *hy = lowest_element(&y, 0);
  const anyblas_call *call = strict_call(solver);

  for (int variant = 0; variant < (k == INDICES ? 4 : 2); variant++) {
    const anyblas_type kept = type <= ANYBLAS_BF16 && random_below(2) ? ANYBLAS_F32 : type;
    array result = new_result(k == INDICES                          ? ANYBLAS_U32 + random_below(2)
                              : k == DOTS || (k == SUMS && variant) ? kept
                                                                    : real_type(kept));
    double complex expected = 0;
    double tolerance = 0;
    if (k == DOTS) {
      assert_ok((variant ? anyblas_dotc
                 : n % 2 ? anyblas_dotu
                         : anyblas_dot)(dx, dy, middle(&result), call));
      (variant ? cblas_zdotc_sub : cblas_zdotu_sub)(n, hx, at.incx, hy, at.incy, &expected);
    } else if (k == SUMS) {
      assert_ok((variant ? anyblas_sum : anyblas_asum)(dx, middle(&result), call));
      if (!variant) expected = cblas_dzasum(n, hx, at.incx);
      if (variant && at.incx > 0)
        cblas_zdotu_sub(n, hx, at.incx, &(double complex){1}, 0, &expected);
    } else if (k == NORMS) {
      assert_ok(anyblas_nrm2(dx, middle(&result), call));
      expected = cblas_dznrm2(n, hx, at.incx);
      tolerance = epsilon_of(kept) * creal(expected);
    } else {
      reduction *const find[] = {anyblas_iamax, anyblas_iamin, anyblas_imax, anyblas_imin};
      anyblas_vector index = middle(&result);
      index.flags = random_below(2) ? ANYBLAS_ONE_BASED : 0;
      assert_ok(find[variant](dx, index, call));
      expected = variant
                     ? first_best(&x, variant < 2 || is_complex_type(type), variant % 2 ? -1 : 1)
                     : (int)cblas_izamax(n, hx, at.incx);
      expected += index.flags && at.incx > 0;
    }
    assert_result(&result, expected, tolerance,
                  "\"%s\": kernel %d.%d of %s, length %d, offset %d, increments %d %d",
                  solver ? solver : "", k, variant, name_of_type(type), n, at.offset, at.incx,
                  at.incy);
  }
  free_array(&x.array);
  free_array(&y.array);
}

// `types` holds, for each kernel, the types that it meets by default.
static void check_solver(const char *solver, const int types[KERNELS]) {
  static const placing placings[] = {{1, 0, 1, 1},     {5, 1, 1, 1},      {64, 8, 1, 1},
                                     {1003, 0, 1, 1},  {1003, 3, 1, 1},   {700, 1, -1, -1},
                                     {700, 0, 3, -2},  {50, 2, 0, 1},     {50, 0, 2, 0},
                                     {20001, 1, 2, 1}, {300007, 4, 1, 1}, {300007, 1, 1, 1}};
  seed_random(1);
  for (kernel k = 0; k < KERNELS; k++) {
    FOR_TYPES(type, types[k]) {
      for (int i = 0; i < LENGTH(placings); i++) check(solver, k, type, placings[i]);
    }
  }
}

static void own_choice(void **state) {
  check_solver(NULL,
               (int[]){F16 | F32 | F64 | C32, F16 | F32 | C64, BF16 | F32 | C32 | F64, F32 | C64});
}

#define TREE "reduce_tree group=32 depth=2 "
static const int tree_types[] = {BF16 | C64, C32, F32, F16 | F32 | C32};

static void tree(void **state) {
  check_solver(TREE "groups=1", tree_types);
  check_solver(TREE "groups=70", tree_types);
}

static void last_resort(void **state) {
  const uint64_t former = anyblas_set_scratch_limit(0);
  check_solver("reduce_lines lanes=2 depth=1", (int[]){C32, 0, 0, F64});
  anyblas_set_scratch_limit(former);
}

static void assert_reduces(reduction *routine, array x, anyblas_type result_type, double expected,
                           double tolerance) {
  for (int i = 0; i < (x.type == ANYBLAS_F32 ? 2 : 1); i++) {
    array result = new_result(result_type);
    assert_ok(routine(anyblas_contiguous(x.type, x.buffer, x.count), middle(&result),
                      strict_call(i ? TREE : NULL)));
    assert_result(&result, expected, tolerance, "%s {%g, ...}", name_of_type(x.type),
                  creal(x.values[0]));
  }
  free_array(&x);
}

static void norms_of_extreme_values(void **state) {
  const anyblas_type f32 = ANYBLAS_F32;
  assert_reduces(anyblas_nrm2, ARRAY(f32, 3e20, 4e20), f32, 5e20, 5e13);
  assert_reduces(anyblas_nrm2, ARRAY(f32, 3e-30, 4e-30), f32, 5e-30, 5e-37);
  assert_reduces(anyblas_nrm2, ARRAY(f32, 1e30, INFINITY, 1e-30), f32, INFINITY, 0);
  assert_reduces(anyblas_nrm2, ARRAY(f32, 1e30, NAN, 1e-30), f32, NAN, 0);
  assert_reduces(anyblas_nrm2, ARRAY(f32, 0, NAN), f32, NAN, 0);
  assert_reduces(anyblas_nrm2, ARRAY(f32, 0, 0), f32, 0, 0);
  // Every exponent, so that the two values also fall on either side of each threshold.
  FOR_TYPES(type, BF16 | F32 | F64 | C32) {
    const int most = type == ANYBLAS_F16 ? 13 : real_type(type) == ANYBLAS_F64 ? 1021 : 125;
    for (int e = -most; e <= most; e++) {
      if (abs(e) > 125 && abs(e) < 1015 && (abs(e) < 480 || abs(e) > 520)) continue;
      assert_reduces(anyblas_nrm2, ARRAY(type, ldexp(-3, e), 0, ldexp(4, e)), real_type(type),
                     ldexp(5, e), 0);
      assert_reduces(anyblas_nrm2, ARRAY(type, ldexp(1.5, e), ldexp(0.625, e)), real_type(type),
                     ldexp(1.625, e), 0);
    }
  }
}

static void ties_start_values_and_nan(void **state) {
  const anyblas_type f32 = ANYBLAS_F32, u32 = ANYBLAS_U32;
  assert_reduces(anyblas_iamax, ARRAY(f32, 1, 5, 5), u32, 1, 0);
  assert_reduces(anyblas_iamax, ARRAY(f32, 0, 0, 0), u32, 0, 0);
  assert_reduces(anyblas_iamin, ARRAY(f32, 3e37, 2e37), u32, 1, 0);
  assert_reduces(anyblas_iamin, ARRAY(f32, INFINITY, NAN, INFINITY), u32, 0, 0);
  assert_reduces(anyblas_imax, ARRAY(f32, -INFINITY, -INFINITY, -3e38), u32, 2, 0);
  assert_reduces(anyblas_imin, ARRAY(f32, 0.0, -0.0, 1), u32, 0, 0);
  reduction *const find[] = {anyblas_iamax, anyblas_iamin, anyblas_imax, anyblas_imin};
  for (int i = 0; i < 4; i++) {
    assert_reduces(find[i], ARRAY(f32, NAN, 1, 3), u32, 0, 0);
    assert_reduces(find[i], ARRAY(f32, 2, NAN, 3, 1, NAN), u32, 2 + i % 2, 0);
  }

  array x = ARRAY(f32, 9, 1, 9, 2, 9, 3), result = new_result(u32);
  assert_ok(
      anyblas_iamax(anyblas_strided(f32, x.buffer, 3, 1, 2), middle(&result), strict_call(NULL)));
  assert_result(&result, 2, 0, "an index, not an address");
  free_array(&x);
}

static void empty_vectors(void **state) {
  const anyblas_vector none = anyblas_contiguous(ANYBLAS_F32, NULL, 0);
  reduction *const routines[] = {anyblas_nrm2, anyblas_asum, anyblas_sum, anyblas_iamax,
                                 anyblas_imin};
  for (int i = 0; i <= LENGTH(routines); i++) {
    array result = new_result(i == 3 || i == 4 ? ANYBLAS_U64 : ANYBLAS_F32);
    anyblas_vector to = middle(&result);
    to.flags = i == 4 ? ANYBLAS_ONE_BASED : 0;
    assert_ok(i < LENGTH(routines) ? routines[i](none, to, strict_call(NULL))
                                   : anyblas_dot(none, none, to, strict_call(NULL)));
    assert_result(&result, 0, 0, "routine %d", i);
  }
}

static void sums_are_wider_than_storage(void **state) {
  array ones = new_array(ANYBLAS_F16, 4096, 1);
  upload(&ones);
  assert_reduces(anyblas_asum, ones, ANYBLAS_F16, 4096, 0);
  if (!device_has_type(ANYBLAS_F64)) return;

  array x = new_array(ANYBLAS_F32, 1000, 4097);
  x.values[999] = 1;
  upload(&x);
  const anyblas_vector dx = anyblas_contiguous(ANYBLAS_F32, x.buffer, 1000);
  array result = new_result(ANYBLAS_F64);
  assert_ok(anyblas_dsdot(dx, dx, middle(&result), strict_call(NULL)));
  assert_result(&result, 999.0 * 4097 * 4097 + 1, 0, "dsdot");
  result = new_result(ANYBLAS_F32);
  assert_ok(anyblas_sdsdot(-999.0f * 4096 * 4096, dx, dx, middle(&result), strict_call(NULL)));
  assert_result(&result, 999 * 8193 + 1, 0, "sdsdot");
  result = new_result(ANYBLAS_F32);
  const anyblas_vector none = anyblas_contiguous(ANYBLAS_F32, NULL, 0);
  assert_ok(anyblas_sdsdot(3, none, none, middle(&result), strict_call(NULL)));
  assert_result(&result, 3, 0, "sdsdot of nothing");
  free_array(&x);
}

static void results_repeat(void **state) {
  seed_random(2);
  spaced_vector x = new_spaced_vector(ANYBLAS_F32, 1000003, 0, 1, 1, random_value, UNREAD);
  const anyblas_vector dx = spaced_on_device(&x);
  array results = new_array(ANYBLAS_F32, 20, UNREAD);
  upload(&results);
  for (int i = 0; i < results.count; i++)
    assert_ok(
        anyblas_dot(dx, dx, anyblas_element(ANYBLAS_F32, results.buffer, i), strict_call(NULL)));
  download(&results);
  for (int i = 1; i < results.count; i++) assert_true(results.values[i] == results.values[0]);
  assert_true(cabs(results.values[0] / pow(cblas_dznrm2(x.length, x.array.values, 1), 2) - 1) <
              2e-6);
  free_array(&results);
  free_array(&x.array);
}

// Uses the largest buffer that this needs, if the device has one: 4 GiB of halves.
static void more_than_2_to_the_31_elements(void **state) {
  const int64_t n = ((int64_t)1 << 31) + 5;
  cl_ulong largest = 0;
  clGetDeviceInfo(test_device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL);
  if (largest < 2 * (cl_ulong)n) skip();
  cl_mem buffer = clCreateBuffer(test_context, 0, 2 * (size_t)n, NULL, NULL);
  const anyblas_vector x = anyblas_contiguous(ANYBLAS_BF16, buffer, n);
  const anyblas_scalar zero = anyblas_real(0);
  array ends = ARRAY(ANYBLAS_BF16, 1, 2), sum = new_result(ANYBLAS_F32),
        index = new_result(ANYBLAS_U64);
  assert_ok(anyblas_axpby(zero, x, zero, x, strict_call(NULL)));
  assert_ok(anyblas_axpy(anyblas_real(1), anyblas_contiguous(ANYBLAS_BF16, ends.buffer, 2),
                         anyblas_strided(ANYBLAS_BF16, buffer, 2, 0, n - 1), strict_call(NULL)));
  assert_ok(anyblas_asum(x, middle(&sum), strict_call(NULL)));
  assert_ok(anyblas_iamax(x, middle(&index), strict_call(NULL)));
  assert_result(&sum, 3, 0, "asum");
  assert_result(&index, n - 1, 0, "iamax");
  free_array(&ends);
  clReleaseMemObject(buffer);
}

static void argument_errors(void **state) {
  array a = ARRAY(ANYBLAS_F32, 1, 2, 3, 4, 5, 6);
  const anyblas_vector x = anyblas_contiguous(ANYBLAS_F32, a.buffer, 3);
  const anyblas_vector z = anyblas_contiguous(ANYBLAS_C32, a.buffer, 3);
  const anyblas_vector real = anyblas_element(ANYBLAS_F32, a.buffer, 5);
  const anyblas_vector index = anyblas_element(ANYBLAS_U32, a.buffer, 5);
  const anyblas_call *call = strict_call(NULL);
  assert_refused(anyblas_dot(x, real, real, call), ANYBLAS_BAD_SIZE, "y's length");
  assert_refused(anyblas_dot(x, x, x, call), ANYBLAS_BAD_SIZE, "must be one element");
  assert_refused(anyblas_dotc(z, z, real, call), ANYBLAS_BAD_TYPE,
                 "result is f32, but must be c32");
  assert_refused(anyblas_dsdot(x, x, real, call), ANYBLAS_BAD_TYPE, "must be f64");
  assert_refused(anyblas_sdsdot(0, z, z, real, call), ANYBLAS_BAD_TYPE,
                 "x is c32, but must be f32");
  assert_refused(anyblas_asum(x, index, call), ANYBLAS_BAD_TYPE, "result is u32");
  assert_refused(anyblas_iamax(x, real, call), ANYBLAS_BAD_TYPE, "an index is u32 or u64");
  assert_refused(
      anyblas_iamax(anyblas_contiguous(ANYBLAS_F16, a.buffer, (int64_t)1 << 33), index, call),
      ANYBLAS_BAD_TYPE, "cannot index");
  assert_refused(anyblas_nrm2(x, anyblas_element(ANYBLAS_F32, a.buffer, 6), call),
                 ANYBLAS_BUFFER_TOO_SMALL, "result needs 28 bytes");
  free_array(&a);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(own_choice),
                                     cmocka_unit_test(tree),
                                     cmocka_unit_test(last_resort),
                                     cmocka_unit_test(norms_of_extreme_values),
                                     cmocka_unit_test(ties_start_values_and_nan),
                                     cmocka_unit_test(empty_vectors),
                                     cmocka_unit_test(sums_are_wider_than_storage),
                                     cmocka_unit_test(results_repeat),
                                     cmocka_unit_test(more_than_2_to_the_31_elements),
                                     cmocka_unit_test(argument_errors)};
  return RUN_TESTS(tests, argc, argv);
}
