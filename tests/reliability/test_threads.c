// Sixteen threads call at once, while another takes away all that the library holds.
#include "trial.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 16, TRIALS_EACH = 3 };

static struct device shared[2][2]; // by context, then in order and out of order
static pthread_barrier_t start;
static atomic_int working, failures, calls, clearings, contexts_made;

static void note(bool is_right, const struct text *why) {
  calls++;
  if (!is_right && failures++ < 10) print_error("%s\n", why->chars);
}

static const char *mixed_call(int index) {
  int count = 0;
  while (mixed_calls[count]) count++;
  return mixed_calls[index % (is_long_run() ? count : 11)];
}

// A refusal on one thread must not show in another's last error.
static bool keeps_its_own_error(int index, const struct device *device, struct text *why) {
  const anyblas_vector x = anyblas_contiguous(ANYBLAS_F32, NULL, -100 - index);
  anyblas_swap(x, x, &(anyblas_call){device->queue});
  usleep(200); // which also leaves the processor to a thread that is compiling
  const char *message = anyblas_last_error()->message;
  return strstr(message, text_of("%d", -100 - index).chars) || REFUSE(why, "got \"%s\"", message);
}

static void *work(void *place) {
  const int index = *(int *)place;
  const bool out_of_order = index & 2, has_own_queue = index & 4;
  struct device device = shared[index & 1][out_of_order];
  if (has_own_queue) device.queue = new_queue(device.context, out_of_order);
  seed_random((uint64_t)index);
  trial *trials[TRIALS_EACH];
  for (int i = 0; i < TRIALS_EACH; i++) {
    // The last four threads go through the drop-ins, of which libblas has a context of its own.
    const enum interface drop_ins[] = {CLBLAST, SYSTEM_BLAS, CLBLAS, SYSTEM_BLAS};
    trials[i] = index >= 12
                    ? new_trial(drop_ins[index - 12], &device,
                                problem_from_words(mixed_call(2 * i)), PLAIN_BUFFERS)
                    : new_trial(NATIVE, &device, problem_from_words(mixed_call(index / 2 + 3 * i)),
                                PLAIN_BUFFERS);
    trials[i]->binding.options.flags = 0; // the scratch limit may rule out the first choice
  }

  pthread_barrier_wait(&start);
  while (working) {
    struct text why;
    trial *t = trials[random_below(TRIALS_EACH)];
    const bool is_delayed = has_own_queue && t->interface == NATIVE && one_in(2);
    note(is_delayed ? run_trial_after_user_event(t, &why) : run_trial(t, &why), &why);
    if (!keeps_its_own_error(index, &device, &why)) note(false, &why);
  }
  for (int i = 0; i < TRIALS_EACH; i++) free_trial(trials[i]);
  if (has_own_queue) clReleaseCommandQueue(device.queue);
  return NULL;
}

static void count_line(const char *line, void *count) { ++*(long *)count; }

static void use_passing_context(void) {
  struct device device = test_device;
  device_open(&device);
  trial *t = new_trial(NATIVE, &device, problem_from_words(mixed_call(0)), PLAIN_BUFFERS);
  struct text why;
  t->binding.options.flags = ANYBLAS_COMPILE_ONLY; // so that the cache folder is used too
  note(call_trial(t, &why), &why);
  t->binding.options.flags = ANYBLAS_STRICT;
  note(run_trial(t, &why), &why);
  free_trial(t);
  if (one_in(2)) anyblas_release_context(device.context);
  clReleaseCommandQueue(device.queue);
  clReleaseContext(device.context);
  contexts_made++;
}

// Each round waits for some calls, or the threads would do nothing but compile.
static void disturb(int rounds) {
  static long lines;
  for (int round = 0; round < rounds && !failures; round++) {
    anyblas_set_log(round % 2 ? NULL : count_line, &lines);
    for (int part = 0; part < 4; part++) {
      for (const int goal = calls + 250; calls < goal;) usleep(2000);
      anyblas_set_scratch_limit(anyblas_set_scratch_limit(64 << 10));
      anyblas_get_storage(&(anyblas_storage){0});
    }
    use_passing_context();
    if (round % 3 == 2)
      anyblas_release_context(shared[round % 2][0].context);
    else
      clearings += anyblas_clear_cache(round % 3 ? ANYBLAS_ON_DISK : 0) == ANYBLAS_OK;
  }
  anyblas_set_log(NULL, NULL);
  assert_true(lines > 0);
}

static void sixteen_threads(void **state) {
  struct device second = test_device;
  device_open(&second);
  for (int i = 0; i < 2; i++) {
    shared[i][0] = shared[i][1] = i ? second : test_device;
    shared[i][1].queue = new_queue(shared[i][0].context, true);
  }
  for (enum interface interface = NATIVE; interface <= NETLIB; interface++) library_of(interface);

  pthread_t threads[THREADS];
  int indices[THREADS];
  working = true;
  pthread_barrier_init(&start, NULL, THREADS);
  for (int i = 0; i < THREADS; i++) {
    indices[i] = i;
    pthread_create(&threads[i], NULL, work, &indices[i]);
  }
  disturb(is_long_run() ? 30 : 3);
  working = false;
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);

  for (int i = 0; i < 2; i++) clReleaseCommandQueue(shared[i][1].queue);
  device_close(&second);
  assert_int_equal(anyblas_clear_cache(ANYBLAS_ON_DISK), ANYBLAS_OK);
  assert_int_equal(failures, 0);
  print_message("%d calls were right, over %d clearings and %d further contexts\n", calls,
                clearings, contexts_made);
}

int main(int argc, char **argv) {
  char folder[] = "/tmp/anyblas-test-XXXXXX";
  setenv("ANYBLAS_CACHE_DIR", mkdtemp(folder), 1);
  const struct CMUnitTest tests[] = {cmocka_unit_test(sixteen_threads)};
  const int failed = RUN_TESTS(tests, argc, argv);
  return rmdir(folder) || failed;
}
