// Lists of shapes, as `anyblas bench` and `anyblas tune` take them.
#include "fuzz.h"

#include "cases/problem.h"

// A case can be laid out, and its text reads back as the same case.
static void check_case(const struct blas_case *c) {
  const struct problem problem = ab_lay_out(c);
  REQUIRE(problem_work(&problem) >= 0);
  const struct text written = case_text(c);
  struct case_list again = {0};
  struct text why;
  if (!cases_from_line(&again, written.chars, &why)) fprintf(stderr, "%s\n", why.chars);
  REQUIRE(again.count == 1 && !strcmp(case_text(again.cases).chars, written.chars));
  free(again.cases);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  char *lines = memcpy(allocate(size + 1, 1), bytes, size);
  struct case_list list = {0};
  struct text why = {""};
  const bool is_read = cases_from_lines(&list, lines, "input", &why);
  REQUIRE(list.count <= MAX_CASES && (is_read || !strncmp(why.chars, "input:", 6)));
  for (size_t i = 0; is_read && i < list.count; i += 1 + list.count / 8) check_case(&list.cases[i]);
  free(list.cases);
  free(lines);
  return 0;
}
