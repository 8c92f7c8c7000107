// A CPU driver's threads inherit the floating-point traps that the program has switched on.
#include "support.h"

#include <fenv.h>

enum { TRAPS = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW };

static void searches(void **state) {
  const char *solvers[] = {NULL, "reduce_tree group=8"};
  array x = ARRAY(ANYBLAS_F32, 1, 5, 2), index = ARRAY(ANYBLAS_U32, 9);
  for (int i = 0; i < 2 * LENGTH(solvers); i++) {
    assert_ok((i % 2 ? anyblas_iamax : anyblas_iamin)(anyblas_contiguous(x.type, x.buffer, 3),
                                                      anyblas_element(index.type, index.buffer, 0),
                                                      strict_call(solvers[i / 2])));
    index.values[0] = i % 2;
    assert_on_device(&index, 0, "search %d", i);
  }
  free_array(&x);
  free_array(&index);
}

// These work on lanes that hold no data.
static void solves_and_norms(void **state) {
  array a = ARRAY(ANYBLAS_C32, CMPLX(0, 2)), b = ARRAY(ANYBLAS_C32, 2, 4, 6);
  const anyblas_matrix triangle = anyblas_lower(anyblas_col_major(a.type, a.buffer, 1, 1));
  assert_ok(anyblas_trsm(ANYBLAS_LEFT, anyblas_real(1), triangle,
                         anyblas_col_major(b.type, b.buffer, 1, 3), strict_call(NULL)));
  assert_ok(anyblas_trsv(triangle, anyblas_element(b.type, b.buffer, 0), strict_call(NULL)));
  b.values[0] = -0.5, b.values[1] = CMPLX(0, -2), b.values[2] = CMPLX(0, -3);
  assert_on_device(&b, 0, "solves");

  array x = ARRAY(ANYBLAS_F32, 0x3p100, 0x4p100), norm = ARRAY(ANYBLAS_F32, 0);
  assert_ok(anyblas_nrm2(anyblas_contiguous(x.type, x.buffer, 2),
                         anyblas_element(norm.type, norm.buffer, 0), strict_call(NULL)));
  norm.values[0] = 0x5p100;
  assert_on_device(&norm, 0, "nrm2");
  free_array(&a);
  free_array(&b);
  free_array(&x);
  free_array(&norm);
}

static int traps_on;

static void the_programs_traps_stay_on(void **state) { assert_int_equal(fegetexcept(), traps_on); }

int main(int argc, char **argv) {
  feenableexcept(TRAPS);
  traps_on = fegetexcept();
  const struct CMUnitTest tests[] = {cmocka_unit_test(searches), cmocka_unit_test(solves_and_norms),
                                     cmocka_unit_test(the_programs_traps_stay_on)};
  return RUN_TESTS(tests, argc, argv);
}
