// An output that would overwrite an input is refused, and every other use of one buffer is
// accepted.
#include "support.h"

#include <string.h>

enum { COUNT = 4096 };
static array memory;

static int set_up(void **state) {
  memory = new_array(ANYBLAS_F32, COUNT, 0);
  for (int i = 0; i < COUNT; i++) memory.values[i] = i % 7;
  upload(&memory);
  return 0;
}

static int tear_down(void **state) {
  free_array(&memory);
  return 0;
}

static anyblas_matrix block(int rows, int cols, int offset, int ld) {
  return anyblas_placed(anyblas_col_major(ANYBLAS_F32, memory.buffer, rows, cols), offset, ld);
}

static anyblas_vector vector(int length, int offset, int increment) {
  return anyblas_strided(ANYBLAS_F32, memory.buffer, length, offset, increment);
}

#define ONE anyblas_real(1)
#define ZERO anyblas_real(0)
#define CALL strict_call(NULL)
#define assert_overlaps(status, message) assert_refused(status, ANYBLAS_BAD_ARGUMENT, message)

static void wrong_results_are_refused(void **state) {
  const anyblas_matrix a = block(8, 8, 0, 8), b = block(8, 8, 64, 8);
  assert_overlaps(anyblas_omatcopy(ONE, anyblas_transposed(a), a, CALL), "the output B overlaps A");
  assert_overlaps(anyblas_gemm(ONE, a, b, ZERO, block(8, 8, 127, 8), CALL), "C overlaps B");
  assert_overlaps(anyblas_syr2k(ONE, a, b, ZERO, anyblas_lower(a), CALL), "C overlaps A");
  assert_overlaps(anyblas_trsm(ANYBLAS_RIGHT, ONE, anyblas_upper(a), a, CALL), "B overlaps A");
  assert_overlaps(anyblas_gemv(ONE, a, vector(8, 64, 1), ZERO, vector(8, 64, 1), CALL),
                  "y overlaps x");
  assert_overlaps(anyblas_trsv(anyblas_lower(a), vector(8, 0, 1), CALL), "x overlaps A");
  assert_overlaps(anyblas_ger(ONE, vector(8, 64, 1), vector(8, 3, 8), a, CALL), "A overlaps y");
  assert_overlaps(anyblas_copy(vector(9, 0, 1), vector(9, 0, -1), CALL), "y overlaps x");
  assert_overlaps(anyblas_scal(anyblas_on_device(vector(1, 3, 1)), vector(9, 0, 1), CALL),
                  "x overlaps its factor");
  const anyblas_epilogue biased = {.row_bias = vector(8, 130, 1)};
  assert_overlaps(anyblas_gemm_fused(ONE, a, b, ZERO, block(8, 8, 128, 8), &biased, CALL),
                  "C overlaps a vector of the epilogue");
  const anyblas_window window = {
      .channels = 1, .height = 3, .width = 3, .filter_height = 2, .filter_width = 2};
  assert_overlaps(anyblas_im2col(window, vector(9, 0, 1), vector(16, 8, 1), CALL),
                  "columns overlaps image");

  anyblas_matrix part = a;
  part.buffer = clCreateSubBuffer(memory.buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                  &(cl_buffer_region){4096, 1024}, NULL);
  assert_overlaps(anyblas_gemm(ONE, part, b, ZERO, block(8, 8, 1024 + 63, 8), CALL),
                  "C overlaps A");
  assert_on_device(&memory, 0, "refused calls");
  assert_ok(anyblas_gemm(ONE, part, b, ZERO, block(8, 8, 1024 + 64, 8), CALL));
  clReleaseMemObject(part.buffer);
}

static void right_results_are_accepted(void **state) {
  const anyblas_matrix a = block(8, 8, 0, 8);
  assert_ok(anyblas_omatcopy(anyblas_real(2), a, a, CALL));
  assert_ok(anyblas_axpy(ONE, vector(64, 0, 1), vector(64, 0, 1), CALL));
  for (int i = 0; i < 64; i++) memory.values[i] *= 4;
  // A column to the row that crosses it; then an element over the vector that it is in.
  assert_ok(anyblas_copy(vector(8, 16, 1), vector(8, 2, 8), CALL));
  for (int i = 0; i < 8; i++) memory.values[2 + 8 * i] = memory.values[16 + i];
  assert_ok(anyblas_copy(vector(9, 101, 0), vector(9, 100, 1), CALL));
  for (int i = 100; i < 109; i++) memory.values[i] = 3;
  assert_ok(anyblas_dot(vector(9, 100, 1), vector(9, 100, 1), vector(1, 104, 1), CALL));
  memory.values[104] = 81;
  assert_ok(anyblas_gemm(ZERO, a, a, ONE, a, CALL));
  assert_on_device(&memory, 0, "accepted calls");
}

// ---- Random operands, against a map of their elements

typedef struct marks {
  int place[COUNT]; // 1 + the index within the operand's batch; 0 where it has no element
} marks;

static int some_offset(void) { return 600 + random_below(random_below(2) ? 4 : 60); }

static anyblas_vector random_vector(int length, int items, const int64_t *offsets, marks *m) {
  anyblas_vector x =
      vector(length, some_offset(), (1 + random_below(6)) * (random_below(4) ? 1 : -1));
  x.batch_stride = random_below(61) - 30;
  memset(m, 0, sizeof *m);
  for (int i = 0; i < length * items; i++) {
    const int64_t start = x.offset + (offsets ? offsets[i / length] : i / length * x.batch_stride);
    int *place =
        &m->place[start + (x.increment > 0 ? i % length : i % length + 1 - length) * x.increment];
    *place = *place ? -1 : i + 1;
  }
  return x;
}

typedef enum storage { FULL, BANDED, PACKED } storage;

static anyblas_matrix random_matrix(int rows, int cols, storage how, bool triangle, marks *m) {
  const bool upper = triangle && random_below(2), unit = triangle && random_below(2);
  const int kl = upper           ? 0
                 : how == BANDED ? random_below(3)
                                 : rows,
            ku = triangle && !upper ? 0
                 : how == BANDED    ? random_below(3)
                                    : cols;
  anyblas_matrix a = block(rows, cols, some_offset(), 0);
  if (how == BANDED) a = anyblas_banded(a, kl, ku);
  a.ld = (how == BANDED ? a.ld : rows) + random_below(9);
  a.flags =
      triangle ? (upper ? ANYBLAS_UPPER : ANYBLAS_LOWER) | (unit ? ANYBLAS_UNIT_DIAGONAL : 0) : 0;
  memset(m, 0, sizeof *m);
  for (int j = 0, packed = 0; j < cols; j++)
    for (int i = j - ku > 0 ? j - ku : 0; i < rows && i <= j + kl; i++, packed++)
      if (!unit || i != j)
        m->place[a.offset +
                 (how == PACKED ? packed : j * a.ld + (how == BANDED ? ku + i - j : i))] =
            1 + i + j * rows;
  return a;
}

static int outcomes[2];

static void expect(anyblas_status status, const marks *input, const marks *output, bool in_step,
                   int round) {
  bool clash = false;
  for (int i = 0; i < COUNT; i++)
    clash |=
        input->place[i] && output->place[i] && !(in_step && input->place[i] == output->place[i]);
  if (status == ANYBLAS_BAD_BATCH) return; // the outputs overlap each other
  outcomes[clash]++;
  if (status != (clash ? ANYBLAS_BAD_ARGUMENT : ANYBLAS_OK))
    fail_msg("round %d: %s, where elements %s", round, anyblas_status_name(status),
             clash ? "clash" : "do not clash");
}

static void exactly_the_calls_that_clash_are_refused(void **state) {
  static marks in, out;
  seed_random(12);
  const anyblas_call *call = strict_call("gemv_direct; map_lines lanes=2 depth=1");
  for (int round = 0; round < 1500; round++) {
    const int n = 2 + random_below(6), cols = 2 + random_below(4), items = 1 + random_below(4);
    const storage how = round % 3;
    anyblas_matrix a = random_matrix(n, n, how, true, &in);
    if (random_below(2)) a = anyblas_transposed(a);
    anyblas_vector y = random_vector(n, 1, NULL, &out);
    expect((how == FULL     ? anyblas_trmv
            : how == BANDED ? anyblas_tbmv
                            : anyblas_tpmv)(a, y, call),
           &in, &out, false, round);

    a = random_matrix(n, cols, FULL, false, &in);
    const anyblas_matrix b = random_matrix(n, cols, FULL, false, &out);
    expect(anyblas_omatcopy(ONE, a, b, call), &in, &out, true, round);

    anyblas_vector x = random_vector(n, items, NULL, &in);
    y = random_vector(n, items, NULL, &out);
    expect(anyblas_gemv_strided_batched(ONE, block(n, n, 2000, n), x, ZERO, y, items, call), &in,
           &out, false, round);

    int64_t offsets[2][4];
    for (int i = 0; i < 8; i++)
      offsets[i % 2][i / 2] = random_below(2) ? 40 * (i / 2) : random_below(120);
    const anyblas_scalar alphas[4] = {ONE, ONE, ONE, ONE};
    x = random_vector(n, items, offsets[0], &in);
    y = random_vector(n, items, offsets[1], &out);
    expect(anyblas_axpy_batched(alphas, x, offsets[0], y, offsets[1], items, call), &in, &out, true,
           round);
  }
  assert_true(outcomes[0] > 1000 && outcomes[1] > 1000);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(wrong_results_are_refused, set_up, tear_down),
      cmocka_unit_test_setup_teardown(right_results_are_accepted, set_up, tear_down),
      cmocka_unit_test_setup_teardown(exactly_the_calls_that_clash_are_refused, set_up, tear_down)};
  return RUN_TESTS(tests, argc, argv);
}
