// clBLAS's helpers that make, move and fill matrices.
#include "support.h"

#include <clBLAS.h>

#include <limits.h>
#include <string.h>

clblasStatus clblasSelectImplementation(int implementation);
cl_ulong clblasAddScratchImage(cl_context context, size_t width, size_t height,
                               clblasStatus *status);
clblasStatus clblasRemoveScratchImage(cl_ulong image);

enum { SIZE = 3, ELEMENTS = 120, BYTES = SIZE * ELEMENTS }; // an element size that no type has

// The source is 6 x 7 and the target 8 x 9, with these offsets and leading dimensions.
enum { FROM = 2, FROM_LD = 10, TO = 5, TO_LD = 11 };

static unsigned char source[BYTES], target[BYTES], expected[BYTES];
static const unsigned char pattern[SIZE] = {201, 202, 203};
static cl_mem source_buffer, target_buffer;
static clblasOrder layout;
static cl_event event;

#define WAITS test_queue, 0, NULL

static size_t place(size_t offset, size_t ld, size_t row, size_t col) {
  return SIZE * (offset + (layout == clblasRowMajor ? row * ld + col : row + col * ld));
}

static void start(void) {
  for (int i = 0; i < BYTES; i++) source[i] = (unsigned char)(1 + i % 199);
  memset(target, 0, BYTES), memset(expected, 0, BYTES);
  source_buffer = clCreateBuffer(test_context, CL_MEM_COPY_HOST_PTR, BYTES, source, NULL);
  target_buffer = clCreateBuffer(test_context, CL_MEM_COPY_HOST_PTR, BYTES, target, NULL);
  event = NULL;
}

typedef enum form { REGION, WHOLE, VECTOR } form;

static void finish(const char *call, clblasStatus code, form f) {
  if (code) fail_msg("%s gave %d", call, code);
  const size_t rows = f == REGION ? 3 : 6, cols = f == REGION ? 4 : 7, corner = f == REGION;
  for (size_t i = 0; i < rows * cols; i++) {
    const size_t row = i % rows, col = i / rows;
    const size_t from =
        f == VECTOR ? SIZE * (FROM + i) : place(FROM, FROM_LD, row + corner, col + 2 * corner);
    const size_t to =
        f == VECTOR ? SIZE * (TO + i) : place(TO, TO_LD, row + 4 * corner, col + 3 * corner);
    memcpy(expected + to, strstr(call, "Fill") ? pattern : source + from, SIZE);
  }
  // A read is complete when it returns, Async or not.
  if (!strstr(call, "Read")) {
    if (event) assert_int_equal(clWaitForEvents(1, &event), CL_SUCCESS);
    clEnqueueReadBuffer(test_queue, target_buffer, CL_TRUE, 0, BYTES, target, 0, NULL, NULL);
  }
  if (memcmp(target, expected, BYTES) != 0) fail_msg("%s moved the wrong bytes", call);
  assert_int_equal(event != NULL, strstr(call, "Async") != NULL);
  if (event) clReleaseEvent(event);
  clReleaseMemObject(source_buffer), clReleaseMemObject(target_buffer);
}

#define CHECK_BOTH(f, function, ...)                                                               \
  start(), finish(#function, function(__VA_ARGS__, WAITS), f);                                     \
  start(), finish(#function "Async", function##Async(__VA_ARGS__, WAITS, &event), f)
#define SOURCE(memory) memory, FROM, FROM_LD, 6, 7, 1, 2
#define TARGET(memory) memory, TO, TO_LD, 8, 9, 4, 3
#define CHECK_MOVES(verb, from, to)                                                                \
  CHECK_BOTH(REGION, clblas##verb##SubMatrix, layout, SIZE, SOURCE(from), TARGET(to), 3, 4);       \
  CHECK_BOTH(WHOLE, clblas##verb##Matrix, layout, 6, 7, SIZE, from, FROM, FROM_LD, to, TO, TO_LD); \
  CHECK_BOTH(VECTOR, clblas##verb##Vector, 42, SIZE, from, FROM, to, TO)

static void moves_and_fills_touch_their_region_alone(void **state) {
  for (layout = clblasRowMajor; layout <= clblasColumnMajor; layout++) {
    CHECK_MOVES(Write, source, target_buffer);
    CHECK_MOVES(Read, source_buffer, target);
    CHECK_MOVES(Copy, source_buffer, target_buffer);
    CHECK_BOTH(REGION, clblasFillSubMatrix, layout, SIZE, TARGET(target_buffer), 3, 4, pattern);
    CHECK_BOTH(WHOLE, clblasFillMatrix, layout, SIZE, target_buffer, TO, TO_LD, 6, 7, pattern);
    CHECK_BOTH(VECTOR, clblasFillVector, 42, SIZE, target_buffer, TO, pattern);
  }
}

static void an_async_write_waits_for_its_list_and_the_caller_does_not(void **state) {
  start();
  cl_event user_event = clCreateUserEvent(test_context, NULL);
  const clblasStatus code = clblasWriteVectorAsync(42, SIZE, source, FROM, target_buffer, TO,
                                                   test_queue, 1, &user_event, &event);
  cl_int status = CL_COMPLETE;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  clSetUserEventStatus(user_event, CL_COMPLETE);
  assert_true(status > CL_COMPLETE);
  finish("WriteAsync", code, VECTOR);
  clReleaseEvent(user_event);
}

static void bad_regions_are_refused(void **state) {
  start();
  layout = clblasColumnMajor;
  cl_mem to = target_buffer;
  const clblasStatus refused[] = {
      clblasWriteSubMatrix(layout, SIZE, SOURCE(source), TARGET(to), 5, 4, WAITS),
      clblasReadSubMatrix(layout, SIZE, SOURCE(source_buffer), TARGET(target), 3, 6, WAITS),
      clblasCopyMatrix(layout, INT_MAX, 1, SIZE, source_buffer, 0, INT_MAX, to, 0, INT_MAX, WAITS),
      clblasWriteMatrix(layout, 6, 7, SIZE, source, 0, 5, to, 0, 6, WAITS),
      clblasWriteMatrix((clblasOrder)2, 6, 7, SIZE, source, 0, 7, to, 0, 7, WAITS),
      clblasWriteVector(ELEMENTS, SIZE, source, 0, to, 1, WAITS),
      clblasWriteVector(4, SIZE, NULL, 1, to, 0, WAITS),
      clblasFillVector(4, 0, to, 0, pattern, WAITS),
      clblasFillSubMatrixAsync(layout, SIZE, to, 0, 8, 8, 9, -1, 0, 2, 2, pattern, WAITS, &event)};
  for (int i = 0; i < LENGTH(refused); i++)
    if (refused[i] != clblasInvalidValue) fail_msg("call %d gave %d", i, refused[i]);
  assert_null(event);
  assert_int_equal(clblasFillVector(4, SIZE, NULL, 0, pattern, WAITS), clblasInvalidMemObject);
  assert_int_equal(clblasFillVector(4, SIZE, to, 0, pattern, NULL, 0, NULL),
                   clblasInvalidCommandQueue);
  assert_int_equal(clblasFillVector(4, SIZE, to, 0, pattern, test_queue, 1, NULL),
                   clblasInvalidEventWaitList);

  assert_int_equal(clblasCopyVectorAsync(0, SIZE, source_buffer, 0, to, 0, WAITS, &event),
                   clblasSuccess);
  assert_int_equal(clWaitForEvents(1, &event), CL_SUCCESS);
  clReleaseEvent(event), clReleaseMemObject(source_buffer), clReleaseMemObject(to);
}

static size_t release_and_give_size(cl_mem buffer) {
  size_t size = 0;
  clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
  clReleaseMemObject(buffer);
  return size;
}

static void matrices_are_sized_and_made(void **state) {
  size_t ld = 0, bytes = 0;
  cl_int error = -1;
  assert_int_equal(clblasMatrixSizeInfo(clblasRowMajor, 6, 7, SIZE, 2, &ld, &bytes), clblasSuccess);
  assert_true(ld == 9 && bytes == 9 * 6 * SIZE);
  assert_int_equal(clblasMatrixSizeInfo(clblasRowMajor, SIZE_MAX / 2, 7, SIZE, 0, NULL, NULL),
                   clblasInvalidValue);

  cl_mem made =
      clblasCreateMatrix(test_context, clblasColumnMajor, 6, 7, SIZE, 2, &ld, &bytes, &error);
  assert_true(error == CL_SUCCESS && ld == 8 && bytes == 8 * 7 * SIZE);
  assert_int_equal(release_and_give_size(made), bytes);
  made = clblasCreateMatrixWithLd(test_context, clblasRowMajor, 6, 7, SIZE, 10, NULL, NULL);
  assert_int_equal(release_and_give_size(made), 10 * 6 * SIZE);
  assert_null(
      clblasCreateMatrixWithLd(test_context, clblasRowMajor, 6, 7, SIZE, 6, &bytes, &error));
  assert_int_equal(error, clblasInvalidValue);

  for (layout = clblasRowMajor; layout <= clblasColumnMajor; layout++) {
    start();
    made = clblasCreateMatrixFromHost(test_context, layout, 6, 7, SIZE, 8, source, FROM, FROM_LD,
                                      WAITS, &error);
    assert_int_equal(error, CL_SUCCESS);
    finish("Read", clblasReadMatrix(layout, 6, 7, SIZE, made, 0, 8, target, TO, TO_LD, WAITS),
           WHOLE);
    clReleaseMemObject(made);
  }
}

static void undeclared_exports_answer(void **state) {
  clblasStatus status = clblasSuccess;
  assert_int_equal(clblasAddScratchImage(test_context, 8, 8, &status), 0);
  assert_int_equal(status, clblasNotInitialized);
  clblasSetup();
  assert_int_equal(clblasRemoveScratchImage(clblasAddScratchImage(test_context, 8, 8, &status)),
                   clblasSuccess);
  assert_int_equal(status, clblasSuccess);
  assert_int_equal(clblasSelectImplementation(0), clblasSuccess);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(moves_and_fills_touch_their_region_alone),
      cmocka_unit_test(an_async_write_waits_for_its_list_and_the_caller_does_not),
      cmocka_unit_test(bad_regions_are_refused), cmocka_unit_test(matrices_are_sized_and_made),
      cmocka_unit_test(undeclared_exports_answer)};
  return RUN_TESTS(tests, argc, argv);
}
