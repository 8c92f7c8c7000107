// The self-test must refuse a matrix unit that is not as its atom supposes. Each fault is planted
// in the emulated instruction of kernels/atoms/share_emulated.cl.
#include "matrix.h"

#include <stdio.h>
#include <string.h>

enum { GFX11 = 2, GFX12 = 3, GFX942 = 5, XMX_8 = 6, XMX_16 = 7 };
enum { SIDE = 40 };

static void count_refusals(const char *line, void *count) {
  *(int *)count += strstr(line, "refused: ") && strstr(line, "failed its self-test");
}

// Whatever the unit does, the product must be right. Returns whether the unit was refused.
static bool is_refused(int unit, const char *fault) {
  char solver[200], options[50];
  snprintf(solver, sizeof solver,
           "gemm_staged_emulated unit=%d self_test=1 tile_m=16 tile_n=16 tile_k=32 warp_m=16 "
           "warp_n=16 stages=2 ahead=0 split_k=1; gemm_direct",
           unit);
  snprintf(options, sizeof options, "-DFAULT=%s", fault);
  const matrix_form form = {0};
  test_matrix a = new_matrix(ANYBLAS_F16, SIDE, SIDE, form, small_integer, UNREAD),
              b = new_matrix(ANYBLAS_F16, SIDE, SIDE, form, small_integer, UNREAD),
              c = new_matrix(ANYBLAS_F16, SIDE, SIDE, form, NULL, UNWRITTEN);
  int refusals = 0;
  anyblas_set_log(count_refusals, &refusals);
  const char *former = anyblas_set_build_options(options);
  assert_ok(anyblas_gemm(scalar_of(1), on_device(&a), on_device(&b), scalar_of(0), on_device(&c),
                         &(anyblas_call){test_queue, .solver = solver}));
  anyblas_set_build_options(former);
  anyblas_set_log(NULL, NULL);

  cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, SIDE, SIDE, SIDE, &(double complex){1},
              a.array.values, a.ld, b.array.values, b.ld, &(double complex){0}, c.array.values,
              c.ld);
  assert_on_device(&c.array, 0, "%s", fault);
  free_array(&a.array), free_array(&b.array), free_array(&c.array);
  return refusals > 0;
}

static void a_sound_unit_passes(void **state) { assert_false(is_refused(GFX12, "NO_FAULT")); }

static void a_wrong_layout_is_caught(void **state) {
  assert_true(is_refused(GFX12, "SWAPS_ROWS"));
  assert_true(is_refused(GFX12, "SWAPS_DEPTHS"));
}

// No sum uses the upper lanes, so this fails only by the emulation's own check.
static void gfx11_must_have_its_lanes_repeated(void **state) {
  assert_true(is_refused(GFX11, "UNREPEATED"));
}

static void a_wrong_number_of_lanes_is_caught(void **state) {
  assert_true(is_refused(GFX942, "HAS_HALF_THE_LANES"));
  if (testing_all()) assert_true(is_refused(XMX_16, "HAS_HALF_THE_LANES"));
}

static void dropped_products_are_caught(void **state) {
  assert_true(is_refused(XMX_8, "DROPS_ALL"));
  assert_true(is_refused(GFX12, "DROPS_ONE"));
}

static void flushed_subnormals_are_caught(void **state) {
  assert_true(is_refused(GFX12, "FLUSHES"));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_sound_unit_passes),
                                     cmocka_unit_test(a_wrong_layout_is_caught),
                                     cmocka_unit_test(gfx11_must_have_its_lanes_repeated),
                                     cmocka_unit_test(a_wrong_number_of_lanes_is_caught),
                                     cmocka_unit_test(dropped_products_are_caught),
                                     cmocka_unit_test(flushed_subnormals_are_caught)};
  return RUN_TESTS(tests, argc, argv);
}
