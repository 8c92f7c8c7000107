// What is particular to complex numbers: division, conjugate symmetry and alignment.
#include "support.h"

#include <stdlib.h>
#include <string.h>

static const anyblas_type complex_types[] = {ANYBLAS_C32, ANYBLAS_C64};

static anyblas_vector whole(const array *a) {
  return anyblas_contiguous(a->type, a->buffer, a->count);
}

static anyblas_matrix matrix(const array *a, int rows, int cols) {
  return anyblas_col_major(a->type, a->buffer, rows, cols);
}

// One column goes to trsv, and more to trsm.
static void check_quotient(anyblas_type type, const char *solver, int cols,
                           const double complex problem[3]) {
  array a = ARRAY(type, problem[1]), b = new_array(type, cols, problem[0]);
  upload(&b);
  assert_ok(anyblas_trsm(ANYBLAS_LEFT, anyblas_real(1), anyblas_lower(matrix(&a, 1, 1)),
                         matrix(&b, 1, cols), strict_call(solver)));
  download(&b);
  for (int i = 0; i < 2 * cols; i++) {
    const double found = (i % 2 ? cimag : creal)(b.values[i / 2]),
                 exact = (i % 2 ? cimag : creal)(problem[2]);
    const double scale = exact ? fabs(exact) : cabs(problem[2]);
    if (!(fabs(found - exact) <= 8 * epsilon_of(type) * scale))
      fail_msg("%s by %s gives %g for %g", name_of_type(type), solver ? solver : "default", found,
               exact);
  }
  free_array(&a);
  free_array(&b);
}

static void division_holds_at_the_ends_of_the_range(void **state) {
  const double complex doubles[][3] = {
      {1e300, CMPLX(1e308, 1e308), CMPLX(5e-9, -5e-9)},
      {CMPLX(1e308, 1e308), CMPLX(1, 1), 1e308},
      {CMPLX(1.5e308, -1.5e308), CMPLX(1.5e308, 1.5e308), CMPLX(0, -1)},
      {CMPLX(0x1p-1074, 0x1p-1074), CMPLX(0x1p-1073, 0x1p-1074), CMPLX(0.6, 0.2)},
      {CMPLX(0x1p1023, 0x1p-1023), CMPLX(0x1p677, 0x1p-677), CMPLX(0x1p346, -0x1p-1008)}};
  const double complex floats[][3] = {
      {1e30F, CMPLX(0x1p127, 0x1p127), CMPLX(1e30F * 0x1p-128, -1e30F * 0x1p-128)},
      {CMPLX(0x1p127, 0x1p127), CMPLX(1, 1), 0x1p127},
      {CMPLX(0x1p-126, 0x1p-126), CMPLX(0x3p-125, 0x1p-125), CMPLX(0.2, 0.1)}};
  const struct {
    const char *solver;
    int cols;
  } ways[] = {{NULL, 1},
              {NULL, 9},
              {"trsv_group group=32 side=16 step=4", 1},
              {"trsm_rows order=16 width=8 strip=4", 2},
              {"trsv_direct", 1},
              {"trsm_direct", 2}};
  for (int w = 0; w < LENGTH(ways); w++) {
    for (int i = 0; i < LENGTH(doubles) && device_has_type(ANYBLAS_C64) && (w < 4 || testing_all());
         i++)
      check_quotient(ANYBLAS_C64, ways[w].solver, ways[w].cols, doubles[i]);
    for (int i = 0; i < LENGTH(floats) && (w == 1 || w >= 4 || testing_all()); i++)
      check_quotient(ANYBLAS_C32, ways[w].solver, ways[w].cols, floats[i]);
  }
}

static void assert_real(array *a, const char *what, const char *solver) {
  download(a);
  for (int64_t i = 0; i < a->count; i++)
    if (cimag(a->values[i]) != 0 || !(creal(a->values[i]) > 0))
      fail_msg("%s %s by %s gives %g%+gi", name_of_type(a->type), what, solver ? solver : "default",
               creal(a->values[i]), cimag(a->values[i]));
  free_array(a);
}

static array cleared(anyblas_type type, int count) {
  array a = new_array(type, count, 0);
  upload(&a);
  return a;
}

static void check_symmetry(anyblas_type type, const char *solver, int n) {
  const anyblas_scalar one = anyblas_real(1), zero = anyblas_real(0);
  const anyblas_call *call = strict_call(solver);
  array x = new_array(type, n, CMPLX(0.1, 0.7));
  for (int i = 1; i < n; i++) x.values[i] = random_value(type);
  upload(&x);
  anyblas_vector conjugate = whole(&x);
  conjugate.flags = ANYBLAS_CONJUGATED;

  array dot = cleared(type, 1), squares = cleared(type, n), outer = cleared(type, n * n);
  assert_ok(anyblas_dotc(whole(&x), whole(&x), whole(&dot), call));
  assert_real(&dot, "dotc", solver);
  assert_ok(anyblas_had(one, whole(&x), conjugate, zero, whole(&squares), call));
  assert_real(&squares, "had", solver);
  for (int by_rows = 0; by_rows < 2; by_rows++) {
    array y = cleared(type, 1);
    const anyblas_matrix adjoint =
        by_rows ? anyblas_adjoint(matrix(&x, n, 1)) : anyblas_conjugated(matrix(&x, 1, n));
    assert_ok(anyblas_gemv(one, adjoint, whole(&x), zero, whole(&y), call));
    assert_real(&y, "gemv", solver);
  }
  assert_ok(anyblas_gerc(one, whole(&x), whole(&x), matrix(&outer, n, n), call));
  download(&outer);
  for (int i = 0; i < n * n; i++)
    assert_true(outer.values[i] == conj(outer.values[i / n + i % n * n]));
  free_array(&outer);
  free_array(&x);
}

static void products_with_the_conjugate_are_exactly_real(void **state) {
  const char *solvers[] = {NULL, "reduce_tree group=8; map_patches group=32; gemv_teams group=32",
                           "gemv_direct"};
  seed_random(1);
  for (int t = 0; t < LENGTH(complex_types); t++)
    for (int s = 0; s < LENGTH(solvers) && device_has_type(complex_types[t]); s++)
      for (int n = 1; n < 200 && (testing_all() || (s == 1) != t); n += 130)
        check_symmetry(complex_types[t], solvers[s], n);
}

// C aligns a complex number only as its parts.
static void check_host_memory(const char *solver) {
  enum { N = 20, COUNT = 3 * N * N, BYTES = COUNT * sizeof(double complex) };
  char *room = aligned_alloc(64, BYTES + 64);
  array all = new_array(ANYBLAS_C64, COUNT, 0);
  for (int i = 0; i < COUNT; i++) all.values[i] = small_integer(all.type);
  memcpy(room + 8, all.values, BYTES);
  all.buffer = clCreateBuffer(test_context, CL_MEM_USE_HOST_PTR, BYTES, room + 8, NULL);

  const double complex alpha = CMPLX(1, 2), beta = -1, *ha = all.values, *hb = ha + N * N;
  double complex *hc = all.values + 2 * N * N;
  const anyblas_matrix a = matrix(&all, N, N), b = anyblas_placed(a, N * N, N),
                       c = anyblas_placed(a, 2 * N * N, N);
  const anyblas_vector x = anyblas_strided(all.type, all.buffer, N, N * N, 1),
                       y = anyblas_strided(all.type, all.buffer, N, 2 * N * N, 1);
  const anyblas_call *call = strict_call(solver);
  assert_ok(anyblas_axpy(scalar_of(alpha), x, y, call));
  cblas_zaxpy(N, &alpha, hb, 1, hc, 1);
  assert_ok(anyblas_gemm(scalar_of(alpha), a, b, scalar_of(beta), c, call));
  cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, N, N, N, &alpha, ha, N, hb, N, &beta, hc,
              N);
  assert_ok(anyblas_gemv(scalar_of(alpha), a, x, scalar_of(beta), y, call));
  cblas_zgemv(CblasColMajor, CblasNoTrans, N, N, &alpha, ha, N, hb, 1, &beta, hc, 1);
  assert_ok(anyblas_dotu(x, y, anyblas_element(all.type, all.buffer, COUNT - 1), call));
  cblas_zdotu_sub(N, hb, 1, hc, 1, &all.values[COUNT - 1]);
  assert_on_device(&all, 0, "host memory by %s", solver ? solver : "default");
  free_array(&all);
  clFinish(test_queue);
  free(room);
}

static void host_memory_may_be_aligned_to_the_parts(void **state) {
  if (!device_has_type(ANYBLAS_C64)) skip();
  check_host_memory(NULL);
  check_host_memory("map_patches group=32 use_vectors=1; gemm_tiled tile_m=16 tile_n=16 tile_k=4 "
                    "item_m=2 item_n=2; gemv_teams group=32; reduce_tree group=8");
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(division_holds_at_the_ends_of_the_range),
                                     cmocka_unit_test(products_with_the_conjugate_are_exactly_real),
                                     cmocka_unit_test(host_memory_may_be_aligned_to_the_parts)};
  return RUN_TESTS(tests, argc, argv);
}
