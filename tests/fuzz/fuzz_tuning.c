// Tuning files, and so the words that choose a solver. What is read then steers the planner.
#include "fuzz.h"

#include "plan/planner.h"
#include "plan/tuning_text.h"

static size_t read_into(records *to, tuning_source source, const void *bytes, size_t size) {
  const tuning_target device = {"Acme GPU", "sm_90", "NVIDIA Corporation"};
  *to = (records){0};
  const anyblas_status status =
      ab_read_tuning(to, &(tuning_text){source, "input", bytes, size}, &device);
  REQUIRE(!status || (source == FROM_PROGRAM && status == ANYBLAS_BAD_ARGUMENT));
  ab_index_records(to);
  return to->count;
}

// No record may cost a call its plan.
static void plan_with(const records *tuned, anyblas_type type) {
  device_facts device = {.compute_units = 100, .vector_bytes = 4, .local_bytes = 48 << 10};
  device.max_buffer_bytes = 1 << 30, device.max_group_size = 1024, device.ptx_level = 90;
  device.driver_major = 580;
  ab_complete_device_facts(&device, "NVIDIA");
  const plan_setting setting = {.device = &device, .records = tuned, .scratch_limit = 1 << 28};
  const view a = ab_dense_view(type, 64, 64, 64), x = ab_dense_view(type, 64, 1, 64);
  view triangle = a;
  triangle.above = 0;
  const problem problems[] = {ab_gemm_problem(ONE, a, a, ZERO, a, 1),
                              ab_gemv_problem(ONE, a, x, ZERO, x, 1),
                              ab_axpby_problem(ONE, x, ONE, x, 1),
                              ab_dot_problem(ZERO, x, x, ab_slice(x, 0, 0, 1, 1), ANYBLAS_F32),
                              ab_trsv_problem(triangle, x),
                              ab_trsm_problem(ONE, triangle, a, 1)};
  for (int i = 0; i < COUNT_OF(problems); i++) {
    planner plan;
    REQUIRE(ab_make_plan(&plan, &setting, &problems[i]) == ANYBLAS_OK);
    ab_free_plan(&plan);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  static records found;
  read_into(&found, FROM_PROGRAM, bytes, size);
  ab_free_records(&found);
  const size_t count = read_into(&found, FROM_USER_FILE, bytes, size);
  if (count || found.has_costs) plan_with(&found, ANYBLAS_F32), plan_with(&found, ANYBLAS_F16);
  ab_free_records(&found);

  // Other line ends, blanks and letters read the same.
  uint8_t *respelt = malloc(size + 1);
  for (size_t i = 0; i < size; i++) {
    const uint8_t c = bytes[i];
    respelt[i] = c == '\n' ? '\r' : c == ' ' ? '\t' : c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c;
  }
  REQUIRE(read_into(&found, FROM_USER_FILE, respelt, size) == count);
  ab_free_records(&found);
  free(respelt);
  return 0;
}
