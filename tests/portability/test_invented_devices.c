// Every routine is planned, through the public API, on each device of invented_driver.c.
#include "check/self_test.h"
#include "libraries/library.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

const char *nth_solver_name(int n);

static char plan[1 << 20];

static anyblas_status plan_case(const struct device *device, const struct blas_case *c,
                                struct text *why) {
  struct problem problem = ab_lay_out(c);
  return plan_problem(device, &problem, ANYBLAS_STRICT,
                      &(anyblas_report){.text = plan, .text_capacity = sizeof plan}, why);
}

static anyblas_status try_on(const char *device_name, const char *line) {
  struct device device = device_open_wanted(device_name);
  struct case_list list = {0};
  struct text why;
  assert_true(cases_from_line(&list, line, &why));
  const anyblas_status status = plan_case(&device, list.cases, &why);
  free(list.cases);
  device_close(&device);
  return status;
}

static const char *plan_on(const char *device_name, const char *line) {
  assert_int_equal(try_on(device_name, line), ANYBLAS_OK);
  return plan;
}

static const char *next_group_size(const char *from, size_t *size) {
  char *at = strstr(from, " groups of ");
  if (at) *size = strtoul(at + strlen(" groups of "), &at, 10);
  return at;
}

static void require_plan_or_clear_refusal(const struct device *device, const struct blas_case *c) {
  char extensions[200] = "";
  size_t sides[3], size;
  clGetDeviceInfo(device->id, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL);
  clGetDeviceInfo(device->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof sides, sides, NULL);
  bool needs_double = facts_of(c->type)->real == ANYBLAS_F64 || strstr(c->routine->name, "dsdot");
  bool is_refused = needs_double && !strstr(extensions, "cl_khr_fp64");

  struct text why = {"it was planned"};
  anyblas_status status = plan_case(device, c, &why);
  if (!status && !strstr(plan, "_type=f64") && !strstr(plan, "_type=c64"))
    is_refused = false; // it only moves bits
  // An embedded device may refuse, if it says what it lacks.
  if (status == ANYBLAS_UNSUPPORTED) {
    if (strstr(device->name.chars, "no-long") && strstr(why.chars, "64-bit integers")) return;
    if (strstr(device->name.chars, "few-arguments") && strstr(why.chars, "PARAMETER_SIZE")) return;
  }
  if (is_refused ? status != ANYBLAS_UNSUPPORTED || !strstr(why.chars, "double precision") : status)
    fail_msg("%s on %s: %s\n", case_text(c).chars, device->name.chars, why.chars);
  for (const char *at = plan; !status && (at = next_group_size(at, &size));)
    if (size > sides[0]) fail_msg("on %s:\n%s", device->name.chars, plan);
}

static void all_works_but_doubles_where_there_are_none(void **state) {
  struct case_list list = {0};
  append_small_cases(&list, 0, true);
  append_large_cases(&list, FOR_GPU);
  struct device_list found = devices_find();
  for (struct device *device = found.devices; device < found.devices + found.count; device++) {
    device_open(device);
    for (size_t i = 0; i < list.count; i++) require_plan_or_clear_refusal(device, &list.cases[i]);
    device_close(device);
  }
  free(found.devices);
  free(list.cases);
}

static void amd_gets_whole_wavefronts(void **state) {
  static const char *const lines[] = {"sgemm 4096", "zgemm 2048", "dgemm 4096x16x4096",
                                      "strsm 4096", "sgemv 8192", "ssymv 8192",
                                      "strsv 8192", "sdot 2^24",  "saxpy 2^24"};
  size_t size;
  for (size_t i = 0; i < COUNT_OF(lines); i++)
    for (const char *at = plan_on("gfx906", lines[i]); (at = next_group_size(at, &size));)
      if (size % 64) fail_msg("%s", plan);
}

static void each_quirk_reaches_the_plan(void **state) {
  assert_non_null(strstr(plan_on("snapdragon", "sgemm 1024"), "free_group_size=1"));
  assert_null(strstr(plan_on("apple", "sgemm 1024"), "free_group_size=1"));
  assert_non_null(strstr(plan_on("mali", "sgemm 1024"), "gemm_direct"));
  assert_null(strstr(plan_on("mali", "somatcopy 1024 t"), "map_tiles"));
  assert_non_null(strstr(plan_on("ponte-vecchio", "saxpy 2^31"), "wide_indices=1"));
  assert_non_null(strstr(plan_on("ponte-vecchio", "saxpy 2^20"), "sub_group_size=16"));
  assert_null(strstr(plan_on("arc A770", "saxpy 2^20"), "sub_group_size"));
  assert_non_null(strstr(plan_on("arc A770", "sgemm 4096"), "sub_group_size=8"));
  assert_non_null(strstr(plan_on("arc A770", "sgemm 4093"), "tile_k=8 item_m=8 item_n=4"));
  assert_non_null(strstr(plan_on("avx2", "sgemv 1024"), "prefetch=1"));
  assert_non_null(strstr(plan_on("serial", "sgemv 1024"), "prefetch=0"));
  assert_non_null(strstr(plan_on("llvmpipe", "sgemm 1024"), "gemm_tiled"));
}

static void each_matrix_unit_takes_its_types(void **state) {
  static const struct {
    const char *device, *types, *mark;
  } units[] = {{"sm_75", "f16 i8", "ptx_level=75"},
               {"gfx1100", "f16 bf16 i8", "gfx_level=1100"},
               {"gfx1201", "f16 bf16 i8", "gfx_level=1200"},
               {"gfx90a", "bf16 i8 f32 f64", "gfx_level=910"}, // it flushes subnormal halves
               {"gfx942", "f16 bf16 i8 f32 f64", "gfx_level=942"},
               {"arc A770", "f16 bf16 i8", "sub_group_size=8"},
               {"ponte-vecchio", "f16 bf16 i8", "sub_group_size=16"},
               {"GTX 1660", "", ""},
               {"gfx1030", "", ""},
               {"iris", "", ""},
               {"radeonsi", "", ""},
               {"sm_90", "", ""}};
  static const char *const types[] = {"f16", "bf16", "i8", "f32", "c32", "f64"};
  for (size_t u = 0; u < COUNT_OF(units); u++)
    for (size_t t = 0; t < COUNT_OF(types); t++) {
      const bool is_wanted =
          strstr(text_of(" %s", units[u].types).chars, text_of(" %s", types[t]).chars);
      const bool is_used = !try_on(units[u].device, text_of("gemm %s 2047", types[t]).chars) &&
                           strstr(plan, "gemm_staged") && strstr(plan, units[u].mark);
      if (is_used != is_wanted) fail_msg("%s on %s:\n%s", types[t], units[u].device, plan);
    }
  assert_non_null(strstr(plan_on("gfx90a", "hgemm 2048 solver=gemm_staged"), "gemm_staged"));
}

// Their bounds on the error rest on how NVIDIA's later units round.
static void math_modes_stay_off_the_staged_units(void **state) {
  assert_null(strstr(plan_on("gfx1100", "sgemm 4096 math=split"), "gemm_words"));
  assert_null(strstr(plan_on("sm_75", "sgemm 4096 math=split"), "gemm_words"));
  assert_null(strstr(plan_on("arc A770", "sgemm 4096 math=tf32"), "gemm_words"));
}

static bool is_modular(const char *device, const char *line) {
  return strstr(plan_on(device, line), "gemm_modular");
}

static void doubles_are_split_where_the_rates_say_that_it_pays(void **state) {
  static const char *const with_slow_doubles[] = {"sm_86", "sm_75", "gfx1100", "gfx1201"};
  static const char *const calls[] = {
      "dgemm 768",  "zgemm 768 nc", "dsyrk 1024",  "dsymm 1024",        "dtrsm 2048",
      "dtrmm 2048", "dsyr2k 1024",  "dgetrf 4096", "dpotrf 4096 lower", "dgeqrf 4096"};
  for (size_t d = 0; d < COUNT_OF(with_slow_doubles); d++) {
    for (size_t i = 0; i < COUNT_OF(calls); i++)
      if (!is_modular(with_slow_doubles[d], text_of("%s math=split", calls[i]).chars))
        fail_msg("%s is plain on %s", calls[i], with_slow_doubles[d]);
    assert_false(is_modular(with_slow_doubles[d], "dgemm 4096"));
    assert_false(is_modular(with_slow_doubles[d], "dgemm 4096 math=tf32"));
    assert_false(is_modular(with_slow_doubles[d], "dgemm 64 math=split"));
    assert_false(is_modular(with_slow_doubles[d], "dgemm 4096x4096x4 math=split"));
  }
  const uint64_t former = anyblas_set_scratch_limit(1ULL << 32);
  assert_true(is_modular("sm_90", "dgemm 8192 math=split"));
  assert_false(is_modular("sm_90", "dgemm 1024 math=split"));
  assert_false(is_modular("sm_90", "dgemm 8192x8192x256 math=split"));
  assert_false(is_modular("gfx90a", "dgemm 8192 math=split"));  // its doubles are too fast
  assert_false(is_modular("gfx1030", "dgemm 8192 math=split")); // it has no unit
  anyblas_set_scratch_limit(32 << 20);
  assert_false(is_modular("sm_90", "dgemm 8192 math=split"));
  anyblas_set_scratch_limit(former);
}

static void hoppers_copy_engine_needs_driver_555(void **state) {
  assert_non_null(strstr(plan_on("driver-555", "hgemm 4096"), "gemm_hopper"));
  assert_non_null(strstr(plan_on("driver-550", "hgemm 4096"), "gemm_mma"));
  assert_int_equal(try_on("driver-550", "hgemm 4096 solver=gemm_hopper"), ANYBLAS_FALLBACK_REFUSED);
}

// Its build option goes with them. 2^29 complex doubles take 8 GiB, yet would not need those.
static void large_buffers_get_wide_indices_on_intels_driver(void **state) {
  assert_non_null(strstr(plan_on("arc A770", "saxpy 2^31"), "wide_indices=1"));
  assert_non_null(strstr(plan_on("uhd 620", "zaxpy 2^29"), "wide_indices=1"));
  assert_null(strstr(plan_on("arc A770", "saxpy 2^28"), "wide_indices=1"));
}

static void embedded_devices_work_or_say_what_they_lack(void **state) {
  assert_int_equal(try_on("no-long", "sscal 100"), ANYBLAS_UNSUPPORTED);
  assert_non_null(strstr(anyblas_last_error()->message, "64-bit integers"));
  assert_int_equal(try_on("few-arguments", "sgemm 100"), ANYBLAS_UNSUPPORTED);
  assert_non_null(strstr(anyblas_last_error()->message, "CL_DEVICE_MAX_PARAMETER_SIZE"));
}

static void the_self_test_reaches_every_solver(void **state) {
  struct case_list list = {0};
  append_small_cases(&list, FOR_ANY, false);
  struct device hopper = device_open_wanted("sm_90");
  for (int n = 0; nth_solver_name(n); n++) {
    const char *name = nth_solver_name(n);
    // By the cases of the routines that move data, and by emulated_*.cases.
    bool is_reached = strstr(name, "transfer_") || strstr(name, "_emulated");
    struct text why;
    for (size_t i = 0; i < list.count && !is_reached; i++)
      is_reached = strcspn(list.cases[i].solver, " ;") == strlen(name) &&
                   !strncmp(list.cases[i].solver, name, strlen(name)) &&
                   plan_case(&hopper, &list.cases[i], &why) == ANYBLAS_OK;
    if (!is_reached) fail_msg("%s needs a row in cli/check/self_test_cases.c\n", name);
  }
  device_close(&hopper);
  free(list.cases);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(all_works_but_doubles_where_there_are_none),
      cmocka_unit_test(amd_gets_whole_wavefronts),
      cmocka_unit_test(each_quirk_reaches_the_plan),
      cmocka_unit_test(each_matrix_unit_takes_its_types),
      cmocka_unit_test(math_modes_stay_off_the_staged_units),
      cmocka_unit_test(doubles_are_split_where_the_rates_say_that_it_pays),
      cmocka_unit_test(hoppers_copy_engine_needs_driver_555),
      cmocka_unit_test(large_buffers_get_wide_indices_on_intels_driver),
      cmocka_unit_test(embedded_devices_work_or_say_what_they_lack),
      cmocka_unit_test(the_self_test_reaches_every_solver)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
