// What CLBlast's own tests leave out: status codes, events, indices and the routines it lacks.
#include "support.h"

#include <clblast_c.h>
#include <clblast_half.h>

#include <CL/cl_half.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define QUEUE &test_queue, NULL
#define COLUMNS CLBlastLayoutColMajor
#define NO CLBlastTransposeNo

static void expect_values(array *a, const double complex *values) {
  for (int i = 0; i < a->count; i++) a->values[i] = values[i];
  assert_on_device(a, 1e-6, "the result");
  free_array(a);
}
// Also frees the array.
#define EXPECT(a, ...) expect_values(&a, (double complex[]){__VA_ARGS__})

static void faults_give_their_codes(void **state) {
  array data = new_array(ANYBLAS_F32, 16, 1);
  upload(&data);
  cl_mem b = data.buffer;
  cl_event event = NULL;
  const float alphas[] = {1, 1};
  const size_t near[] = {0, 4}, far[] = {0, 13};
  const CLBlastKernelMode mode = CLBlastKernelModeConvolution;
#define GEMM(m, a, a_ld, b_offset, c_ld)                                                           \
  CLBlastSgemm(COLUMNS, NO, NO, m, 2, 2, 1, a, 0, a_ld, b, b_offset, 2, 0, b, 8, c_ld,             \
               &test_queue, &event)
#define STRIDED(c_stride, count)                                                                   \
  CLBlastSgemmStridedBatched(COLUMNS, NO, NO, 1, 1, 1, 1, b, 0, 1, 1, b, 2, 1, 1, 0, b, 4, 1,      \
                             c_stride, count, QUEUE)
  const int pairs[][2] = {
      {GEMM(0, b, 2, 4, 2), CLBlastInvalidDimension},
      {GEMM(SIZE_MAX, b, 2, 4, 2), CLBlastInvalidDimension},
      {GEMM(2, b, 1, 4, 2), CLBlastInvalidLeadDimA},
      {GEMM(2, b, 0, 4, 2), CLBlastInvalidLeadDimA},
      {GEMM(2, b, SIZE_MAX, 4, 2), CLBlastInsufficientMemoryA},
      {GEMM(2, NULL, 2, 4, 1), CLBlastInvalidMatrixA},
      {GEMM(2, b, 2, 13, 1), CLBlastInsufficientMemoryB},
      {GEMM(2, b, 2, 4, 1), CLBlastInvalidLeadDimC},
      {CLBlastSaxpy(2, 1, b, 0, 0, b, 4, 1, QUEUE), CLBlastInvalidIncrementX},
      {CLBlastSaxpy(2, 1, b, 0, 1, b, 4, 0, QUEUE), CLBlastInvalidIncrementY},
      {CLBlastSscal(2, 1, b, 4, (size_t)-1, QUEUE), CLBlastInsufficientMemoryX},
      {CLBlastSaxpy(2, 1, b, 0, 1, b, 4, 1, NULL, NULL), CLBlastInvalidCommandQueue},
      {CLBlastShad(2, 1, b, 0, 1, b, 2, 1, 0, NULL, 0, 1, QUEUE), CLBlastInvalidVectorZ},
      {CLBlastShad(2, 1, b, 0, 1, b, 2, 1, 0, b, 4, 0, QUEUE), CLBlastInvalidIncrementZ},
      {CLBlastShad(2, 1, b, 0, 1, b, 2, 1, 0, b, 15, 1, QUEUE), CLBlastInsufficientMemoryZ},
      {CLBlastSdot(2, NULL, 0, b, 0, 1, b, 0, 1, QUEUE), CLBlastInvalidVectorScalar},
      {CLBlastScnrm2(2, b, 8, b, 0, 1, QUEUE), CLBlastInsufficientMemoryScalar},
      {CLBlastSgemv(COLUMNS, (CLBlastTranspose)0, 1, 1, 1, b, 0, 1, b, 1, 1, 0, b, 2, 1, QUEUE),
       CLBlastInvalidValue},
      {CLBlastSaxpyBatched(4, alphas, b, near, 1, b, far, 1, 0, QUEUE), CLBlastInvalidBatchCount},
      {CLBlastSaxpyBatched(4, alphas, b, near, 1, b, far, 1, 2, QUEUE), CLBlastInsufficientMemoryY},
      {CLBlastSaxpyBatched(4, NULL, b, near, 1, b, far, 1, 2, QUEUE), CLBlastInvalidValue},
      {GEMM(2, b, 2, 8, 2), CLBlastInvalidValue}, // B is C
      {CLBlastSaxpy(4, 1, b, 0, 1, b, 1, 1, QUEUE), CLBlastInvalidValue},
      {CLBlastSomatcopy(COLUMNS, CLBlastTransposeYes, 2, 2, 1, b, 0, 2, b, 0, 2, QUEUE),
       CLBlastInvalidValue},
      {STRIDED(1, 0), CLBlastInvalidBatchCount},
      {STRIDED(12, 2), CLBlastInsufficientMemoryC},
      {STRIDED(0, 2), CLBlastInvalidValue},
      {CLBlastSim2col(mode, 0, 3, 3, 2, 2, 0, 0, 1, 1, 1, 1, b, 0, b, 0, QUEUE),
       CLBlastInvalidDimension},
      {CLBlastSim2col(mode, 1, 3, 3, 2, 2, 0, 0, 0, 1, 1, 1, b, 0, b, 0, QUEUE),
       CLBlastInvalidDimension},
      {CLBlastScol2im(mode, 1, 3, 3, 2, 2, 0, 0, 1, 1, 1, 1, b, 1, b, 0, QUEUE),
       CLBlastInsufficientMemoryB},
      {CLBlastSconvgemm(mode, 1, 3, 3, 2, 2, 0, 0, 1, 1, 1, 1, 1, 1, b, 0, b, 9, b, 13, QUEUE),
       CLBlastInsufficientMemoryC},
      {CLBlastFillCache(NULL), CL_INVALID_DEVICE}};
  for (int i = 0; i < LENGTH(pairs); i++)
    if (pairs[i][0] != pairs[i][1])
      fail_msg("call %d gave %d, not %d", i, pairs[i][0], pairs[i][1]);
  assert_null(event);
  assert_on_device(&data, 0, "the buffer");
  free_array(&data);
}

static void the_event_alone_covers_the_work(void **state) {
  cl_command_queue queue =
      clCreateCommandQueue(test_context, test_device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  if (!queue) skip();
  array a = ARRAY(ANYBLAS_F32, 1, 2, 3, 4), c = ARRAY(ANYBLAS_F32, NAN, NAN, NAN, NAN);
  cl_event event = NULL;
  size_t temp_size = 1;
  assert_int_equal(
      CLBlastSGemmTempBufferSize(COLUMNS, NO, NO, 2, 2, 2, 0, 2, 0, 2, 0, 2, &queue, &temp_size),
      CLBlastSuccess);
  assert_int_equal(temp_size, 0);
  assert_int_equal(CLBlastSgemmWithTempBuffer(COLUMNS, NO, NO, 2, 2, 2, 1, a.buffer, 0, 2, a.buffer,
                                              0, 2, 0, c.buffer, 0, 2, &queue, &event, NULL),
                   CLBlastSuccess);
  assert_int_equal(CLBlastClearCache(), CLBlastSuccess);
  assert_int_equal(clWaitForEvents(1, &event), CL_SUCCESS);
  EXPECT(c, 7, 10, 15, 22);
  clReleaseEvent(event), clReleaseCommandQueue(queue), free_array(&a);
}

static void indices_count_elements_from_zero(void **state) {
  array x = ARRAY(ANYBLAS_F32, 9, 2, 9, -5, 9, 1, 9, 5), found = ARRAY(ANYBLAS_U32, 7, 7, 7, 7);
  assert_int_equal(CLBlastiSamax(4, found.buffer, 0, x.buffer, 1, 2, QUEUE), CLBlastSuccess);
  assert_int_equal(CLBlastiSamin(4, found.buffer, 1, x.buffer, 1, 2, QUEUE), CLBlastSuccess);
  assert_int_equal(CLBlastiSmax(4, found.buffer, 2, x.buffer, 1, 2, QUEUE), CLBlastSuccess);
  assert_int_equal(CLBlastiSmin(4, found.buffer, 3, x.buffer, 1, 2, QUEUE), CLBlastSuccess);
  EXPECT(found, 1, 2, 3, 1);
  free_array(&x);
}

static void real_results_take_the_real_half_of_a_complex_place(void **state) {
  array z = ARRAY(ANYBLAS_C32, 3, -4 * I), out = ARRAY(ANYBLAS_C32, 9, 9 * I, 9 * I);
  assert_int_equal(CLBlastScnrm2(2, out.buffer, 1, z.buffer, 0, 1, QUEUE), CLBlastSuccess);
  assert_int_equal(CLBlastScsum(2, out.buffer, 2, z.buffer, 0, 1, QUEUE), CLBlastSuccess);
  EXPECT(out, 9, 5 + 9 * I, 3 - 4 * I);
  free_array(&z);
}

static void what_the_original_lacks_works(void **state) {
  array v = ARRAY(ANYBLAS_F32, 4, 3, 0, 0);
  cl_mem b = v.buffer;
  assert_int_equal(CLBlastSrotg(b, 0, b, 1, b, 2, b, 3, QUEUE), CLBlastSuccess);
  EXPECT(v, 5, 0.6, 0.8, 0.6);

  array x = ARRAY(ANYBLAS_F32, 1, 2), y = ARRAY(ANYBLAS_F32, 3, 5);
  array param = ARRAY(ANYBLAS_F32, -1, 0, 1, 1, 0), packed = ARRAY(ANYBLAS_F32, 1, 2, 4, 0);
  assert_int_equal(CLBlastSrot(2, x.buffer, 0, 1, y.buffer, 0, 1, 2, 1, QUEUE), CLBlastSuccess);
  assert_int_equal(CLBlastSrotm(2, x.buffer, 0, 1, y.buffer, 0, 1, param.buffer, 0, QUEUE),
                   CLBlastSuccess);
  // x is now (5, 8) and y (5, 9). The same numbers are [1 0; 2 4] both packed and as a band.
  assert_int_equal(CLBlastStpsv(COLUMNS, CLBlastTriangleLower, NO, CLBlastDiagonalNonUnit, 2,
                                packed.buffer, 0, x.buffer, 0, 1, QUEUE),
                   CLBlastSuccess);
  assert_int_equal(CLBlastStbsv(COLUMNS, CLBlastTriangleLower, NO, CLBlastDiagonalNonUnit, 2, 1,
                                packed.buffer, 0, 2, y.buffer, 0, 1, QUEUE),
                   CLBlastSuccess);
  EXPECT(x, 5, -0.5);
  EXPECT(y, 5, -0.25);
  free_array(&param), free_array(&packed);
}

static void herk_takes_any_transpose_as_the_adjoint(void **state) {
  if (!device_has_type(ANYBLAS_C64)) skip();
  array a = ARRAY(ANYBLAS_C64, 1, I), c = ARRAY(ANYBLAS_C64, 9, 9, 9, 9);
  assert_int_equal(CLBlastZherk(COLUMNS, CLBlastTriangleUpper, CLBlastTransposeYes, 2, 1, 1,
                                a.buffer, 0, 1, 0, c.buffer, 0, 2, QUEUE),
                   CLBlastSuccess);
  EXPECT(c, 1, 9, I, 1);
  free_array(&a);
}

static void a_read_only_output_is_left_to_the_driver(void **state) {
  array x = new_array(ANYBLAS_F32, 1, 3);
  x.buffer = clCreateBuffer(test_context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof(float),
                            &(float){3}, NULL);
  assert_int_equal(CLBlastSscal(1, 2, x.buffer, 0, 1, QUEUE), CLBlastSuccess);
  EXPECT(x, 6);
}

static void half_works_on_every_device(void **state) {
  array x = ARRAY(ANYBLAS_F16, 1, 2), y = ARRAY(ANYBLAS_F16, 10, 20);
  assert_int_equal(CLBlastHaxpy(2, FloatToHalf(1.5F), x.buffer, 0, 1, y.buffer, 0, 1, QUEUE),
                   CLBlastSuccess);
  array found = ARRAY(ANYBLAS_U32, 7);
  assert_int_equal(CLBlastiHamax(2, found.buffer, 0, x.buffer, 0, 1, QUEUE), CLBlastSuccess);
  EXPECT(y, 11.5, 23);
  EXPECT(found, 1);
  free_array(&x);
}

static void half_conversions_truncate(void **state) {
  for (unsigned bits = 0; bits <= UINT16_MAX; bits++) {
    const float value = HalfToFloat((half)bits), exact = cl_half_to_float((cl_half)bits);
    if (isnan(exact)) {
      assert_true(isnan(value) && isnan(HalfToFloat(FloatToHalf(value))));
      continue;
    }
    assert_memory_equal(&value, &exact, sizeof value);
    assert_int_equal(FloatToHalf(value), bits);
    if (bits & 0x7FFF)
      assert_int_equal(FloatToHalf(nextafterf(value, 0)), isinf(value) ? bits : bits - 1);
  }
  assert_int_equal(FloatToHalf(65535), 0x7BFF);
}

static void overrides_need_every_parameter_of_a_known_kernel(void **state) {
  const char *names[] = {"WGS2", "WGS1", "EXTRA"};
  const size_t values[] = {32, 128, 1};
  const CLBlastPrecision single = CLBlastPrecisionSingle;
  assert_int_equal(CLBlastOverrideParameters(test_device, "Xdot", single, 3, names, values),
                   CLBlastSuccess);
  assert_int_equal(CLBlastOverrideParameters(test_device, "Xger", single, 3, names, values),
                   CLBlastMissingOverrideParameter);
  assert_int_equal(CLBlastOverrideParameters(test_device, "Xfoo", single, 3, names, values),
                   CLBlastDatabaseError);
}

static const char *options_seen = "";

__attribute__((visibility("default"))) cl_int
clBuildProgram(cl_program built, cl_uint count, const cl_device_id *devices, const char *options,
               void (*notify)(cl_program, void *), void *user) {
  options_seen = strstr(options, "-DOURS -DTHEIRS") ? "both"
                 : strstr(options, "-DOURS")        ? "ours"
                                                    : "";
  return ((__typeof__(&clBuildProgram))dlsym(RTLD_NEXT, "clBuildProgram"))(built, count, devices,
                                                                           options, notify, user);
}

static void its_build_options_reach_its_own_calls_alone(void **state) {
  array x = ARRAY(ANYBLAS_F32, 1, 2);
  assert_ok(anyblas_clear_cache(0));
  assert_int_equal(CLBlastSscal(2, 3, x.buffer, 0, 1, QUEUE), CLBlastSuccess);
  assert_string_equal(options_seen, "both");
  assert_ok(
      anyblas_scal(anyblas_real(2), anyblas_contiguous(x.type, x.buffer, 2), strict_call(NULL)));
  assert_string_equal(options_seen, "ours");
  EXPECT(x, 6, 12);
}

static void the_cache_can_be_filled(void **state) {
  if (!testing_all()) skip(); // some hundreds of compilations
  assert_int_equal(CLBlastFillCache(test_device), CLBlastSuccess);
}

int main(int argc, char **argv) {
  setenv("ANYBLAS_BUILD_OPTIONS", "-DOURS", 1);
  setenv("CLBLAST_BUILD_OPTIONS", "-DTHEIRS", 1);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(faults_give_their_codes),
      cmocka_unit_test(the_event_alone_covers_the_work),
      cmocka_unit_test(indices_count_elements_from_zero),
      cmocka_unit_test(real_results_take_the_real_half_of_a_complex_place),
      cmocka_unit_test(what_the_original_lacks_works),
      cmocka_unit_test(herk_takes_any_transpose_as_the_adjoint),
      cmocka_unit_test(a_read_only_output_is_left_to_the_driver),
      cmocka_unit_test(half_works_on_every_device),
      cmocka_unit_test(half_conversions_truncate),
      cmocka_unit_test(overrides_need_every_parameter_of_a_known_kernel),
      cmocka_unit_test(its_build_options_reach_its_own_calls_alone),
      cmocka_unit_test(the_cache_can_be_filled)};
  return RUN_TESTS(tests, argc, argv);
}
