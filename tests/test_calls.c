// How calls run: events, queues, threads, contexts, reports and the log.
#include "product.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

static cl_command_queue out_of_order_queue(cl_context context) {
  cl_command_queue queue =
      clCreateCommandQueue(context, test_device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  return queue ? queue : clCreateCommandQueue(context, test_device, 0, NULL);
}

static cl_int state_of(cl_event event) {
  cl_int state = 0;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  return state;
}

// Each call waits for the event of the one before it, and for nothing else.
static bool add_in_a_chain(cl_context context, cl_command_queue queue, int times) {
  const product p = new_product(context);
  cl_event last = NULL;
  bool right = true;
  for (int i = 0; i < times && right; i++) {
    cl_event next = NULL;
    right = !add_product(
        p, &(anyblas_call){queue, &last, i > 0, ANYBLAS_STRICT, &next, PRODUCT_SOLVER});
    if (last) clReleaseEvent(last);
    last = next;
  }
  right = right && holds_products(p, times, queue, last);
  if (last) clReleaseEvent(last);
  free_product(p);
  return right;
}

enum { THREADS = 6 };
static pthread_barrier_t start;
static atomic_int next_thread, threads_right;

static void *add_from_thread(void *shared_queue) {
  const int index = next_thread++;
  cl_command_queue queue = index % 3 == 0 ? shared_queue
                           : index % 3 == 1
                               ? out_of_order_queue(test_context)
                               : clCreateCommandQueue(test_context, test_device, 0, NULL);
  pthread_barrier_wait(&start);
  threads_right += add_in_a_chain(test_context, queue, 40);
  if (queue != shared_queue) clReleaseCommandQueue(queue);
  return NULL;
}

// First in the list, so that the threads also race to set the library up.
static void first_calls_from_many_threads(void **state) {
  pthread_t threads[THREADS];
  pthread_barrier_init(&start, NULL, THREADS);
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, add_from_thread, test_queue);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  assert_int_equal(threads_right, THREADS);
}

static void one_event_covers_all_steps(void **state) {
  cl_command_queue queue = out_of_order_queue(test_context);
  assert_true(add_in_a_chain(test_context, queue, 200));
  clReleaseCommandQueue(queue);
}

// If any call waited for the queue, this test would never end.
static void calls_return_behind_an_unfinished_event(void **state) {
  const product p = new_product(test_context), other = new_product(test_context);
  array halves = new_array(ANYBLAS_F16, 2 * 2048 * 2048, 0);
  upload(&halves);
  cl_event user_event = clCreateUserEvent(test_context, NULL), done = NULL, nothing_done = NULL;
  assert_ok(add_product(p, &(anyblas_call){test_queue, &user_event, 1, 0, &done, PRODUCT_SOLVER}));
  assert_ok(add_product(p, strict_call(PRODUCT_SOLVER)));

  // On some GPUs this kernel must first pass a test, which must not queue up behind the user event.
  const anyblas_matrix h = anyblas_col_major(ANYBLAS_F16, halves.buffer, 2048, 2048);
  if (device_is_gpu())
    assert_ok(anyblas_gemm(anyblas_real(1), h, h, anyblas_real(0),
                           anyblas_placed(h, 2048 * 2048, 2048), strict_call(NULL)));
  const anyblas_matrix empty = anyblas_col_major(ANYBLAS_F32, NULL, 0, 0);
  assert_ok(anyblas_gemm(anyblas_real(1), empty, empty, anyblas_real(0), empty,
                         &(anyblas_call){test_queue, &user_event, 1, 0, &nothing_done}));

  // Another queue must not wait for the scratch that the first one holds.
  cl_command_queue queue = clCreateCommandQueue(test_context, test_device, 0, NULL);
  assert_ok(add_product(other, &(anyblas_call){queue, .solver = PRODUCT_SOLVER}));
  assert_true(holds_products(other, 1, queue, NULL));
  assert_true(state_of(done) > CL_COMPLETE && state_of(nothing_done) > CL_COMPLETE);

  clSetUserEventStatus(user_event, CL_COMPLETE);
  assert_true(holds_products(p, 2, test_queue, nothing_done));
  clReleaseEvent(user_event), clReleaseEvent(done), clReleaseEvent(nothing_done);
  clReleaseCommandQueue(queue);
  free_product(p), free_product(other), free_array(&halves);
}

// More of them than the library keeps, at addresses that the driver is likely to use again.
static void contexts_come_and_go(void **state) {
  for (int i = 0; i < 7; i++) {
    cl_context context = clCreateContext(NULL, 1, &test_device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, test_device, 0, NULL);
    assert_true(add_in_a_chain(context, queue, 2));
    if (i % 3 == 0) {
      anyblas_release_context(context);
      assert_true(add_in_a_chain(context, queue, 2));
    }
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
  }
}

static void two_devices_in_one_context(void **state) {
  const cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
  cl_device_id parts[512];
  cl_uint count = 0;
  if (clCreateSubDevices(test_device, equally, 512, parts, &count) != CL_SUCCESS || count < 2)
    skip();
  cl_context context = clCreateContext(NULL, 2, parts, NULL, NULL, NULL);
  for (int i = 0; i < 2; i++) {
    cl_command_queue queue = clCreateCommandQueue(context, parts[i], 0, NULL);
    assert_true(add_in_a_chain(context, queue, 2));
    clReleaseCommandQueue(queue);
  }
  // The sub-devices are kept: PoCL's threads may still be using them.
  anyblas_release_context(context);
  clReleaseContext(context);
}

static void reports_tell_the_plan(void **state) {
  static char text[1 << 17];
  anyblas_report report = {text, sizeof text};
  anyblas_call call = {test_queue, .flags = ANYBLAS_PLAN_ONLY, .solver = PRODUCT_SOLVER,
                       .report = &report};
  assert_ok(add_product((product){0}, &call));
  assert_string_equal(report.solver, "gemm_tiled");
  assert_int_equal(report.steps, 2);
  assert_int_equal(report.scratch_bytes, 4 * PRODUCT_SIDE * PRODUCT_SIDE * sizeof(float));
  assert_non_null(strstr(text, "tile_m=16"));
  assert_null(strstr(text, "#define"));

  call.flags |= ANYBLAS_REPORT_SOURCE;
  assert_ok(add_product((product){0}, &call));
  assert_non_null(strstr(text, "#define TILE_M 16"));
  const size_t whole = report.text_length;
  assert_int_equal(strlen(text), whole);
  report.text_capacity = 5;
  assert_ok(add_product((product){0}, &call));
  assert_string_equal(text, "gemm");
  assert_int_equal(report.text_length, whole);
}

static void count_mentions(const char *line, void *count) {
  *(int *)count += strstr(line, "fallback: gemm_mma was passed over") != NULL;
}

static void fallbacks_are_logged_or_fatal(void **state) {
  const product p = new_product(test_context);
  assert_refused(add_product(p, strict_call("gemm_mma")), ANYBLAS_FALLBACK_REFUSED,
                 "gemm_mma was passed over: it has no atom for this type");
  int mentions = 0;
  anyblas_set_log(count_mentions, &mentions);
  assert_ok(add_product(p, &(anyblas_call){test_queue, .solver = "gemm_mma"}));
  anyblas_set_log(NULL, NULL);
  assert_int_equal(mentions, 1);
  assert_true(holds_products(p, 1, test_queue, NULL));
  free_product(p);
}

static void the_same_call_gives_the_same_bits(void **state) {
  array a = new_array(ANYBLAS_F32, 40 * 9000, 0), c = new_array(ANYBLAS_F32, 40 * 40, 0);
  for (int i = 0; i < a.count; i++) a.values[i] = random_value(ANYBLAS_F32);
  upload(&a), upload(&c);
  const anyblas_matrix m = anyblas_col_major(ANYBLAS_F32, a.buffer, 40, 9000);
  for (int round = 0; round < 5; round++) {
    assert_ok(anyblas_gemm(anyblas_real(1), m, anyblas_transposed(m), anyblas_real(0),
                           anyblas_col_major(ANYBLAS_F32, c.buffer, 40, 40), strict_call(NULL)));
    if (round == 0) download(&c);
    assert_on_device(&c, 0, "round %d", round);
  }
  assert_true(creal(c.values[0]) > 2000);
  free_array(&a), free_array(&c);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(first_calls_from_many_threads),
                                     cmocka_unit_test(one_event_covers_all_steps),
                                     cmocka_unit_test(calls_return_behind_an_unfinished_event),
                                     cmocka_unit_test(contexts_come_and_go),
                                     cmocka_unit_test(two_devices_in_one_context),
                                     cmocka_unit_test(reports_tell_the_plan),
                                     cmocka_unit_test(fallbacks_are_logged_or_fatal),
                                     cmocka_unit_test(the_same_call_gives_the_same_bits)};
  return RUN_TESTS(tests, argc, argv);
}
