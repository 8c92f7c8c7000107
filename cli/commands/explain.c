/* anyblas explain */
#include "commands/command.h"
#include "libraries/library.h"

#include <stdio.h>
#include <stdlib.h>

static void explain(const struct device *device, const struct blas_case *c, uint32_t flags) {
  struct problem problem = ab_lay_out(c);
  anyblas_report report = {0};
  struct text why;
  /* The first pass tells the length of the text. */
  for (int pass = 0; pass < 2; pass++) {
    report.text_capacity = report.text_length + 1;
    report.text = reallocate(report.text, report.text_capacity, 1);
    if (plan_problem(device, &problem, flags, &report, &why) != ANYBLAS_OK)
      fail(EXIT_FAILURE, "%s: %s", case_text(c).chars, why.chars);
  }
  printf("\n%s\n%s", case_text(c).chars, report.text);
  free(report.text);
}

int command_explain(const struct options *options) {
  const struct case_list *list = &options->cases;
  if (!list->count) fail(EXIT_USAGE, "explain needs a case, such as: gemm f32 4096 nt");
  for (size_t i = 0; i < list->count; i++)
    if (list->cases[i].is_filter)
      fail(EXIT_USAGE, "%s needs a size, such as 4096", list->cases[i].routine->name);
  apply_solver_option(options, list);

  struct device device = device_open_wanted(options->device);
  printf("device %zu  %s\n", device.index, device.name.chars);
  for (size_t i = 0; i < list->count; i++)
    explain(&device, &list->cases[i],
            call_flags(options) | (options->source ? ANYBLAS_REPORT_SOURCE : 0) |
                (options->tuning ? ANYBLAS_REPORT_TUNING : 0));
  device_close(&device);
  return EXIT_SUCCESS;
}
