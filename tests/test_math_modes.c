// Split and tf32 products: on a matrix unit if there is one, and else on the emulated atom.
#include "matrix.h"

#include <stdlib.h>
#include <string.h>

#define EMULATED                                                                                   \
  "gemm_mma_emulated tile_m=32 tile_n=32 tile_k=64 warp_m=16 warp_n=32 stages=2 split_k=1; "       \
  "gemm_words group=16 lines=4"

static const char *solvers[4];
static int solver_count;

static anyblas_call *call_in(uint32_t math, const char *solver) {
  anyblas_call *call = strict_call(solver);
  call->flags |= math;
  return call;
}

static int find_solvers(void **state) {
  if (open_test_device(state)) return 1;
  if (can_run("gemm_mma")) solvers[solver_count++] = "gemm_mma; gemm_words";
  if (can_run("gemm_hopper")) {
    solvers[solver_count++] = "gemm_hopper panels=2 tile_n=128 stages=6 split_k=1; gemm_words";
    solvers[solver_count++] = "gemm_hopper panels=1 tile_n=64 stages=3 split_k=2; gemm_words";
  }
  if (!solver_count) solvers[solver_count++] = EMULATED;
  return 0;
}

// ---- Accuracy, of C = A B with no transposes

typedef struct operands {
  int m, n, k;
  array a, b;
} operands;

static double uniform(void) { return creal(random_value(ANYBLAS_F64)); }
static double normal(void) {
  return sqrt(-2 * log((uniform() + 1.0000001) / 2.0000002)) * cos(M_PI * uniform());
}

typedef enum kind { NORMAL, POSITIVE, WIDE, BADLY_SCALED, CANCELLING, KINDS } kind;

static void fill(array *to, kind of, int lines, int k, int line_step, int depth_step) {
  for (int line = 0; line < lines; line++) {
    const double scale = of == BADLY_SCALED ? pow(10, 12 * uniform()) : 1;
    double complex *x = to->values + (int64_t)line * line_step;
    for (int64_t p = 0; p < k; p++) {
      double value = of == POSITIVE ? (uniform() + 1) / 2
                                    : scale * normal() * (of == WIDE ? exp(1.25 * normal()) : 1);
      // The second half of each sum all but undoes the first.
      if (of == CANCELLING && p >= k / 2)
        value = creal(x[(p - k / 2) * depth_step]) * (depth_step == 1 ? 1 : -1) + 1e-4 * value;
      x[p * depth_step] = (float)value;
    }
  }
}

static operands new_operands(kind of, int m, int n, int k) {
  operands o = {m, n, k, new_array(ANYBLAS_F32, (int64_t)m * k, 0),
                new_array(ANYBLAS_F32, (int64_t)k * n, 0)};
  fill(&o.a, of, m, k, 1, m);
  fill(&o.b, of, n, k, k, 1);
  return o;
}

static void free_operands(operands *o) {
  free_array(&o->a);
  free_array(&o->b);
}

static array product_in(uint32_t math, const char *solver, operands *o) {
  array c = new_array(ANYBLAS_F32, (int64_t)o->m * o->n, UNREAD);
  upload(&o->a);
  upload(&o->b);
  upload(&c);
  assert_ok(anyblas_gemm(anyblas_real(1), anyblas_col_major(ANYBLAS_F32, o->a.buffer, o->m, o->k),
                         anyblas_col_major(ANYBLAS_F32, o->b.buffer, o->k, o->n), anyblas_real(0),
                         anyblas_col_major(ANYBLAS_F32, c.buffer, o->m, o->n),
                         call_in(math, solver)));
  download(&c);
  return c;
}

// Of each element's error over its sum of |a| |b|.
typedef struct errors {
  double rms, largest;
} errors;

static void add_error(errors *to, double error, int64_t count) {
  to->rms = sqrt(to->rms * to->rms + error * error / (double)count);
  if (!(error <= to->largest)) to->largest = error;
}

// `plain` gets the errors of a sum of fused multiply-adds in float.
static errors errors_of(const operands *o, const array *c, errors *plain) {
  errors found = {0};
  *plain = found;
  for (int64_t i = 0; i < c->count; i++) {
    double exact = 0, sizes = 0;
    float chained = 0;
    for (int64_t p = 0; p < o->k; p++) {
      const double a = creal(o->a.values[i % o->m + p * o->m]),
                   b = creal(o->b.values[p + i / o->m * o->k]);
      exact += a * b;
      sizes += fabs(a * b);
      chained = (float)(a * b + chained);
    }
    add_error(&found, fabs(creal(c->values[i]) - exact) / sizes, c->count);
    add_error(plain, fabs(chained - exact) / sizes, c->count);
  }
  return found;
}

static bool equals_plain(operands *o, const array *c) {
  array plain = product_in(ANYBLAS_MATH_PLAIN, NULL, o);
  const bool same = memcmp(plain.values, c->values, (size_t)c->count * sizeof *c->values) == 0;
  free_array(&plain);
  return same;
}

static void split_is_as_accurate_as_float(void **state) {
  static const int shapes[][3] = {{37, 29, 258}, {21, 19, 4098}, {9, 7, 65536}};
  seed_random(1);
  for (int s = 0; s < solver_count; s++)
    for (int i = 0; i < (testing_all() ? 3 : 2) * KINDS + !testing_all(); i++) {
      const int *shape = shapes[i / KINDS];
      operands o = new_operands(i % KINDS, shape[0], shape[1], shape[2]);
      array c = product_in(ANYBLAS_MATH_SPLIT, solvers[s], &o);
      errors plain;
      const errors split = errors_of(&o, &c, &plain);
      if (!(split.rms <= plain.rms && split.largest <= plain.largest))
        fail_msg("%s, kind %d, k = %d: errors of %g and %g, against %g and %g", solvers[s],
                 i % KINDS, o.k, split.rms, split.largest, plain.rms, plain.largest);
      assert_false(equals_plain(&o, &c));
      free_array(&c);
      free_operands(&o);
    }
}

static void assert_path(operands *o, bool is_plain, const char *what) {
  for (int s = 0; s < solver_count; s++) {
    array c = product_in(ANYBLAS_MATH_SPLIT, solvers[s], o);
    if (equals_plain(o, &c) != is_plain)
      fail_msg("%s took the wrong path under %s", what, solvers[s]);
    free_array(&c);
  }
}

static void what_cannot_be_split_gets_the_plain_result(void **state) {
  static const double specials[] = {INFINITY, NAN, 1e-40, 3e38, 0x1p48};
  seed_random(2);
  for (int i = 0; i < 2 * LENGTH(specials); i++) {
    operands o = new_operands(NORMAL, 37, 29, 258);
    array *in = i % 2 ? &o.a : &o.b;
    in->values[i < 5 ? in->count - 1 : random_below((int)in->count)] = specials[i / 2];
    assert_path(&o, true, "a special value");
    free_operands(&o);
  }

  operands o = new_operands(NORMAL, 37, 29, 258);
  o.a.values[0] = 1e-20;
  for (int p = 0; p < o.k; p++) o.b.values[o.k + p] = 0;
  assert_path(&o, false, "a tiny element among many others");
  for (int p = 1; p < o.k; p++) o.b.values[p] = 0;
  assert_path(&o, true, "a tiny element that alone makes a sum");
  free_operands(&o);

  o = new_operands(NORMAL, 37, 29, 258);
  for (int64_t i = 0; i < o.a.count; i++) o.a.values[i] *= i / o.m % 2 ? 0x1p20 : 0x1p-20;
  for (int64_t i = 0; i < o.b.count; i++) o.b.values[i] *= i % 2 ? 0x1p-20 : 0x1p20;
  assert_path(&o, true, "scaling along k");
  free_operands(&o);
}

static void tf32_rounds_its_inputs(void **state) {
  seed_random(3);
  for (int s = 0; s < solver_count; s++) {
    operands o = new_operands(POSITIVE, 37, 29, 258);
    array c = product_in(ANYBLAS_MATH_TF32, solvers[s], &o);
    errors plain;
    const errors found = errors_of(&o, &c, &plain);
    // Truncation would leave 7e-4.
    assert_true(found.rms > 20 * plain.rms && found.largest < 1e-4);
    free_array(&c);

    for (int p = 0; p < o.k; p++) o.b.values[p] = p == 0;
    o.a.values[0] = 0x1.fffffep127, o.a.values[1] = NAN, o.a.values[2] = -INFINITY;
    c = product_in(ANYBLAS_MATH_TF32, solvers[s], &o);
    assert_true(c.values[0] == 0x1.ffcp127 && isnan(creal(c.values[1])) &&
                c.values[2] == -INFINITY);
    free_array(&c);
    free_operands(&o);
  }
}

// ---- Layouts and routines, on integers that need their remainders

static double complex wide_integer(anyblas_type type) { return small_integer(type) * 4097; }

static void check_layout(uint32_t math, const char *solver, anyblas_type type, int variant, int m,
                         int n, int k) {
  const bool odd = variant & 4, wide_a = math == ANYBLAS_MATH_SPLIT && variant & 1,
             wide_b = math == ANYBLAS_MATH_SPLIT && !wide_a;
  const double complex alpha = is_complex_type(type) ? CMPLX(0, -2) : 2, beta = k % 3;
  matrix_form form = {variant & 8, variant & 1 ? ADJOINT : CONJUGATE, odd ? 1 : 4, odd, 2};
  test_matrix a = new_matrix(type, m, k, form, wide_a ? wide_integer : small_integer, UNREAD);
  form.operation = variant & 2 ? ADJOINT : AS_IS;
  test_matrix b = new_matrix(type, k, n, form, wide_b ? wide_integer : small_integer, UNREAD);
  form.operation = AS_IS;
  test_matrix c = new_matrix(type, m, n, form, beta ? small_integer : NULL, UNWRITTEN);
  assert_ok(anyblas_gemm_strided_batched(scalar_of(alpha), on_device(&a), on_device(&b),
                                         scalar_of(beta), on_device(&c), 2, call_in(math, solver)));
  const CBLAS_TRANSPOSE a_op = cblas_operation(&a), b_op = cblas_operation(&b);
  for (int i = 0; i < 2; i++)
    cblas_zgemm(cblas_layout(&a), a_op, b_op, m, n, k, &alpha, stored_element(&a, i, 0, 0), a.ld,
                stored_element(&b, i, 0, 0), b.ld, &beta, stored_element(&c, i, 0, 0), c.ld);
  assert_on_device(&c.array, 0, "\"%s\": math %x, variant %d, %dx%dx%d", solver, math, variant, m,
                   n, k);
  free_array(&a.array);
  free_array(&b.array);
  free_array(&c.array);
}

static void layouts_are_exact(void **state) {
  seed_random(4);
  for (int s = 0; s < solver_count; s++)
    for (int variant = 0; variant < 16; variant++) {
      const bool all = testing_all();
      if (all || variant == 1 || variant == 4)
        check_layout(ANYBLAS_MATH_SPLIT, solvers[s], ANYBLAS_F32, variant, 68, 36, 100);
      if (all || variant == 4)
        check_layout(ANYBLAS_MATH_SPLIT, solvers[s], ANYBLAS_C32, variant, 35, 38, 51);
      if (all || variant == 4)
        check_layout(ANYBLAS_MATH_TF32, solvers[s], ANYBLAS_F32, variant, 35, 38, 53);
      if (all) check_layout(ANYBLAS_MATH_TF32, solvers[s], ANYBLAS_C32, variant, 36, 40, 52);
    }
  const uint64_t former = anyblas_set_scratch_limit(300000);
  check_layout(ANYBLAS_MATH_SPLIT, solvers[0], ANYBLAS_F32, 4, 201, 141, 301);
  anyblas_set_scratch_limit(former);
}

static void a_hermitian_update_keeps_to_its_triangle(void **state) {
  enum { N = 45, K = 40 };
  seed_random(5);
  const matrix_form form = {.offset = 1, .padding = 1};
  for (int s = 0; s < solver_count; s++) {
    test_matrix a = new_matrix(ANYBLAS_C32, N, K, form, small_integer, UNREAD);
    test_matrix c = new_matrix(ANYBLAS_C32, N, N, form, small_integer, UNWRITTEN);
    assert_ok(anyblas_herk(anyblas_real(2), on_device(&a), anyblas_real(-1),
                           anyblas_lower(on_device(&c)), call_in(ANYBLAS_MATH_SPLIT, solvers[s])));
    cblas_zherk(CblasColMajor, CblasLower, CblasNoTrans, N, K, 2, stored_element(&a, 0, 0, 0), a.ld,
                -1, stored_element(&c, 0, 0, 0), c.ld);
    assert_on_device(&c.array, 0, "herk under %s", solvers[s]);
    free_array(&a.array);
    free_array(&c.array);
  }
}

static void only_the_mode_allows_words(void **state) {
  const anyblas_matrix a = anyblas_col_major(ANYBLAS_F32, NULL, 64, 64);
  // With no flag the variable decides, which main() has set.
  assert_ok(anyblas_gemm(anyblas_real(1), a, a, anyblas_real(0), a,
                         call_in(ANYBLAS_PLAN_ONLY, solvers[0])));
  assert_refused(anyblas_gemm(anyblas_real(1), a, a, anyblas_real(0), a,
                              call_in(ANYBLAS_PLAN_ONLY | ANYBLAS_MATH_PLAIN, solvers[0])),
                 ANYBLAS_FALLBACK_REFUSED, "passed over");
  assert_refused(anyblas_gemm(anyblas_real(1), a, a, anyblas_real(0), a,
                              call_in(ANYBLAS_MATH_SPLIT | ANYBLAS_MATH_TF32, NULL)),
                 ANYBLAS_BAD_ARGUMENT, "more than one math mode");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(split_is_as_accurate_as_float),
                                     cmocka_unit_test(what_cannot_be_split_gets_the_plain_result),
                                     cmocka_unit_test(tf32_rounds_its_inputs),
                                     cmocka_unit_test(layouts_are_exact),
                                     cmocka_unit_test(a_hermitian_update_keeps_to_its_triangle),
                                     cmocka_unit_test(only_the_mode_allows_words)};
  setenv("ANYBLAS_MATH", "Split", 1);
  cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
  return cmocka_run_group_tests(tests, find_solvers, close_test_device);
}
