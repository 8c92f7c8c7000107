// Every product of a matrix and a vector against Netlib, with every solver forced in turn.
#include "level2.h"

typedef anyblas_status product_routine(anyblas_scalar, anyblas_matrix, anyblas_vector,
                                       anyblas_scalar, anyblas_vector, const anyblas_call *);

static product_routine *const products[3][3] = {{anyblas_gemv, anyblas_gbmv, NULL},
                                                {anyblas_symv, anyblas_sbmv, anyblas_spmv},
                                                {anyblas_hemv, anyblas_hbmv, anyblas_hpmv}};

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
  assert_ok((c.shape.storage == IN_FULL   ? anyblas_trmv
             : c.shape.storage == IN_BAND ? anyblas_tbmv
                                          : anyblas_tpmv)(
      shaped_on_device(&a), spaced_on_device(&x), strict_call(c.solver)));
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
  const bool turned = c.shape.form.operation == TRANSPOSE || c.shape.form.operation == ADJOINT;
  const int m = turned ? c.shape.cols : c.shape.rows, n = turned ? c.shape.rows : c.shape.cols;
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
  if (batch > 1)
    assert_ok(anyblas_gemv_strided_batched(scalar_of(alpha), shaped_on_device(&a), x_given,
                                           scalar_of(beta), spaced_on_device(&y), batch,
                                           strict_call(c.solver)));
  else
    assert_ok(products[c.shape.structure][c.shape.storage](
        scalar_of(alpha), shaped_on_device(&a), x_given, scalar_of(beta), spaced_on_device(&y),
        strict_call(c.solver)));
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
}

static void direct(void **state) {
  seed_random(2);
  FOR_TYPES(type, F16 | C32) check_routines("gemv_direct group=1", type, EVERY_ROUTINE, 70);
  check_routines("gemv_direct group=8", ANYBLAS_F32, EVERY_ROUTINE, 70);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(own_choice), cmocka_unit_test(direct)};
  return RUN_TESTS(tests, argc, argv);
}
