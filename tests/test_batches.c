// Batches with per-item offsets and scalars, against Netlib item by item.
#include "level2.h"

#include <string.h>

enum { ITEMS = 7 };

// The items in a random order, counted from item 1, so that one offset is negative.
static void shuffle(int *order, int64_t *offsets, int stride) {
  for (int i = 0; i < ITEMS; i++) {
    const int other = random_below(i + 1);
    order[i] = other < i ? order[other] : i;
    order[other] = i;
  }
  for (int i = 0; i < ITEMS; i++) offsets[i] = (int64_t)(order[i] - 1) * stride;
}

static void spoil_item(array *a, int item, int stride) {
  for (int64_t i = (int64_t)item * stride; i < (item + 1L) * stride && i < a->count; i++)
    a->values[i] = UNREAD;
}

static anyblas_matrix from_item_1(test_matrix *a) {
  return anyblas_placed(on_device(a), a->form.offset + a->batch_stride, a->ld);
}

static void check_gemm(const char *solver, anyblas_type type, const int *shape, bool row_major,
                       int offset) {
  const int m = shape[0], n = shape[1], k = shape[2];
  const matrix_form form = {row_major, AS_IS, offset, 0, ITEMS};
  test_matrix a = new_matrix(type, m, k, form, small_integer, UNREAD),
              b = new_matrix(type, k, n, form, small_integer, UNREAD);
  test_matrix c = new_matrix(type, m, n, form, small_integer, UNWRITTEN);
  int order[3][ITEMS];
  int64_t offsets[3][ITEMS];
  shuffle(order[0], offsets[0], a.batch_stride);
  shuffle(order[1], offsets[1], b.batch_stride);
  shuffle(order[2], offsets[2], c.batch_stride);
  double complex alpha[ITEMS], beta[ITEMS];
  anyblas_scalar alphas[ITEMS], betas[ITEMS];
  for (int i = 0; i < ITEMS; i++) {
    alphas[i] = scalar_of(alpha[i] = i < 2 ? 0 : small_integer(type));
    betas[i] = scalar_of(beta[i] = i % 3 ? small_integer(type) : 0);
    if (alpha[i] == 0) spoil_item(&a.array, order[0][i], a.batch_stride);
    for (int e = 0; e < m * n && beta[i] == 0; e++)
      stored_element(&c, order[2][i], 0, 0)[e] = UNREAD;
  }
  assert_ok(anyblas_gemm_batched(alphas, from_item_1(&a), offsets[0], from_item_1(&b), offsets[1],
                                 betas, from_item_1(&c), offsets[2], ITEMS, strict_call(solver)));
  for (int i = 0; i < ITEMS; i++)
    cblas_zgemm(cblas_layout(&c), CblasNoTrans, CblasNoTrans, m, n, k, &alpha[i],
                stored_element(&a, order[0][i], 0, 0), a.ld, stored_element(&b, order[1][i], 0, 0),
                b.ld, &beta[i], stored_element(&c, order[2][i], 0, 0), c.ld);
  assert_on_device(&c.array, 0, "\"%s\": %dx%dx%d, row-major %d, offset %d", solver ? solver : "",
                   m, n, k, row_major, offset);
  free_array(&a.array);
  free_array(&b.array);
  free_array(&c.array);
}

static void check_gemm_solver(const char *solver, int types, bool aligned) {
  static const int shapes[2][3][3] = {{{5, 3, 3}, {67, 35, 301}, {9, 5, 0}},
                                      {{8, 8, 8}, {72, 136, 40}, {16, 16, 2048}}};
  seed_random(1);
  FOR_TYPES(type, types) {
    for (int i = 0; i < 6; i++)
      check_gemm(solver, type, shapes[aligned][i / 2], i % 2, aligned ? 8 : 3);
  }
}

static void gemm_own_choice(void **state) {
  check_gemm_solver(NULL, F16 | F64, true);
  check_gemm_solver(NULL, C32, false);
}

static void gemm_forced_solvers(void **state) {
  check_gemm_solver("gemm_tiled tile_m=32 tile_n=16 tile_k=8 item_m=4 item_n=2 split_k=3", F32,
                    true);
  check_gemm_solver("gemm_direct", BF16, false);
}

static void check_axpy(const char *solver, anyblas_type type, int n, int incx, int incy) {
  spaced_vector x = new_spaced_vector(type, n, 4, incx, ITEMS, small_integer, UNREAD);
  spaced_vector y = new_spaced_vector(type, n, 8, incy, ITEMS, small_integer, UNWRITTEN);
  int order[2][ITEMS];
  int64_t offsets[2][ITEMS];
  shuffle(order[0], offsets[0], x.batch_stride);
  shuffle(order[1], offsets[1], y.batch_stride);
  spoil_item(&x.array, order[0][2], x.batch_stride);
  double complex alpha[ITEMS];
  anyblas_scalar alphas[ITEMS];
  for (int i = 0; i < ITEMS; i++)
    alphas[i] = scalar_of(alpha[i] = i == 2 ? 0 : small_integer(type));
  anyblas_vector dx = spaced_on_device(&x), dy = spaced_on_device(&y);
  dx.offset += x.batch_stride;
  dy.offset += y.batch_stride;

  // The arrays may go while the call still waits.
  cl_event user_event = clCreateUserEvent(test_context, NULL);
  anyblas_call *call = strict_call(solver);
  call->wait_list = &user_event;
  call->wait_count = 1;
  assert_ok(anyblas_axpy_batched(alphas, dx, offsets[0], dy, offsets[1], ITEMS, call));
  memset(alphas, 0, sizeof alphas);
  memset(offsets, 0, sizeof offsets);
  clSetUserEventStatus(user_event, CL_COMPLETE);
  for (int i = 0; i < ITEMS; i++)
    cblas_zaxpy(n, &alpha[i], lowest_element(&x, order[0][i]), incx,
                lowest_element(&y, order[1][i]), incy);
  assert_on_device(&y.array, 0, "\"%s\": length %d, increments %d %d", solver ? solver : "", n,
                   incx, incy);
  clReleaseEvent(user_event);
  free_array(&x.array);
  free_array(&y.array);
}

static void axpy(void **state) {
  static const int cases[][3] = {{1, 1, 1},   {64, 1, 1},  {3001, 1, 1},
                                 {50, -1, 2}, {50, 3, -2}, {3, 1, 0}};
  seed_random(2);
  FOR_TYPES(type, F16 | C64) {
    for (int i = 0; i < LENGTH(cases); i++)
      check_axpy(NULL, type, cases[i][0], cases[i][1], cases[i][2]);
  }
  for (int i = 1; i < 3; i++)
    check_axpy("map_patches group=32 depth=2 use_vectors=1", ANYBLAS_F32, cases[i][0], 1, 1);
}

// Against marking every element, on small matrices that often interleave and wrap round their ld.
static void overlaps_are_found_exactly(void **state) {
  const anyblas_scalar ones[5] = {{1}, {1}, {1}, {1}, {1}};
  const int64_t zeros[5] = {0};
  anyblas_call *call = strict_call(NULL);
  call->flags |= ANYBLAS_PLAN_ONLY;
  int accepted = 0;
  seed_random(3);
  for (int round = 0; round < 20000; round++) {
    const int m = 1 + random_below(3), n = 1 + random_below(4), ld = m + random_below(8),
              count = 2 + random_below(4);
    int64_t offsets[5];
    bool taken[200] = {false}, overlap = false;
    for (int i = 0; i < count; i++) {
      offsets[i] = random_below(100);
      for (int e = 0; e < m * n; e++) {
        overlap |= taken[offsets[i] + e % m + e / m * ld];
        taken[offsets[i] + e % m + e / m * ld] = true;
      }
    }
    const anyblas_status status = anyblas_gemm_batched(
        ones, anyblas_col_major(ANYBLAS_F32, NULL, m, 2), zeros,
        anyblas_col_major(ANYBLAS_F32, NULL, 2, n), zeros, ones,
        anyblas_placed(anyblas_col_major(ANYBLAS_F32, NULL, m, n), 0, ld), offsets, count, call);
    assert_refused(status, overlap ? ANYBLAS_BAD_BATCH : ANYBLAS_OK,
                   overlap ? "of the output C overlap" : NULL);
    accepted += !overlap;
  }
  assert_in_range(accepted, 5000, 15000);
}

static void argument_errors(void **state) {
  array a = new_array(ANYBLAS_F32, 10, 1);
  upload(&a);
  const anyblas_vector x = anyblas_strided(ANYBLAS_F32, a.buffer, 2, 1, 1);
  const anyblas_scalar ones[] = {{1}, {1}}, imaginary[] = {{1}, {0, 1}};
  const int64_t same[] = {0, 0}, apart[] = {3, 5};
  const anyblas_call *call = strict_call(NULL);
  assert_ok(anyblas_axpy_batched(NULL, x, NULL, x, NULL, 0, call));
  assert_refused(anyblas_axpy_batched(ones, x, same, x, apart, -1, call), ANYBLAS_BAD_BATCH, "-1");
  assert_refused(anyblas_axpy_batched(NULL, x, same, x, apart, 2, call), ANYBLAS_BAD_ARGUMENT,
                 "alpha is null");
  assert_refused(anyblas_axpy_batched(ones, x, same, x, NULL, 2, call), ANYBLAS_BAD_ARGUMENT,
                 "offsets of y is null");
  assert_refused(anyblas_axpy_batched(imaginary, x, same, x, apart, 2, call), ANYBLAS_BAD_TYPE,
                 "imaginary");
  assert_refused(anyblas_axpy_batched(ones, x, apart, x, same, 2, call), ANYBLAS_BAD_BATCH,
                 "items 0 and 1 of the output y overlap");
  assert_refused(anyblas_axpy_batched(ones, x, (int64_t[]){0, -2}, x, apart, 2, call),
                 ANYBLAS_BUFFER_TOO_SMALL, "item 1 of x, at offset -2");
  assert_refused(anyblas_axpy_batched(ones, x, same, x, (int64_t[]){8, 3}, 2, call),
                 ANYBLAS_BUFFER_TOO_SMALL, "y needs 44 bytes");
  assert_refused(anyblas_axpy_batched(ones, x, same, x, (int64_t[]){3, INT64_MAX}, 2, call),
                 ANYBLAS_BUFFER_TOO_SMALL, "2^48");
  assert_on_device(&a, 0, "the refused calls");
  free_array(&a);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(gemm_own_choice),
                                     cmocka_unit_test(gemm_forced_solvers), cmocka_unit_test(axpy),
                                     cmocka_unit_test(overlaps_are_found_exactly),
                                     cmocka_unit_test(argument_errors)};
  return RUN_TESTS(tests, argc, argv);
}
