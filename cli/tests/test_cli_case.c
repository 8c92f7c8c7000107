#include "cases/suites.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* The cases' spellings, or else the refusal. */
static struct text read_back(const char *lines) {
  struct case_list list = {0};
  struct text text = {""};
  if (cases_from_lines(&list, lines, "file", &text))
    for (size_t i = 0; i < list.count; i++)
      text_append(&text, "%s;", case_text(&list.cases[i]).chars);
  free(list.cases);
  return text;
}

static void reads_cases(void **state) {
  (void)state;
  static const char *const pairs[][2] = {
      {"SGEMM\t2^4  NT # note", "gemm f32 16 nt;"},
      {"gemm 8..20 f32,c64", "gemm f32 8;gemm f32 16;gemm c64 8;gemm c64 16;"},
      {"dznrm2 1..5+4\r\n\r\nsdot 3\r", "nrm2 c64 1;nrm2 c64 5;dot f32 3;"},
      {"ztrsm unit 4x2 alpha=1-2i c right", "trsm c64 4x2 c right unit alpha=1-2i;"},
      {"hgemm 4 solver=\"a b=1\" out=f32", "gemm f16 4 out=f32 solver=\"a b=1\";"},
      {"sdot 1\r\nsgemm 4 lower", "file:2: 'lower' does not apply to gemm"},
      {"sgemm f64 4", "file:1: 'f64' repeats or contradicts an earlier word"},
      {"sdot 4,096", "file:1: '4,096' is not a size for dot, such as 4096 or 256..8192"},
      {"sgemm 2^40", "file:1: an operand of gemm f32 1099511627776 has over 2^48 elements"},
      {"sdot 1..2^30+1", "file:1: over 100000 cases"},
      {"rotm c32 4", "file:1: rotm takes f16 bf16 f32 f64, not c32"},
      {"gemm_strided_batched 4 anyblas_dot c32 0", "gemm f32 4 batch=1;dot c32 0;"},
      {"copy BYTES12 4 Inc_Y=0", "copy bytes12 4 inc_y=0;"},
      {"sgemm 0x4x4", "file:1: gemm f32 0x4x4 has no work to do: sizes go from 1 to 2^40"},
      {"sgemv 4 inc_y=0", "file:1: inc must not be 0 for gemv"},
      {"sgemm 4 conj_c=1", "file:1: 'conj_c=1' does not apply to gemm"},
      {"sgemm 4 offset_x=1", "file:1: 'offset_x=1' does not apply to gemm"},
      {"sgemm 4\xC3\x97"
       "4",
       "file:1: column 8 holds byte 0xC3, but a case is printable ASCII"},
      {"gemm_batched 4 batch=2^30", "file:1: gemm_batched needs batch=N, from 1 to 2^22"},
      {"sgemm", "file:1: gemm needs a size"}};
  for (size_t i = 0; i < COUNT_OF(pairs); i++) {
    struct text text = read_back(pairs[i][0]);
    assert_string_equal(text.chars, pairs[i][1]);
  }
}

static void built_in_cases_survive_a_round_trip(void **state) {
  (void)state;
  struct case_list list = {0};
  for (enum suite suite = SUITE_STANDARD; suite <= SUITE_SWEEP; suite++) {
    suite_append(&list, suite, false);
    suite_append(&list, suite, true);
  }
  assert_true(list.count > 300);
  for (size_t i = 0; i < list.count; i++) {
    struct text text = case_text(&list.cases[i]), again = read_back(text.chars);
    text_append(&text, ";");
    assert_string_equal(again.chars, text.chars);
  }
  free(list.cases);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(reads_cases),
                                     cmocka_unit_test(built_in_cases_survive_a_round_trip)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
