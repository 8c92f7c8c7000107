// Memory stays level over very many calls and contexts.
#include "trial.h"
#include "watched_driver.h"

#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

typedef struct memory_use {
  int64_t heap, resident; // of the whole process, so the driver's too
  holdings held;
} memory_use;

static memory_use memory_in_use(void) {
  const struct mallinfo2 heap = mallinfo2();
  long pages = 0;
  FILE *status = fopen("/proc/self/statm", "r");
  assert_int_equal(fscanf(status, "%*d %ld", &pages), 1);
  fclose(status);
  return (memory_use){(int64_t)(heap.uordblks + heap.hblkhd), pages * getpagesize(),
                      current_holdings()};
}

static void report(const char *when, memory_use use) {
  print_message("%s: heap %.2f MiB, resident %.1f MiB, buffers %ld KiB\n", when,
                (double)use.heap / (1 << 20), (double)use.resident / (1 << 20),
                (long)(use.held.device_bytes >> 10));
}

// ---- Calls

enum { ROUND = 2000, BURST = 50, MOST_TRIALS = 32 };

static void call_in_bursts(trial **trials, int count) {
  struct text why;
  for (int burst = 0; burst < ROUND / BURST; burst++) {
    const int parity = burst % 2;
    cl_event last = NULL;
    for (int i = 0; i < BURST; i++) {
      trial *t = trials[2 * random_below(count / 2) + parity];
      cl_event done = NULL;
      t->binding.options.wait_list = &last;
      t->binding.options.wait_count = last != NULL;
      t->binding.options.event = parity || one_in(2) ? &done : NULL;
      start_faults((faults){0});
      assert_holds(call_trial(t, &why), why);
      stop_faults();
      t->binding.options = (anyblas_call){t->device.queue, .flags = ANYBLAS_STRICT,
                                          .solver = t->binding.options.solver};
      if (last) clReleaseEvent(last);
      last = done;
    }
    if (last) clReleaseEvent(last);
    clFinish(trials[parity]->device.queue);
  }
  for (int i = 0; i < count; i++) assert_holds(run_trial(trials[i], &why), why);
}

static void mixed_calls_keep_memory_level(void **state) {
  anyblas_set_tuning(test_device.id, NULL); // a device's entry is kept for good
  const holdings at_start = current_holdings();
  // How far the pool fills depends on timing. Under this limit it is full early.
  const uint64_t usual_limit = anyblas_set_scratch_limit(1 << 20);
  struct device unordered = test_device;
  unordered.queue = new_queue(test_device.context, true);
  trial *trials[MOST_TRIALS];
  int count = 0;
  for (const char *const *words = mixed_calls; *words; words++) {
    trials[count++] = trial_of(*words);
    trials[count++] = new_trial(NATIVE, &unordered, problem_from_words(*words), PLAIN_BUFFERS);
  }

  const int rounds = (is_long_run() ? 1000000 : 30000) / ROUND, warm_rounds = 5;
  for (int i = 0; i < warm_rounds; i++) call_in_bursts(trials, count);
  const memory_use early = memory_in_use();
  for (int i = 0; i < rounds; i++) call_in_bursts(trials, count);
  const memory_use late = memory_in_use();
  report("at first", early);
  report(text_of("%d calls later", rounds * ROUND).chars, late);

  // The scratch pool holds a few blocks more or fewer, and on a CPU those are in the heap.
  const int64_t more_scratch = late.held.device_bytes - early.held.device_bytes;
  assert_true(more_scratch <= 1 << 20);
  assert_true(late.heap - early.heap <= (more_scratch > 0 ? more_scratch : 0) + (512 << 10));
  for (int i = 0; i < count; i++) free_trial(trials[i]);
  clReleaseCommandQueue(unordered.queue);
  anyblas_set_scratch_limit(usual_limit);
  anyblas_clear_cache(0);
  assert_null(changed_holding(at_start));
}

// ---- Contexts

static void use_new_context(bool releases) {
  struct device device = test_device;
  device_open(&device);
  trial *t = new_trial(NATIVE, &device, problem_from_words("trmv 40"), PLAIN_BUFFERS);
  struct text why;
  // This leaves the binaries for the next context, whatever the driver.
  t->binding.options.flags = ANYBLAS_COMPILE_ONLY;
  assert_holds(call_trial(t, &why), why);
  t->binding.options.flags = ANYBLAS_STRICT;
  assert_holds(run_trial(t, &why), why);
  free_trial(t);
  if (releases) anyblas_release_context(device.context);
  clReleaseCommandQueue(device.queue);
  clReleaseContext(device.context);
}

static void contexts_leave_nothing_behind(void **state) {
  const holdings at_start = current_holdings();
  const int count = is_long_run() ? 1000 : 30;
  for (int i = 0; i < 8; i++) use_new_context(false);
  const memory_use early = memory_in_use();
  for (int i = 0; i < count; i++) {
    use_new_context(i % 8 == 0);
    assert_true(current_holdings().counts[CONTEXTS] - at_start.counts[CONTEXTS] <= 4);
  }
  report("at first", early);
  report(text_of("%d contexts later", count).chars, memory_in_use());
  anyblas_clear_cache(0);
  assert_null(changed_holding(at_start));
}

// Every other one is held by its queue alone. Contexts that come and go do not push them out.
static void contexts_in_use_keep_their_kernels(void **state) {
  enum { IN_USE = 7 };
  const holdings at_start = current_holdings();
  trial *trials[IN_USE];
  struct text why;
  for (int i = 0; i < IN_USE; i++) {
    struct device device = test_device;
    device_open(&device);
    trials[i] = new_trial(NATIVE, &device, problem_from_words("trmv 40"), PLAIN_BUFFERS);
    assert_holds(run_trial(trials[i], &why), why);
    if (i % 2) clReleaseContext(device.context);
  }
  for (int i = 0; i < 5; i++) use_new_context(false);
  const int64_t programs_made = current_holdings().programs_made;
  for (int i = 0; i < 2 * IN_USE; i++) assert_holds(run_trial(trials[i % IN_USE], &why), why);
  assert_int_equal(current_holdings().programs_made, programs_made);

  for (int i = 0; i < IN_USE; i++) {
    const struct device device = trials[i]->device;
    free_trial(trials[i]);
    clReleaseCommandQueue(device.queue);
    if (i % 2 == 0) clReleaseContext(device.context);
  }
  use_new_context(false);
  assert_true(current_holdings().counts[CONTEXTS] - at_start.counts[CONTEXTS] <= 4);
  anyblas_clear_cache(0);
  assert_null(changed_holding(at_start));
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(mixed_calls_keep_memory_level),
                                     cmocka_unit_test(contexts_leave_nothing_behind),
                                     cmocka_unit_test(contexts_in_use_keep_their_kernels)};
  return RUN_TESTS(tests, argc, argv);
}
