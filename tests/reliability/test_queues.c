// Many calls in flight, in each pattern of queues and events: their scratch, and their failure.
#include "trial.h"
#include "watched_driver.h"

#include <string.h>

enum { CALLS = 80, BLOCK = 64 << 10 };

static trial *trials[CALLS];
static cl_command_queue queues[CALLS];
static cl_event user_event, done[CALLS];
static holdings at_start;
static uint64_t usual_limit;

static void make_trials(const char *words, int count, int queue_count, bool out_of_order) {
  anyblas_set_tuning(test_device.id, NULL); // a device's entry is kept for good
  at_start = current_holdings();
  for (int i = 0; i < count; i++) {
    struct device device = test_device;
    if (i < queue_count) queues[i] = new_queue(device.context, out_of_order);
    device.queue = queues[i % queue_count];
    trials[i] = new_trial(NATIVE, &device, problem_from_words(words), PLAIN_BUFFERS);
  }
  user_event = clCreateUserEvent(test_device.context, NULL);
}

static void free_trials(void) {
  for (int i = 0; i < CALLS; i++)
    if (queues[i]) clFinish(queues[i]);
  for (int i = 0; i < CALLS; i++) {
    if (trials[i]) free_trial(trials[i]);
    if (done[i]) clReleaseEvent(done[i]);
    if (queues[i]) clReleaseCommandQueue(queues[i]);
    trials[i] = NULL, done[i] = NULL, queues[i] = NULL;
  }
  clReleaseEvent(user_event);
  anyblas_release_context(NULL);
  assert_null(changed_holding(at_start));
}

static bool try_call(int i, cl_event after, bool wants_event) {
  anyblas_call *options = &trials[i]->binding.options;
  options->wait_list = &after;
  options->wait_count = after != NULL;
  options->event = wants_event ? &done[i] : NULL;
  struct text why;
  return call_trial(trials[i], &why);
}

static void call(int i, cl_event after, bool wants_event) {
  if (!try_call(i, after, wants_event)) fail_msg("%s", anyblas_last_error()->message);
}

static void assert_right(int i) {
  struct text why;
  fetch_trial(trials[i], NULL);
  assert_holds(trial_is_right(trials[i], &why), why);
}

// ---- Scratch

enum links { NO_LINKS, EVENTS_BETWEEN, MARKERS_BETWEEN, OWN_WAITS };

// Nothing runs before the last call is enqueued, so every buffer that was made is still alive.
static int64_t buffers_made_by(const char *words, int queue_count, bool out_of_order,
                               enum links links) {
  make_trials(words, CALLS, queue_count, out_of_order);
  const int64_t before = current_holdings().buffers_made;
  cl_event barriers[CALLS], markers[CALLS] = {0}, last = user_event;
  for (int i = 0; i < queue_count; i++)
    clEnqueueBarrierWithWaitList(queues[i], 1, &user_event, &barriers[i]);
  for (int i = 0; i < CALLS; i++) {
    call(i, links ? last : NULL, links);
    if (links == EVENTS_BETWEEN || links == MARKERS_BETWEEN) last = done[i];
    if (links != MARKERS_BETWEEN) continue;
    clEnqueueMarkerWithWaitList(queues[i % queue_count], 1, &last, &markers[i]);
    last = markers[i];
  }
  const int64_t made = current_holdings().buffers_made - before;
  for (int i = 0; i < queue_count; i++) clFlush(queues[i]);
  clSetUserEventStatus(user_event, CL_COMPLETE);
  for (int i = 0; i < queue_count; i++) clFinish(queues[i]), clReleaseEvent(barriers[i]);
  for (int i = 0; i < CALLS; i++) {
    assert_right(i);
    if (markers[i]) clReleaseEvent(markers[i]);
  }
  free_trials();
  return made;
}

static void the_limit_holds_in_every_pattern(void **state) {
  anyblas_set_scratch_limit(4 * BLOCK);
  for (int queue_count = 1; queue_count <= 9; queue_count *= 3)
    for (int out_of_order = 0; out_of_order < 2; out_of_order++)
      for (enum links links = NO_LINKS; links <= OWN_WAITS; links++)
        assert_in_range(buffers_made_by(SPLIT_PRODUCT, queue_count, out_of_order, links), 1,
                        links == EVENTS_BETWEEN ? 1 : 4);
  assert_in_range(buffers_made_by("gemm_batched 9 beta=1 batch=3", 3, true, MARKERS_BETWEEN), 1, 4);
}

static void more_queues_than_blocks(void **state) {
  assert_in_range(buffers_made_by(SPLIT_PRODUCT, CALLS, false, NO_LINKS), 1, 64);
}

// If the second call waited for the first one's scratch, this test would never end.
static void a_stalled_queue_holds_up_no_other(void **state) {
  anyblas_set_scratch_limit(BLOCK);
  make_trials(SPLIT_PRODUCT, 8, 2, false);
  const int64_t before = current_holdings().buffers_made;
  clEnqueueMarkerWithWaitList(queues[0], 1, &user_event, &done[0]);
  // Were the second queue to finish between calls, its block would be freed and made again.
  cl_event all_enqueued = clCreateUserEvent(test_device.context, NULL);
  clEnqueueMarkerWithWaitList(queues[1], 1, &all_enqueued, &done[1]);
  for (int i = 0; i < 8; i++) call(i, NULL, false);
  clSetUserEventStatus(all_enqueued, CL_COMPLETE);
  clReleaseEvent(all_enqueued);
  for (int i = 1; i < 8; i += 2) assert_right(i);
  assert_int_equal(current_holdings().buffers_made - before, 2);
  clSetUserEventStatus(user_event, CL_COMPLETE);
  for (int i = 0; i < 8; i += 2) assert_right(i);
  free_trials();
}

// ---- Failed events

static bool is_pocl(void) {
  char version[256] = "";
  clGetDeviceInfo(test_device.id, CL_DEVICE_VERSION, sizeof version, version, NULL);
  return strstr(version, "PoCL");
}

// What a failed event does is up to the driver, and some give up the context.
static void a_failed_event_fails_the_calls_behind_it(void **state) {
  if (!is_pocl()) skip();
  const char *const all_words[] = {"axpy 100", (SPLIT_PRODUCT), STEPPED_SOLVE,
                                   "gemm_batched 9 beta=1 batch=3"};
  for (size_t w = 0; w < COUNT_OF(all_words); w++)
    for (int out_of_order = 0; out_of_order < 2; out_of_order++) {
      make_trials(all_words[w], 4, 1, out_of_order);
      start_faults((faults){0});
      call(0, user_event, true);
      call(1, out_of_order ? user_event : NULL, false);
      clSetUserEventStatus(user_event, -1);
      cl_int status = CL_COMPLETE;
      clGetEventInfo(done[0], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
      assert_true(status < 0);

      assert_false(try_call(2, user_event, false));
      assert_int_equal(anyblas_last_error()->driver_code,
                       CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
      call(3, NULL, false);
      stop_faults();
      clFinish(queues[0]);
      assert_right(3);
      free_trials();
    }
}

// As CLBlast's callers must do it, who have no wait list.
static void a_failed_event_earlier_in_the_queue(void **state) {
  if (!is_pocl()) skip();
  make_trials(SPLIT_PRODUCT, 2, 1, false);
  clEnqueueMarkerWithWaitList(queues[0], 1, &user_event, &done[0]);
  call(0, NULL, false);
  clSetUserEventStatus(user_event, -1);
  call(1, NULL, false);
  assert_right(1);
  free_trials();
}

static int note_limit(void **state) {
  anyblas_set_scratch_limit(usual_limit = anyblas_set_scratch_limit(0));
  return 0;
}
static int restore_limit(void **state) { return anyblas_set_scratch_limit(usual_limit), 0; }
#define QUEUE_TEST(function) cmocka_unit_test_setup_teardown(function, note_limit, restore_limit)

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {QUEUE_TEST(the_limit_holds_in_every_pattern),
                                     QUEUE_TEST(more_queues_than_blocks),
                                     QUEUE_TEST(a_stalled_queue_holds_up_no_other),
                                     QUEUE_TEST(a_failed_event_fails_the_calls_behind_it),
                                     QUEUE_TEST(a_failed_event_earlier_in_the_queue)};
  return RUN_TESTS(tests, argc, argv);
}
