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

static void check_solve(const char *solver, anyblas_type type, shaped_form shape) {
  shaped_matrix a = new_shaped_matrix(type, shape, mostly_zero, exact_divisor);
  const int increment = (int[]){1, 1, -1, 2, -3}[random_below(5)];
  spaced_vector x =
      new_spaced_vector(type, shape.rows, random_below(3), increment, 1, small_integer, UNWRITTEN);
  array solution = new_array(type, x.array.count, 0);
  cblas_zcopy((int)solution.count, x.array.values, 1, solution.values, 1);
  netlib_triangular_product(&a, lowest_element(&x, 0), increment);
  assert_ok(call_solve(&a, &x, strict_call(solver)));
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

static void one_group(void **state) {
  seed_random(3);
  FOR_TYPES(type, BF16 | F32 | C64) check_solver(SMALL_TRSV_GROUP, type, 100);
}

static void relay(void **state) {
  anyblas_call *call = strict_call("trsv_relay");
  call->flags |= ANYBLAS_PLAN_ONLY;
  if (anyblas_trsv(anyblas_lower(anyblas_col_major(ANYBLAS_F32, NULL, 9, 9)),
                   anyblas_contiguous(ANYBLAS_F32, NULL, 9), call) == ANYBLAS_FALLBACK_REFUSED)
    skip();
  seed_random(4);
  FOR_TYPES(type, F16 | C64) check_solver(SMALL_TRSV_RELAY, type, 200);
}

static void cpu(void **state) {
  seed_random(5);
  FOR_TYPES(type, F32 | C64) check_solver(SMALL_TRSV_CPU, type, 100);
}

static void by_gemv(void **state) {
  seed_random(6);
  FOR_TYPES(type, F16 | C32) check_solver("trsv_by_gemv block=24; trsv_direct", type, 100);
}

// Large enough for the device's own choice of recipe or relay, with and without scratch.
static void large_shapes(void **state) {
  const uint64_t former = anyblas_set_scratch_limit(0);
  seed_random(7);
  for (int with_scratch = 0; with_scratch < 2; with_scratch++) {
    anyblas_set_scratch_limit(with_scratch ? former : 0);
    FOR_TYPES(type, device_is_gpu() ? F16 | F32 | C64 : F32) {
      for (int i = 0; i < 4; i++)
        check_solve(NULL, type, random_shape(IS_TRIANGULAR, i % 3, 2222, 2222, 2100));
      check_solve(NULL, type, random_shape(IS_TRIANGULAR, IN_BAND, 50000, 50000, 3));
    }
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(own_choice),  cmocka_unit_test(direct),
                                     cmocka_unit_test(one_group),   cmocka_unit_test(relay),
                                     cmocka_unit_test(cpu),         cmocka_unit_test(by_gemv),
                                     cmocka_unit_test(large_shapes)};
  return RUN_TESTS(tests, argc, argv);
}
