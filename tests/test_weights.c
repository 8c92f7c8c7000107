// Block types, mixed inputs and groups. python/tests compares the formats with GGUF's own.
#include "layer.h"

#include "host/blocks.h"
#include "routines/block_formats.h"

#include <limits.h>
#include <stdlib.h>

#define FOR_EACH_BLOCK_TYPE(type)                                                                  \
  for (anyblas_type type = ANYBLAS_Q4_0; (type) <= LAST_TYPE; (type)++)

static const anyblas_type token_types[] = {ANYBLAS_BF16, ANYBLAS_F32, ANYBLAS_F16};

// Where blocks are short, k ends in the middle of any kernel's step.
static int depth_for(anyblas_type type) { return anyblas_block_length(type) > 32 ? 768 : 608; }

// Each type is a compilation. The Python package's tests take them all, on a CPU's kernels.
static bool is_tested(anyblas_type type) {
  return testing_all() || device_is_gpu() || type == ANYBLAS_Q4_K || type == ANYBLAS_MXFP4;
}

static void omatcopy_expands(void **state) {
  enum { ROWS = 3, COLS = 512 };
  FOR_EACH_BLOCK_TYPE(type) {
    if (!is_tested(type)) continue;
    const int count = ROWS * COLS / (int)anyblas_block_length(type);
    uint8_t *blocks = random_blocks(type, count);
    cl_mem buffer = buffer_of(blocks, (size_t)count * anyblas_type_size(type));
    const bool turns = type == ANYBLAS_Q4_K;
    const matrix_form form = {.row_major = !turns, .offset = turns, .padding = 4};
    test_matrix b =
        new_matrix(turns ? ANYBLAS_BF16 : ANYBLAS_F32, ROWS - 1, COLS / 2, form, NULL, UNWRITTEN);
    anyblas_matrix part;
    assert_ok(anyblas_submatrix(anyblas_row_major(type, buffer, ROWS, COLS), 1, COLS / 2, ROWS - 1,
                                COLS / 2, &part));
    assert_ok(anyblas_omatcopy(anyblas_real(-2), part, on_device(&b), strict_call(NULL)));
    for (int row = 1; row < ROWS; row++)
      for (int col = COLS / 2; col < COLS; col++)
        *stored_element(&b, 0, row - 1, col - COLS / 2) =
            -2 * block_weight(type, blocks, row * COLS + col);
    assert_on_device(&b.array, 0, "type %u", type);
    free_array(&b.array);
    clReleaseMemObject(buffer);
    free(blocks);
  }
}

// By default each type gets one kind of token and one count of them, on the device's own kernel.
static void every_type_multiplies(void **state) {
  static const int counts[] = {1, 3, 16, 7, 40, 300};
  const int variants = testing_all() ? 3 * LENGTH(counts) : 1;
  FOR_EACH_BLOCK_TYPE(type)
  for (int i = 0; i < variants && is_tested(type); i++) {
    const int n = testing_all() ? counts[i / 3] : counts[type % 2];
    check_layer(&(layer){NULL, type, token_types[(type + (unsigned)i) % 3], 37, n, depth_for(type),
                         .padding = 1});
    if (testing_all())
      check_layer(
          &(layer){NULL, type, token_types[i % 3], 200, n, 2304, .batch = 2, .has_epilogue = true});
  }
}

static void every_kernel_fuses(void **state) {
  check_layer(&(layer){"weights_teams", ANYBLAS_Q5_K, ANYBLAS_F16, 9, 1, 768, .batch = 2,
                       .has_epilogue = true});
  check_layer(&(layer){"weights_teams", ANYBLAS_MXFP4, ANYBLAS_BF16, 9, 11, 608, .padding = 1});
  check_layer(&(layer){"weights_direct", ANYBLAS_Q6_K, ANYBLAS_F16, 9, 3, 512, .by_rows = true,
                       .has_epilogue = true});
  check_layer(&(layer){NULL, ANYBLAS_Q4_0, ANYBLAS_F32, 37, 5, 96, .batch = 2, .by_rows = true,
                       .has_epilogue = true});
  check_layer(&(layer){NULL, ANYBLAS_Q4_K, ANYBLAS_F32, 70, 130, 256, .has_epilogue = true});
}

// A CPU picks only one of these by itself.
static void both_cpu_kernels_multiply(void **state) {
  if (device_is_gpu()) skip();
  const char *const bytes = "weights_cpu_bytes";
  FOR_EACH_BLOCK_TYPE(type)
  for (int n = 1; n <= (testing_all() ? 5 : 1); n += 4) {
    const anyblas_type token_type = token_types[type % 3];
    check_layer(&(layer){bytes, type, token_type, 37, n, depth_for(type), .padding = 1});
    if (testing_all() || type == ANYBLAS_Q4_K)
      check_layer(&(layer){"weights_cpu", type, token_type, 37, n, depth_for(type), .padding = 1});
  }
  // Each token has its own totals for the minima, and so has each pass over k.
  check_layer(&(layer){"weights_cpu_bytes tile_n=1", ANYBLAS_Q5_K, ANYBLAS_F32, 9, 3, 33024,
                       .has_epilogue = true});
}

static void mixed_inputs_multiply(void **state) {
  check_layer(&(layer){NULL, ANYBLAS_F16, ANYBLAS_F32, 37, 3, 96, .has_epilogue = true});
  check_layer(&(layer){NULL, ANYBLAS_BF16, ANYBLAS_F32, 37, 70, 41, .padding = 1});
  check_layer(&(layer){NULL, ANYBLAS_F32, ANYBLAS_F16, 3, 37, 96, .batch = 2});
}

// Each token is one float with all 24 bits in use, and each weight is 1.
static void activations_are_not_rounded(void **state) {
  enum { K = 32, MOST = 130 };
  const double token = 1 + 0x1p-10 + 0x1p-23;
  uint8_t block[34] = {0x00, 0x3c, 1};
  array ones = new_array(ANYBLAS_BF16, K, 1), b = new_array(ANYBLAS_F32, (int64_t)K * MOST, 0);
  for (int64_t col = 0; col < MOST; col++) b.values[col * K] = token;
  upload(&ones), upload(&b);
  const anyblas_matrix weights[] = {
      anyblas_row_major(ANYBLAS_Q8_0, buffer_of(block, sizeof block), 1, K),
      anyblas_row_major(ANYBLAS_BF16, ones.buffer, 1, K)};
  for (int i = 0; i < 4; i++) {
    const int n = i < 2 ? 1 : MOST;
    array c = new_array(ANYBLAS_F32, n, UNREAD);
    upload(&c);
    assert_ok(n == 1 ? anyblas_gemv(anyblas_real(1), weights[i % 2],
                                    anyblas_contiguous(ANYBLAS_F32, b.buffer, K), anyblas_real(0),
                                    anyblas_contiguous(ANYBLAS_F32, c.buffer, 1), strict_call(NULL))
                     : anyblas_gemm(anyblas_real(1), weights[i % 2],
                                    anyblas_col_major(ANYBLAS_F32, b.buffer, K, n), anyblas_real(0),
                                    anyblas_col_major(ANYBLAS_F32, c.buffer, 1, n),
                                    strict_call(NULL)));
    for (int col = 0; col < n; col++) c.values[col] = token;
    assert_on_device(&c, 0, "type %u, %d tokens", weights[i % 2].type, n);
    free_array(&c);
  }
  clReleaseMemObject(weights[0].buffer);
  free_array(&ones), free_array(&b);
}

static void check_bad_groups(layer l) {
  const int n = l.n;
  const int counts[][5] = {{n / 2, 0, 1, n - n / 2 - 1, 0},
                           {1, -7, INT_MIN, n / 3, 0},
                           {2, INT_MAX, INT_MAX, INT_MAX, 1},
                           {0, 0, -1, 0, 0}};
  static const int sources[] = {4, 0, 5, -1, 2, INT_MAX, INT_MIN};
  int indices[500];
  for (int col = 0; col < n; col++) indices[col] = sources[col % LENGTH(sources)];
  l.groups = LENGTH(counts[0]);
  for (int i = 0; i < 2 * LENGTH(counts); i++) {
    l.counts = counts[i / 2];
    l.indices = i % 2 ? indices : NULL;
    check_layer(&l);
  }
}

static void groups_stay_within_their_operands(void **state) {
  check_bad_groups((layer){NULL, ANYBLAS_Q4_0, ANYBLAS_BF16, 37, 19, 96, .has_epilogue = true});
  check_bad_groups((layer){NULL, ANYBLAS_Q4_0, ANYBLAS_F32, 70, 500, 96, .has_epilogue = true});
  check_bad_groups(
      (layer){NULL, ANYBLAS_F32, ANYBLAS_F32, 9, 90, 41, .by_rows = true, .has_epilogue = true});
  check_bad_groups((layer){"gemm_tiled", ANYBLAS_F16, ANYBLAS_F16, 37, 130, 40, .padding = 0});
  if (!testing_all()) return;
  check_bad_groups((layer){NULL, ANYBLAS_Q6_K, ANYBLAS_BF16, 200, 400, 512, .has_epilogue = true});
  check_bad_groups((layer){NULL, ANYBLAS_BF16, ANYBLAS_BF16, 1024, 400, 704, .has_epilogue = true});
}

// Several tiles of rows and slabs of k, in whole chunks and not, for each count of columns.
static void tensor_cores_multiply(void **state) {
  if (!can_run("gemm_mma")) skip();
  const char *const without_bulk = "weights_mma bulk_copies=0";
  check_layer(
      &(layer){"weights_mma", ANYBLAS_Q4_K, ANYBLAS_BF16, 2500, 13, 4352, .has_epilogue = true});
  check_layer(&(layer){NULL, ANYBLAS_MXFP4, ANYBLAS_F32, 90, 7, 4448, .batch = 2, .padding = 1});
  check_layer(&(layer){NULL, ANYBLAS_Q5_K, ANYBLAS_F16, 90, 13, 8448, .has_epilogue = true});
  check_layer(&(layer){"weights_mma", ANYBLAS_Q5_K, ANYBLAS_F32, 90, 8, 4352, .padding = 1});
  check_layer(&(layer){without_bulk, ANYBLAS_Q6_K, ANYBLAS_F16, 90, 2, 4352, .padding = 1});
  check_layer(&(layer){NULL, ANYBLAS_F16, ANYBLAS_F32, 90, 5, 2080, .has_epilogue = true});
  check_layer(&(layer){NULL, ANYBLAS_Q4_0, ANYBLAS_F16, 200, 300, 1280, .has_epilogue = true});
  check_layer(&(layer){NULL, ANYBLAS_Q5_0, ANYBLAS_BF16, 131, 70, 1312, .batch = 2, .padding = 1});
  check_bad_groups((layer){NULL, ANYBLAS_Q4_0, ANYBLAS_BF16, 200, 400, 256, .has_epilogue = true});
}

// Each run of a lone token takes a column of the unit, whichever kernel the count of rows gets.
static void tensor_cores_multiply_one_token(void **state) {
  if (!can_run("gemm_mma")) skip();
  FOR_EACH_BLOCK_TYPE(type) {
    const int k = anyblas_block_length(type) == 32 ? 4448 : 4352;
    const anyblas_type token = type % 2 ? ANYBLAS_F16 : ANYBLAS_BF16;
    check_layer(&(layer){NULL, type, token, 90, 1, k, .padding = 1});
    check_layer(&(layer){"weights_mma", type, token, 90, 1, k, .batch = 2, .has_epilogue = true});
  }
}

static void little_scratch_is_enough(void **state) {
  const uint64_t former = anyblas_set_scratch_limit(96 << 10);
  check_layer(&(layer){NULL, ANYBLAS_Q4_K, ANYBLAS_F32, 70, 130, 768, .has_epilogue = true});
  check_bad_groups((layer){NULL, ANYBLAS_Q4_0, ANYBLAS_F32, 70, 500, 96, .has_epilogue = true});
  anyblas_set_scratch_limit(0);
  check_layer(
      &(layer){NULL, ANYBLAS_Q6_K, ANYBLAS_F16, 9, 40, 512, .by_rows = true, .has_epilogue = true});
  check_bad_groups(
      (layer){NULL, ANYBLAS_Q4_0, ANYBLAS_F32, 9, 19, 96, .by_rows = true, .has_epilogue = true});
  anyblas_set_scratch_limit(former);
}

static anyblas_status plan_gemm(anyblas_matrix a, anyblas_type b_type, anyblas_type c_type) {
  anyblas_call *call = strict_call(NULL);
  call->flags |= ANYBLAS_PLAN_ONLY;
  return anyblas_gemm(anyblas_real(1), a, anyblas_col_major(b_type, NULL, a.cols, 32),
                      anyblas_real(0), anyblas_col_major(c_type, NULL, a.rows, 32), call);
}

static void refusals_name_their_cause(void **state) {
  const anyblas_type f32 = ANYBLAS_F32, q4_k = ANYBLAS_Q4_K;
  const anyblas_matrix a = anyblas_row_major(q4_k, NULL, 256, 512);
  assert_ok(plan_gemm(a, f32, ANYBLAS_F16));
  assert_refused(plan_gemm(anyblas_row_major(q4_k, NULL, 4, 576), f32, f32), ANYBLAS_BAD_SIZE,
                 "a row of A is 576 elements, which is not whole blocks: a block of q4_k has 256");
  assert_refused(plan_gemm(anyblas_placed(a, 0, 544), f32, f32), ANYBLAS_BAD_LEADING_DIMENSION,
                 "not whole blocks");
  assert_refused(plan_gemm(anyblas_placed(a, 8, 512), f32, f32), ANYBLAS_BAD_ARGUMENT,
                 "a multiple of 16");
  assert_refused(plan_gemm(anyblas_col_major(q4_k, NULL, 256, 512), f32, f32), ANYBLAS_BAD_ARGUMENT,
                 "must lie along k");
  assert_refused(plan_gemm(a, q4_k, f32), ANYBLAS_BAD_TYPE, "only the A of");
  assert_refused(plan_gemm(a, ANYBLAS_I8, f32), ANYBLAS_BAD_TYPE, "must be f16, bf16 or f32");
  assert_refused(plan_gemm(a, f32, ANYBLAS_F64), ANYBLAS_BAD_TYPE, "must be f16, bf16 or f32");
  assert_refused(plan_gemm(anyblas_row_major(ANYBLAS_F16, NULL, 4, 4), ANYBLAS_BF16, f32),
                 ANYBLAS_BAD_TYPE, "B is bf16, but A is f16");
  anyblas_matrix part;
  assert_refused(anyblas_submatrix(a, 0, 32, 1, 256, &part), ANYBLAS_BAD_SIZE, "cuts blocks");
  assert_refused(anyblas_copy_matrix(a, a, strict_call(NULL)), ANYBLAS_BAD_TYPE, "only the A of");
}

// Two matrices of 2 x 32 weights take 72 bytes, which are 18 floats.
static void buffers_are_measured_in_bytes(void **state) {
  array shared = new_array(ANYBLAS_F32, 20, 0), x = new_array(ANYBLAS_F32, 32, 1);
  array counts = ARRAY(ANYBLAS_I32, 0, 1);
  upload(&shared), upload(&x);
  anyblas_matrix a = anyblas_row_major(ANYBLAS_Q4_0, shared.buffer, 2, 32);
  a.batch_stride = 64;
  const struct {
    int a_offset, c_offset;
    anyblas_status status;
    const char *message;
  } cases[] = {{0, 18, ANYBLAS_OK, NULL},
               {8, 0, ANYBLAS_OK, NULL},
               {0, 17, ANYBLAS_BAD_ARGUMENT, "overlaps A"},
               {10, 0, ANYBLAS_BUFFER_TOO_SMALL, "A"}};
  for (int i = 0; i < LENGTH(cases); i++) {
    const anyblas_matrix c =
        anyblas_placed(anyblas_col_major(ANYBLAS_F32, shared.buffer, 2, 1), cases[i].c_offset, 2);
    assert_refused(anyblas_gemm_grouped(anyblas_real(1), anyblas_placed(a, cases[i].a_offset, 32),
                                        anyblas_col_major(ANYBLAS_F32, x.buffer, 32, 1),
                                        anyblas_real(0), c,
                                        anyblas_contiguous(ANYBLAS_I32, counts.buffer, 2),
                                        (anyblas_vector){0}, NULL, strict_call(NULL)),
                   cases[i].status, cases[i].message);
  }
  free_array(&shared), free_array(&x), free_array(&counts);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(omatcopy_expands),
                                     cmocka_unit_test(every_type_multiplies),
                                     cmocka_unit_test(every_kernel_fuses),
                                     cmocka_unit_test(both_cpu_kernels_multiply),
                                     cmocka_unit_test(mixed_inputs_multiply),
                                     cmocka_unit_test(activations_are_not_rounded),
                                     cmocka_unit_test(groups_stay_within_their_operands),
                                     cmocka_unit_test(tensor_cores_multiply),
                                     cmocka_unit_test(tensor_cores_multiply_one_token),
                                     cmocka_unit_test(little_scratch_is_enough),
                                     cmocka_unit_test(refusals_name_their_cause),
                                     cmocka_unit_test(buffers_are_measured_in_bytes)};
  return RUN_TESTS(tests, argc, argv);
}
