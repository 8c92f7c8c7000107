/* anyblas devices */
#include "commands/command.h"
#include "libraries/library.h"

#include <stdio.h>
#include <stdlib.h>

static void print_paths(struct device *device, uint32_t flags) {
  struct case_list list = {0};
  struct text why;
  cases_built_in(&list, "gemm f16,bf16,f32,f64,c32,c64 4096");
  device_open(device);
  FOR_EACH_CASE(c, &list) {
    struct problem problem = ab_lay_out(c);
    anyblas_report report = {0};
    bool has_path = plan_problem(device, &problem, flags, &report, &why) == ANYBLAS_OK;
    printf("   gemm %-4s  %s%s\n", facts_of(c->type)->name,
           has_path ? "" : "none: ", has_path ? report.solver : why.chars);
  }
  device_close(device);
  free(list.cases);
}

int command_devices(const struct options *options) {
  struct device_list list = devices_find();
  struct text why;
  size_t chosen;
  if (!devices_choose(list, options->device, &chosen, &why)) fail(EXIT_USAGE, "%s", why.chars);
  for (size_t i = 0; i < list.count; i++) {
    if (i > 0) putchar('\n');
    device_print(&list.devices[i], i == chosen ? "  (selected)" : "");
    print_paths(&list.devices[i], call_flags(options));
  }
  free(list.devices);
  return EXIT_SUCCESS;
}
