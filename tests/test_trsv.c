// Triangular solves of systems that Netlib multiplied out, with every solver forced in turn.
#include "level2.h"

// Division by these is exact, even by way of a reciprocal.
static double complex exact_divisor(anyblas_type type) {
  const double complex divisors[] = {1, -1, 2, -4, 2 * I, CMPLX(1, -1)};
  return divisors[random_below(is_complex_type(type) ? 6 : 4)];
}

// Keeps the right-hand sides small enough to be exact in bf16.
static double complex mostly_zero(anyblas_type type) {
  return type == ANYBLAS_BF16 && random_below(8) ? 0 : small_integer(type);
}

static anyblas_status solve(shaped_matrix *a, spaced_vector *x, const anyblas_call *call) {
  return (a->shape.storage == IN_FULL ? anyblas_trsv
          : a->shape.storage == IN_BAND
              ? anyblas_tbsv
              : anyblas_tpsv)(shaped_on_device(a), spaced_on_device(x), call);
}

static void check_solve(const char *solver, anyblas_type type, shaped_form shape) {
  shaped_matrix a = new_shaped_matrix(type, shape, mostly_zero, exact_divisor);
  const int increment = (int[]){1, 1, -1, 2, -3}[random_below(5)];
  spaced_vector x =
      new_spaced_vector(type, shape.rows, random_below(3), increment, 1, small_integer, UNWRITTEN);
  array solution = new_array(type, x.array.count, 0);
  cblas_zcopy((int)solution.count, x.array.values, 1, solution.values, 1);
  netlib_triangular_product(&a, lowest_element(&x, 0), increment);
  assert_ok(solve(&a, &x, strict_call(solver)));
  solution.buffer = x.array.buffer;
  x.array.buffer = NULL;
  assert_on_device(&solution, 0, "\"%s\": %s", solver ? solver : "", name_of_shape(&shape));
  free_array(&solution);
  free_array(&a.array);
  free_array(&x.array);
}

// Sizes up to `largest`, bands from none to wider than the matrix, and every kind of operand.
static void check_solver(const char *solver, anyblas_type type, int largest) {
  for (int i = 0; i < (testing_all() ? 300 : 60); i++) {
    const int n = i < 3 ? 1 : i < 6 ? largest : 1 + random_below(i % 5 ? largest : 20);
    const int width = random_below((int[]){1, 4, 40, 2 * largest}[i % 4]);
    check_solve(solver, type, random_shape(IS_TRIANGULAR, i % 3, n, n, width));
  }
}

static void own_choice(void **state) {
  seed_random(1);
  FOR_TYPES(type, EVERY_TYPE) check_solver(NULL, type, 300);
}

static void direct(void **state) {
  seed_random(2);
  FOR_TYPES(type, F16 | C32) check_solver("trsv_direct", type, 70);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(own_choice), cmocka_unit_test(direct)};
  return RUN_TESTS(tests, argc, argv);
}
