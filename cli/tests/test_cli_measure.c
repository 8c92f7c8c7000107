/* The benchmark's own guards, tried on libraries that are anyblas with a flaw. */
#include "bench/measure.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static struct bench bench;
static struct library rival;

static int open_bench(void **state) {
  (void)state;
  struct text why;
  rival = library_anyblas;
  bench = (struct bench){.device = device_open_wanted(NULL), .flags = ANYBLAS_STRICT};
  return !bench_add_library(&bench, &library_anyblas, &why) ||
         !bench_add_library(&bench, &rival, &why);
}

static int close_bench(void **state) {
  (void)state;
  bench_release(&bench);
  return 0;
}

static void expect_status(const char *cases, bool (*run)(struct binding *, struct text *),
                          enum timing_status status) {
  struct case_list list = {0};
  struct text why;
  assert_true(cases_from_line(&list, cases, &why));
  rival.run = run;
  FOR_EACH_CASE(c, &list) {
    struct result result = measure(&bench, c);
    if (result.timings[0].status != TIMED)
      fail_msg("%s: %s", case_text(c).chars, result.timings[0].why);
    if (result.timings[1].status != status)
      fail_msg("%s has status %d", case_text(c).chars, result.timings[1].status);
    assert_int_equal(result_ratio(&bench, &result, 1) > 0, status == TIMED);
    result_release(&result);
  }
  free(list.cases);
}

static bool run_nothing(struct binding *binding, struct text *why) {
  (void)binding, (void)why;
  return true;
}

static void notices_no_work(void **state) {
  (void)state;
  expect_status("sgemm 33x20x7 sgemm 9 batch=3 beta=2 offset=1 ldpad=3 saxpy 99 inc=-2 "
                "sdot 200000 strsm 9",
                run_nothing, WRONG);
  expect_status("getrs 9x2 laswp 9 potrs 9x2 orgqr 9 ormqr 9 geqrf 9 lange 9", run_nothing, WRONG);
}

static bool run_without_last_term(struct binding *binding, struct text *why) {
  struct problem shorter = *binding->problem;
  shorter.operands[A].cols--;
  shorter.operands[B].rows--;
  struct binding other = {binding->device, &shorter, .options = binding->options};
  memcpy(other.buffers, binding->buffers, sizeof other.buffers);
  return library_anyblas.bind(&other) && library_anyblas.run(&other, why);
}

static void notices_one_lost_term_in_a_long_sum(void **state) {
  (void)state;
  expect_status("gemm f32,f16,bf16 9x7x5,9x7x65536", run_without_last_term, WRONG);
}

static void *read_operand(const struct binding *binding, enum symbol name) {
  size_t bytes = binding->problem->operands[name].bytes;
  void *host = allocate(bytes, 1);
  opencl_memory.read(binding->device, binding->buffers[name], host, bytes);
  return host;
}

static bool run_with_last_bits_cleared(struct binding *binding, struct text *why) {
  size_t bytes = binding->problem->operands[C].bytes;
  bool has_run = library_anyblas.run(binding, why);
  uint16_t *elements = read_operand(binding, C);
  for (size_t i = 0; i < bytes / sizeof *elements; i++) elements[i] &= 0xFFFE;
  opencl_memory.write(binding->device, binding->buffers[C], elements, bytes);
  free(elements);
  return has_run;
}

static void notices_one_lost_bit_of_a_16_bit_result(void **state) {
  (void)state;
  expect_status("gemm f16,bf16 9x7x5,9x7x4096", run_with_last_bits_cleared, WRONG);
}

/* Off by a hundredth, in the lower triangle of the output's last item. */
static bool run_with_one_element_off(struct binding *binding, struct text *why) {
  const enum symbol name = binding->problem->c.routine->output;
  const struct operand *output = &binding->problem->operands[name];
  bool has_run = library_anyblas.run(binding, why);
  float *elements = read_operand(binding, name);
  elements[operand_address(output, binding->problem->items - 1, output->rows - 2, 1)] += 0.01F;
  opencl_memory.write(binding->device, binding->buffers[name], elements, output->bytes);
  free(elements);
  return has_run;
}

static void a_residual_notices_one_wrong_element(void **state) {
  (void)state;
  expect_status("getrf 200 potrf 200 lower geqrf 200x90 getrf 9 batch=50 gesv 50x3 posv 50x3 "
                "gels 50x50x3 getri 50 potri 50 lower trtri 50 lower",
                run_with_one_element_off, WRONG);
}

static enum symbol corrupted;

static bool run_and_corrupt_first_element(struct binding *binding, struct text *why) {
  bool has_run = library_anyblas.run(binding, why);
  opencl_memory.write(binding->device, binding->buffers[corrupted], &(float){7}, sizeof(float));
  return has_run;
}

static void a_check_notices_writes_beside_the_output(void **state) {
  (void)state;
  bench.only_checks = true;
  for (corrupted = A; corrupted <= C; corrupted++)
    expect_status("sgemm 9 batch=3 beta=2 offset=1 ldpad=3", run_and_corrupt_first_element, WRONG);
  bench.only_checks = false;
}

static int64_t watched_calls;

/* Fails once an output has overflowed, or faded to subnormal numbers. */
static bool run_and_watch(struct binding *binding, struct text *why) {
  watched_calls++;
  if (!library_anyblas.run(binding, why)) return false;
  FOR_EACH_OPERAND(name, binding->problem) {
    const struct operand *operand = &binding->problem->operands[name];
    if (operand->access == READ) continue;
    void *elements = read_operand(binding, name);
    double total = 0;
    for (int64_t i = 0; i < operand->rows * operand->cols; i++)
      total += cabs(number_load(operand->type, elements, i));
    free(elements);
    if (!isfinite(total) || total < facts_of(operand->type)->smallest) return REFUSE(why, "drift");
  }
  return true;
}

/* Left alone, each of these would go out of range within the six rounds of a measurement. */
static void keeps_work_in_place_from_drifting(void **state) {
  (void)state;
  expect_status("sscal 9 alpha=1e9 sscal 9 alpha=1e-9 strsm 9 alpha=1e9 strsm 9 alpha=1e-9 "
                "hgemm 9x7x5 beta=16",
                run_and_watch, TIMED);
  assert_true(watched_calls >= 5 * 6);
}

/* OpenBLAS compiles nothing, so every routine's equation and layout can be tried on it. */
static void agrees_with_openblas(void **state) {
  (void)state;
  struct bench host = {.device = bench.device};
  struct library tireless = library_openblas;
  tireless.rest_seconds = 0;
  struct text why;
  if (!bench_add_library(&host, &tireless, &why)) skip();
  static const char *const sizes[] = {"", "13", "13x7", "13x7x5"};
  static const char *const variants[] = {
      "f32,f64",   "c32,c64",    "n,t,c",       "n,t",           "n,c",
      "nt,cn",     "left,right", "upper,lower", "unit,non-unit", "col-major,row-major",
      "alpha=0.7", "beta=-1.3",  "band=3",      "kl=2 ku=3",     "ldpad=1",
      "inc=2"};
  size_t timed = 0;
  FOR_EACH_ROUTINE(routine)
  for (size_t domain = 0; domain < 2; domain++) {
    struct text line =
        text_of("%s %s %s", routine->name, variants[domain], sizes[strlen(routine->sizes)]);
    struct case_list list = {0};
    for (size_t i = 2; i < COUNT_OF(variants); i++) { /* adds each that the routine takes */
      struct text longer = text_of("%s %s", line.chars, variants[i]);
      if (cases_from_line(&list, longer.chars, &why)) line = longer;
    }
    list.count = 0;
    cases_from_line(&list, line.chars, &why);
    FOR_EACH_CASE(c, &list) {
      struct result result = measure(&host, c);
      if (result.timings[0].status == WRONG || result.timings[0].status == FAILED)
        fail_msg("%s: %s", case_text(c).chars, result.timings[0].why);
      timed += result.timings[0].status == TIMED;
      result_release(&result);
    }
    free(list.cases);
  }
  assert_true(timed > 800);
  data_release(&host.inputs);
  data_release(&host.outputs);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(notices_no_work),
                                     cmocka_unit_test(a_check_notices_writes_beside_the_output),
                                     cmocka_unit_test(notices_one_lost_term_in_a_long_sum),
                                     cmocka_unit_test(notices_one_lost_bit_of_a_16_bit_result),
                                     cmocka_unit_test(a_residual_notices_one_wrong_element),
                                     cmocka_unit_test(keeps_work_in_place_from_drifting),
                                     cmocka_unit_test(agrees_with_openblas)};
  return cmocka_run_group_tests(tests, open_bench, close_bench);
}
