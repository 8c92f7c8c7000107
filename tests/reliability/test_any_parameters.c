// Whatever parameters a solver accepts, in a tuning record or a call, it gives the right result.
#include "solver_list.h"
#include "trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// False if the solver takes no call on this device.
static bool find_problem_for(int solver, struct problem *problem) {
  for (int tries = 0; tries < 5000; tries++) {
    const struct routine *routine = NULL;
    anyblas_type type = 0;
    choose_routine(NATIVE, &routine, &type);
    *problem = random_problem(NATIVE, routine, type, true);
    write_random_choice(solver, random_below, problem->c.solver, sizeof problem->c.solver);
    anyblas_report report = {0};
    struct text why;
    if (!plan_problem(&test_device, problem, ANYBLAS_STRICT, &report, &why) &&
        !strcmp(report.solver, solver_name(solver)))
      return true;
  }
  return false;
}

// A kernel may be too much for the device, but then it must say so.
static bool is_right_or_refused(struct problem problem, int *ran, struct text *why) {
  trial *t = new_trial(NATIVE, &test_device, problem, FENCED_BUFFERS);
  const bool has_run = call_trial(t, why);
  if (has_run) fetch_trial(t, NULL);
  const bool is_fine =
      has_run ? trial_is_right(t, why) : anyblas_last_error()->status == ANYBLAS_FALLBACK_REFUSED;
  if (!has_run) print_message("%s\n", why->chars);
  *ran += has_run;
  free_trial(t);
  return is_fine;
}

static void random_choices(void **state) {
  int ran = 0, failures = 0;
  for (int round = 0; round < (is_long_run() ? 6 : 1); round++)
    for (int solver = 0; solver_name(solver); solver += is_long_run() ? 1 : 5) {
      seed_random((uint64_t)round * 1000 + (uint64_t)solver);
      struct problem problem;
      struct text why;
      if (!find_problem_for(solver, &problem) || (round && !strchr(problem.c.solver, '=')))
        continue;
      if (getenv("ANYBLAS_LOG")) print_message("%s\n", problem_text(&problem).chars);
      if (!is_right_or_refused(problem, &ran, &why)) print_error("%s\n", why.chars), failures++;
    }
  assert_int_equal(failures, 0);
  assert_true(ran >= 4);
  print_message("%d choices were right\n", ran);
}

// This one's work-group would overflow the stack of a CPU's thread.
static void huge_groups_are_refused(void **state) {
  struct problem problem = problem_from_words("zgemm 37x29x41");
  snprintf(problem.c.solver, sizeof problem.c.solver,
           "gemm_mma_emulated tile_m=256 tile_n=64 tile_k=8 warp_m=16 warp_n=16 stages=2");
  struct text why;
  assert_int_not_equal(plan_problem(&test_device, &problem, ANYBLAS_STRICT, NULL, &why),
                       ANYBLAS_OK);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_choices),
                                     cmocka_unit_test(huge_groups_are_refused)};
  return RUN_TESTS(tests, argc, argv);
}
