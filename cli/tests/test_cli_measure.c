#include "measure.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static bool run_nothing(struct binding *binding, struct text *why) {
  (void)binding, (void)why;
  return true;
}

static void times_right_results_and_no_others(void **state) {
  (void)state;
  struct library idle = library_anyblas;
  idle.run = run_nothing;
  struct bench bench = {.device = device_open_wanted(NULL), .flags = ANYBLAS_STRICT};
  struct case_list list = {0};
  struct text why;
  assert_true(bench_add_library(&bench, &library_anyblas, &why));
  assert_true(bench_add_library(&bench, &idle, &why));
  assert_true(cases_from_line(
      &list, "sgemm 33x20x7 sgemm 9 batch=3 beta=2 offset=1 ldpad=3 saxpy 99 inc=-2 sdot 200000",
      &why));
  for (size_t i = 0; i < list.count; i++) {
    struct result result = measure(&bench, &list.cases[i]);
    assert_int_equal(result.timings[0].verdict, TIMED);
    assert_int_equal(result.timings[1].verdict, WRONG);
    assert_true(result_ratio(&result, 1) == 0);
    result_release(&result);
  }
  free(list.cases);
  bench_release(&bench);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(times_right_results_and_no_others)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
