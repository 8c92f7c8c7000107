// Random legal calls through each interface, against Netlib's BLAS.
#include "trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FAILURES = 20 };

static struct device unordered; // test_device, with a queue that is out of order

static const char *solvers = ""; // to try first; the others take what these cannot
static bool varies_scratch;

static bool try_call(enum interface interface, struct text *why) {
  const struct routine *routine = NULL;
  anyblas_type type = 0;
  do choose_routine(interface, &routine, &type);
  while ((*solvers || varies_scratch) && type != usual_type(routine));
  struct problem problem = random_problem(interface, routine, type, false);
  assert_holds(case_set_solver(&problem.c, solvers, why), *why);
  if (varies_scratch)
    anyblas_set_scratch_limit(
        (uint64_t)(needs_scratch(routine) ? 100000 : ANY_OF(0, 1000, 20000, 100000)));
  const bool is_delayed = !takes_host_memory(interface) && one_in(4);
  const bool is_unordered = !takes_host_memory(interface) && interface != CLBLAST && one_in(2);
  const enum buffer_kind kind = random_below(BUFFER_KINDS);
  if (getenv("ANYBLAS_LOG")) print_message("%s\n", problem_text(&problem).chars);

  trial *t = new_trial(interface, is_unordered ? &unordered : &test_device, problem, kind);
  if (*solvers) t->binding.options.flags = 0;
  const bool is_right = is_delayed ? run_trial_after_user_event(t, why) : run_trial(t, why);
  if (!is_right)
    text_append(why, " (buffer kind %d%s)", kind, is_delayed ? ", after a user event" : "");
  free_trial(t);
  return is_right;
}

static void try_calls(enum interface interface, int quick_count, int long_count) {
  unordered = test_device;
  unordered.queue = new_queue(test_device.context, true);
  const char *wanted = getenv("ANYBLAS_TEST_CALLS");
  const int count = wanted ? atoi(wanted) : is_long_run() ? long_count : quick_count;
  int failures = 0;
  for (int i = 0; i < count && failures < MOST_FAILURES; i++) {
    seed_random((uint64_t)i * OUR_INTERFACES + interface);
    if (i && i % 1000 == 0) print_message("%d calls so far\n", i);
    struct text why;
    if (try_call(interface, &why)) continue;
    print_error("call %d: %s\n", i, why.chars);
    failures++;
  }
  clReleaseCommandQueue(unordered.queue);
  assert_int_equal(failures, 0);
  print_message("%d calls through %s were right\n", count, name_of(interface));
}

static void native(void **state) { try_calls(NATIVE, 1000, 45000); }
static void clblast(void **state) { try_calls(CLBLAST, 300, 15000); }
static void clblas(void **state) { try_calls(CLBLAS, 300, 15000); }
static void system_blas(void **state) { try_calls(SYSTEM_BLAS, 300, 15000); }

static void native_with_little_scratch(void **state) {
  if (!is_long_run()) skip();
  const uint64_t usual = anyblas_set_scratch_limit(0);
  varies_scratch = true;
  try_calls(NATIVE, 0, 5000);
  anyblas_set_scratch_limit(usual);
}

// A CPU would never choose these.
static void native_on_gpu_solvers(void **state) {
  if (!is_long_run()) skip();
  varies_scratch = false;
  solvers = "map_patches group=32 depth=4 use_vectors=0; reduce_tree group=32 depth=2; "
            "symv_tiled group=64 side=64 depth=2; gemv_teams group=64; trsv_group group=32 side=16 "
            "step=4; "
            "gemm_tiled tile_m=32 tile_n=16; trsm_rows order=16; trmm_rows";
  try_calls(NATIVE, 0, 5000);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(native),
                                     cmocka_unit_test(clblast),
                                     cmocka_unit_test(clblas),
                                     cmocka_unit_test(system_blas),
                                     cmocka_unit_test(native_with_little_scratch),
                                     cmocka_unit_test(native_on_gpu_solvers)};
  return RUN_TESTS(tests, argc, argv);
}
