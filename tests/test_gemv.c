// Every product of a matrix and a vector against Netlib, with every solver forced in turn.
#include "level2.h"

typedef struct gemv_case {
  const char *solver;
  anyblas_type type;
  shaped_form shape;
  bool aligned; // x is contiguous and starts on 16 bytes
  bool wide_y;  // y is f32
  bool random;
} gemv_case;

static int random_increment(void) { return (int[]){1, 1, -1, 2, -3}[random_below(5)]; }

// Random sums grow as sqrt(n), and gather rounding errors in the arithmetic type for n steps.
static double tolerance_of(const gemv_case *c, int n) {
  const double sum_epsilon = epsilon_of(c->type <= ANYBLAS_BF16 ? ANYBLAS_F32 : c->type);
  return c->random ? 8 * (sum_epsilon * n + epsilon_of(c->type) * sqrt(n)) : 0;
}

static void check_triangular_product(gemv_case c) {
  double complex (*value)(anyblas_type) = c.random ? random_value : small_integer;
  shaped_matrix a = new_shaped_matrix(c.type, c.shape, value, NULL);
  spaced_vector x = new_spaced_vector(c.type, c.shape.rows, random_below(3), random_increment(), 1,
                                      value, UNWRITTEN);
  assert_ok(call_product(&a, 1, (anyblas_vector){0}, 0, &x, strict_call(c.solver)));
  netlib_triangular_product(&a, lowest_element(&x, 0), x.increment);
  assert_on_device(&x.array, tolerance_of(&c, x.length), "\"%s\": %s", c.solver ? c.solver : "",
                   name_of_shape(&c.shape));
  free_array(&a.array);
  free_array(&x.array);
}

static void check_product(gemv_case c) {
  if (c.shape.structure == IS_TRIANGULAR) {
    check_triangular_product(c);
    return;
  }
  double complex (*value)(anyblas_type) = c.random ? random_value : small_integer;
  const bool transposed = c.shape.form.operation == TRANSPOSE || c.shape.form.operation == ADJOINT;
  const int m = transposed ? c.shape.cols : c.shape.rows,
            n = transposed ? c.shape.rows : c.shape.cols;
  const int batch = c.shape.form.batch;
  const double complex alpha = c.random ? 0.75 : rounded_to(c.type, CMPLX(2, -1));
  const double complex beta =
      (double complex[]){0, 1, rounded_to(c.type, CMPLX(-2, 1))}[random_below(3)];

  shaped_matrix a = new_shaped_matrix(c.type, c.shape, value, NULL);
  spaced_vector x = new_spaced_vector(c.type, n, c.aligned ? 8 : random_below(3),
                                      c.aligned ? 1 : random_increment(), batch, value, UNREAD);
  spaced_vector y =
      new_spaced_vector(c.wide_y ? ANYBLAS_F32 : c.type, m, random_below(3), random_increment(),
                        batch, beta == 0 ? NULL : value, UNWRITTEN);
  anyblas_vector x_given = spaced_on_device(&x);
  if (random_below(4) == 0) {
    x_given.flags |= ANYBLAS_CONJUGATED;
    for (int64_t i = 0; i < x.array.count; i++) x.array.values[i] = conj(x.array.values[i]);
  }
  assert_ok(call_product(&a, alpha, x_given, beta, &y, strict_call(c.solver)));
  for (int i = 0; i < batch; i++)
    netlib_product(&a, i, alpha, lowest_element(&x, i), x.increment, beta, lowest_element(&y, i),
                   y.increment);
  assert_on_device(&y.array, tolerance_of(&c, n), "\"%s\": %s", c.solver ? c.solver : "",
                   name_of_shape(&c.shape));
  free_array(&a.array);
  free_array(&x.array);
  free_array(&y.array);
}

// Sets of routines.
enum { GEMV = 1, GBMV = 2, SYMV = 4, SBMV = 8, TRMV = 16, EVERY_ROUTINE = 31 };

static const struct {
  unsigned set;
  structure structure;
  storage storage;
} routines[] = {
    {GEMV, IS_GENERAL, IN_FULL},    {GBMV, IS_GENERAL, IN_BAND},   {SYMV, IS_SYMMETRIC, IN_FULL},
    {SBMV, IS_SYMMETRIC, IN_BAND},  {SYMV, IS_SYMMETRIC, IN_PACK}, {SYMV, IS_HERMITIAN, IN_FULL},
    {SBMV, IS_HERMITIAN, IN_BAND},  {SYMV, IS_HERMITIAN, IN_PACK}, {TRMV, IS_TRIANGULAR, IN_FULL},
    {TRMV, IS_TRIANGULAR, IN_BAND}, {TRMV, IS_TRIANGULAR, IN_PACK}};

// Sizes up to `largest`, bands from none to wider than the matrix, and every kind of operand.
static void check_routines(const char *solver, anyblas_type type, unsigned set, int largest) {
  for (int r = 0; r < LENGTH(routines) && device_has_type(type); r++)
    for (int i = 0; routines[r].set & set && i < (testing_all() ? 96 : 20); i++) {
      const int m = i == 0 ? 1 : i == 1 ? largest : 1 + random_below(i % 3 ? largest : 20);
      const int n = routines[r].structure == IS_GENERAL ? 1 + random_below(i % 4 ? largest : 5) : m;
      const int width = random_below((int[]){1, 4, 40, 2 * largest}[i % 4]);
      gemv_case c = {solver, type,
                     random_shape(routines[r].structure, routines[r].storage, m, n, width),
                     .random = i % 7 == 6};
      if (routines[r].set == GEMV && i % 5 == 3) c.shape.form.batch = 3;
      check_product(c);
    }
}

static void own_choice(void **state) {
  seed_random(1);
  FOR_TYPES(type, EVERY_TYPE) check_routines(NULL, type, EVERY_ROUTINE, 200);
  // About the most rows that one work-group takes in place.
  for (int n = 1000; n < 5000; n += 1500)
    check_product((gemv_case){NULL, ANYBLAS_F32, random_shape(IS_TRIANGULAR, IN_BAND, n, n, 3)});
}

static void direct(void **state) {
  seed_random(2);
  FOR_TYPES(type, F16 | C32) check_routines("gemv_direct group=1", type, EVERY_ROUTINE, 70);
  check_routines("gemv_direct group=8", ANYBLAS_F32, EVERY_ROUTINE, 70);
}

// Shapes whose lines all start on 16 bytes and hold whole vectors.
static void check_aligned(const char *solver, anyblas_type type, bool transposed, bool wide_y) {
  static const int shapes[][2] = {{4, 4}, {8, 300}, {260, 12}, {132, 136}};
  for (int i = 0; i < LENGTH(shapes); i++) {
    const bool row_major = random_below(2);
    const operation op =
        row_major != transposed ? TRANSPOSE + random_below(2) : CONJUGATE * random_below(2);
    const shaped_form shape = {.rows = shapes[i][0],
                               .cols = shapes[i][1],
                               .form = {row_major, op, 8, 4 * random_below(2), 1 + i % 2}};
    check_product((gemv_case){solver, type, shape, .aligned = true, .wide_y = wide_y});
  }
}

// Forced, one work-group takes a triangle in place only if it is small.
static void teams(void **state) {
  static const char *const solvers[] = {SMALL_TEAMS " abreast=4 sharers=8 slices=1; trmv_by_gemv",
                                        SMALL_TEAMS " abreast=1 sharers=64 slices=1; trmv_by_gemv",
                                        SMALL_TEAMS " abreast=32 sharers=1 slices=1; trmv_by_gemv",
                                        SMALL_TEAMS " abreast=2 sharers=2 slices=3; trmv_by_gemv"};
  seed_random(3);
  FOR_TYPES(type, F16 | F32 | C64) {
    for (int i = 0; i < LENGTH(solvers) - (type == ANYBLAS_C64); i++)
      check_routines(solvers[i], type, EVERY_ROUTINE, 100);
  }
  check_routines("gemv_teams group=8 item_rows=1 depth=2; trmv_by_gemv", ANYBLAS_C32, EVERY_ROUTINE,
                 100);
}

static void teams_with_vector_loads(void **state) {
  seed_random(4);
  FOR_TYPES(type, BF16 | F32 | F64) {
    for (int transposed = 0; transposed < 2; transposed++)
      check_aligned("gemv_teams group=64 item_rows=4 depth=8 run=4 slices=2", type, transposed,
                    type == ANYBLAS_BF16);
  }
}

static void cpu(void **state) {
  seed_random(5);
  FOR_TYPES(type, BF16 | C64) {
    check_routines(SMALL_GEMV_CPU "; trmv_by_gemv", type, EVERY_ROUTINE, 100);
  }
  check_routines("gemv_cpu lanes=8 panel=2 stretch=16 slices=3; trmv_by_gemv", ANYBLAS_F32,
                 EVERY_ROUTINE, 200);
}

static void symmetric_tiles(void **state) {
  seed_random(6);
  FOR_TYPES(type, F16 | F32 | C64) {
    check_routines(SMALL_SYMV_TILED, type, SYMV | SBMV, 200);
    check_routines(SMALL_SYMV_CPU, type, SYMV | SBMV, 100);
  }
}

// Large enough for the solvers, slices and shares of cores that only large problems get.
static void large_shapes(void **state) {
  static const struct {
    structure structure;
    storage storage;
    int rows, cols, width;
  } shapes[] = {{IS_GENERAL, IN_FULL, 1540, 1411},    {IS_GENERAL, IN_FULL, 20, 90011},
                {IS_GENERAL, IN_FULL, 90011, 7},      {IS_GENERAL, IN_BAND, 30000, 31000, 50},
                {IS_HERMITIAN, IN_PACK, 2211, 2211},  {IS_SYMMETRIC, IN_BAND, 70001, 70001, 3},
                {IS_TRIANGULAR, IN_FULL, 1700, 1700}, {IS_TRIANGULAR, IN_BAND, 9000, 9000, 200}};
  seed_random(7);
  FOR_TYPES(type, device_is_gpu() ? EVERY_TYPE : F32) {
    for (int i = 0; i < LENGTH(shapes) * 2; i++) {
      shaped_form shape = random_shape(shapes[i / 2].structure, shapes[i / 2].storage,
                                       shapes[i / 2].rows, shapes[i / 2].cols, shapes[i / 2].width);
      shape.form.row_major =
          (shape.form.operation == TRANSPOSE || shape.form.operation == ADJOINT) == i % 2;
      check_product((gemv_case){NULL, type, shape});
    }
  }
}

static void own_choice_when_aligned(void **state) {
  seed_random(8);
  FOR_TYPES(type, device_is_gpu() ? EVERY_TYPE : F16) {
    for (int i = 0; i < 4; i++) check_aligned(NULL, type, i % 2, type <= ANYBLAS_BF16 && i / 2);
  }
}

// A triangular product must then go block by block, and at last in place.
static void little_scratch(void **state) {
  const uint64_t former = anyblas_set_scratch_limit(0);
  seed_random(9);
  for (uint64_t limit = 0; limit < 20000; limit = 8 * limit + 1024) {
    anyblas_set_scratch_limit(limit);
    for (int i = 0; i < 12; i++)
      check_product(
          (gemv_case){NULL, ANYBLAS_F32, random_shape(IS_TRIANGULAR, i % 3, 700, 700, 300)});
    check_product(
        (gemv_case){NULL, ANYBLAS_F32, random_shape(IS_SYMMETRIC, IN_FULL, 1700, 1700, 0)});
    check_product((gemv_case){NULL, ANYBLAS_F32, random_shape(IS_GENERAL, IN_FULL, 20, 90011, 0)});
  }
  anyblas_set_scratch_limit(former);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(own_choice),
                                     cmocka_unit_test(own_choice_when_aligned),
                                     cmocka_unit_test(direct),
                                     cmocka_unit_test(teams),
                                     cmocka_unit_test(teams_with_vector_loads),
                                     cmocka_unit_test(cpu),
                                     cmocka_unit_test(symmetric_tiles),
                                     cmocka_unit_test(large_shapes),
                                     cmocka_unit_test(little_scratch)};
  return RUN_TESTS(tests, argc, argv);
}
