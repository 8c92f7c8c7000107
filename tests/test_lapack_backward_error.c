// On hard matrices, the factors multiply back to A nearly as well as those of Netlib's LAPACK.
#include "dense.h"

typedef enum method { LU, CHOLESKY, QR } method;
typedef enum hardness { ILL_CONDITIONED, GRADED, RANK_DEFICIENT } hardness;
enum { MOST_ORDER = 400, WORST_RATIO = 4 };

typedef struct factors {
  dense a, tau;
  int pivots[MOST_ORDER];
} factors;

#define DECLARE_NETLIB(letter)                                                                     \
  void letter##getrf_(int *, int *, void *, int *, int *, int *);                                  \
  void letter##potrf_(const char *, int *, void *, int *, int *, size_t);                          \
  void letter##geqrf_(int *, int *, void *, int *, void *, void *, int *, int *)
DECLARE_NETLIB(s);
DECLARE_NETLIB(d);
DECLARE_NETLIB(c);

#define BY_NETLIB(letter, element)                                                                 \
  static element a[MOST_ORDER * MOST_ORDER], tau[MOST_ORDER], work[64 * MOST_ORDER];               \
  for (int i = 0; i < n * n; i++) a[i] = values.values[i];                                         \
  if (m == LU) letter##getrf_(&n, &n, a, &n, f.pivots, &info);                                     \
  if (m == CHOLESKY) letter##potrf_("L", &n, a, &n, &info, 1);                                     \
  if (m == QR) letter##geqrf_(&n, &n, a, &n, tau, work, &(int){LENGTH(work)}, &info);              \
  for (int i = 0; i < n * n; i++) f.a.values[i] = a[i];                                            \
  for (int i = 0; i < n; i++) f.tau.values[i] = tau[i]

static factors by_netlib(method m, anyblas_type type, dense values) {
  int n = values.rows, info = 0;
  factors f = {new_dense(n, n), new_dense(1, n)};
  if (type == ANYBLAS_F32) {
    BY_NETLIB(s, float);
  } else if (type == ANYBLAS_F64) {
    BY_NETLIB(d, double);
  } else if (type == ANYBLAS_C32) {
    BY_NETLIB(c, float complex);
  } else {
    BY_NETLIB(z, double complex);
  }
  if (m == CHOLESKY) assert_int_equal(info, 0);
  return f;
}

static factors by_anyblas(method m, anyblas_type type, dense values, const char *solver) {
  const int n = values.rows;
  test_matrix *a = placed(type, values, random_form(false, 1), 0), *info = integers(1, 1, NULL);
  test_matrix *extra = m == QR ? spaced_row(type, new_dense(1, n)) : integers(n, 1, NULL);
  const anyblas_matrix matrix = on_device(a);
  const anyblas_vector vector = vector_on_device(extra), status = vector_on_device(info);
  assert_ok(m == LU   ? anyblas_getrf(matrix, vector, status, strict_call(solver))
            : m == QR ? anyblas_geqrf(matrix, vector, strict_call(solver))
                      : anyblas_potrf(anyblas_lower(matrix), status, strict_call(solver)));
  factors f = {read_back(a), read_back(extra)};
  for (int i = 0; i < n && m == LU; i++) f.pivots[i] = (int)creal(f.tau.values[i]);
  return f;
}

typedef long double complex precise;

// Column j of P L U, L L^H or Q R.
static void multiply_back(method m, const factors *f, int j, precise *x) {
  const dense a = f->a;
  const int n = a.rows;
  for (int i = 0; i < n; i++) x[i] = i > j ? 0 : m == CHOLESKY ? conj(AT(a, j, i)) : AT(a, i, j);
  for (int k = j; k >= 0; k--) {
    precise weight = x[k];
    if (m == QR) {
      for (int i = k + 1; i < n; i++) weight += conj(AT(a, i, k)) * x[i];
      weight *= -f->tau.values[k];
      x[k] += weight;
    }
    if (m == CHOLESKY) x[k] *= AT(a, k, k);
    for (int i = k + 1; i < n; i++) x[i] += weight * AT(a, i, k);
  }
  for (int k = n - 1; k >= 0 && m == LU; k--) {
    assert_in_range(f->pivots[k], k + 1, n);
    const precise other = x[f->pivots[k] - 1];
    x[f->pivots[k] - 1] = x[k];
    x[k] = other;
  }
}

// Each column's error counts by that column's own size, so that small ones are not lost.
static double backward_error(method m, dense values, factors f) {
  double sum = 0;
  for (int j = 0; j < values.cols; j++) {
    precise x[MOST_ORDER];
    multiply_back(m, &f, j, x);
    double error = 0, size = 0;
    for (int i = 0; i < values.rows; i++) {
      error += pow((double)cabsl(x[i] - AT(values, i, j)), 2);
      size += pow(cabs(AT(values, i, j)), 2);
    }
    sum += error / size;
  }
  return sqrt(sum);
}

static dense hard_matrix(method m, hardness kind, anyblas_type type, int n) {
  const double eps = epsilon_of(type);
  const dense left = random_dense(type, n, kind == RANK_DEFICIENT ? n / 3 : n);
  for (int j = 0; j < n && kind == ILL_CONDITIONED; j++)
    for (int i = 0; i < n; i++) AT(left, i, j) *= pow(m == CHOLESKY ? sqrt(eps) : eps, 1.0 * j / n);
  const dense a =
      product_of(left, m == CHOLESKY ? copy_of(left, ADJOINT) : random_dense(type, left.cols, n));
  // Cholesky's method needs A to stay definite when it is rounded.
  for (int i = 0; i < n && m == CHOLESKY; i++) AT(a, i, i) = creal(AT(a, i, i)) * (1 + 2 * n * eps);
  for (int j = 0; j < n && kind == GRADED; j++)
    for (int i = 0; i < n; i++) AT(a, i, j) *= pow(1e-10, 1.0 * (i + j) / n);
  round_dense(type, a);
  return a;
}

static void check_method(method m, anyblas_type type, int order, const char *solver) {
  for (hardness kind = ILL_CONDITIONED; kind <= RANK_DEFICIENT; kind++) {
    const dense values = hard_matrix(m, kind, type, order);
    const double ours = backward_error(m, values, by_anyblas(m, type, values, solver));
    const double theirs = backward_error(m, values, by_netlib(m, type, values));
    print_message("method %d, type %d, matrix %d: %.2f times LAPACK's error\n", m, type, kind,
                  ours / theirs);
    assert_true(theirs < order * order * epsilon_of(type));
    assert_true(ours <= WORST_RATIO * theirs);
    free_dense(NULL);
  }
}

static void own_choice(void **state) {
  seed_random(1);
  FOR_LAPACK_TYPES(type, device_is_gpu() ? LAPACK_TYPES : F64 | C32)
  for (method m = LU; m <= QR; m++) check_method(m, type, device_is_gpu() ? 300 : 150, NULL);
}

static void panels_in_registers(void **state) {
  seed_random(2);
  FOR_LAPACK_TYPES(type, F32) {
    check_method(LU, type, 60, SMALL_GETRF);
    check_method(CHOLESKY, type, 60, SMALL_POTRF);
    check_method(QR, type, 39, SMALL_GEQRF);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {DENSE_TEST(own_choice), DENSE_TEST(panels_in_registers)};
  return RUN_TESTS(tests, argc, argv);
}
