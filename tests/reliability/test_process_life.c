// Loading and unloading the library, and the first and last moments of a process. This program is
// not linked with the library, and leaves OpenCL to its children.
#include "harness.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void *library;
#define LOADED(function) ((__typeof__(&(function)))dlsym(library, #function))

// The harness wants this.
void anyblas_release_context(cl_context context) { LOADED(anyblas_release_context)(context); }

static void require(bool holds, const char *what) {
  if (!holds) (fail)(EXIT_FAILURE, "%s", what);
}

static void load(void) { require((library = dlopen(LIBRARY, RTLD_NOW)), "dlopen failed"); }

static void in_children(int count, void (*work)(void)) {
  for (int i = 0; i < count; i++) {
    const pid_t child = fork();
    if (child == 0) {
      signal(SIGSEGV, SIG_DFL); // or cmocka would carry on in the child
      require(!dlopen(LIBRARY, RTLD_NOW | RTLD_NOLOAD), "the library is loaded already");
      open_test_device(NULL);
      work();
      exit(EXIT_SUCCESS);
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
  }
}

// A batch with a table, for which the library lends the driver some memory: {1, 2} becomes {1, 5}.
static cl_mem start_sum(const cl_event *after) {
  cl_mem buffer = clCreateBuffer(test_device.context, CL_MEM_COPY_HOST_PTR, 2 * sizeof(float),
                                 (float[]){1, 2}, NULL);
  const anyblas_vector first = anyblas_element(ANYBLAS_F32, buffer, 0);
  const anyblas_scalar alpha = anyblas_real(3);
  require(!LOADED(anyblas_axpy_batched)(&alpha, first, &(int64_t){0}, first, &(int64_t){1}, 1,
                                        &(anyblas_call){test_device.queue, after, after != NULL}),
          "the call failed");
  return buffer;
}

static void end_sum(cl_mem buffer) {
  float found[2] = {0};
  clEnqueueReadBuffer(test_device.queue, buffer, CL_TRUE, 0, sizeof found, found, 0, NULL, NULL);
  require(found[1] == 5, "the result is wrong");
  clReleaseMemObject(buffer);
}

static cl_uint holders_of_context(void) {
  cl_uint count = 0;
  clGetContextInfo(test_device.context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, NULL);
  return count;
}

static void unload_with_work_pending(void) {
  const int rounds = is_long_run() ? 1000 : 50;
  cl_uint at_first = 0;
  for (int round = 0; round < rounds; round++) {
    cl_event user_event = clCreateUserEvent(test_device.context, NULL);
    load();
    cl_mem buffer = start_sum(&user_event);
    dlclose(library);
    clSetUserEventStatus(user_event, CL_COMPLETE);
    end_sum(buffer);
    clReleaseEvent(user_event);
    if (round == 0) at_first = holders_of_context();
  }
  require(holders_of_context() < at_first + 10, "each load left something in the context");
}

static void unloading_is_safe_and_leaks_nothing(void **state) {
  in_children(1, unload_with_work_pending);
}

enum { THREADS = 4 };
static pthread_barrier_t start;

static void *call_at_the_signal(void *unused) {
  pthread_barrier_wait(&start);
  end_sum(start_sum(NULL));
  return NULL;
}

// It releases nothing.
static void race_then_exit(void) {
  load();
  pthread_t threads[THREADS];
  pthread_barrier_init(&start, NULL, THREADS);
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, call_at_the_signal, NULL);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

static void first_calls_race_and_exit_is_clean(void **state) {
  in_children(is_long_run() ? 40 : 4, race_then_exit);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(unloading_is_safe_and_leaks_nothing),
                                     cmocka_unit_test(first_calls_race_and_exit_is_clean)};
  setvbuf(stdout, NULL, _IOLBF, 0);
  cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
  return cmocka_run_group_tests(tests, NULL, NULL);
}
