/* anyblas devices */
#include "command.h"
#include "library.h"

#include <stdio.h>
#include <stdlib.h>

static void print_paths(struct device *device, uint32_t flags) {
  struct case_list list = {0};
  struct text why;
  if (!cases_from_line(&list, "gemm f16,bf16,f32,f64,c32,c64 4096", &why))
    fail(EXIT_FAILURE, "%s", why.chars);
  device_open(device);
  for (const struct blas_case *c = list.cases; c < list.cases + list.count; c++) {
    struct problem problem = problem_of(c);
    anyblas_report report = {0};
    bool has_path = plan_problem(device, &problem, flags, &report, &why) == ANYBLAS_OK;
    printf("   gemm %-4s  %s%s\n", types[c->type].name,
           has_path ? "" : "none: ", has_path ? report.solver : why.chars);
  }
  device_close(device);
  free(list.cases);
}

static void print_facts(const struct device *device, bool is_chosen) {
  const char *kind = device_is_gpu(device) ? "GPU" : device_is_cpu(device) ? "CPU" : "accelerator";
  printf("%zu: %s%s\n", device->index, device->name.chars, is_chosen ? "  (selected)" : "");
  printf("   kind       %s by %s, %u compute units at %u MHz\n", kind, device->vendor.chars,
         device->compute_units, device->clock_mhz);
  printf("   driver     %s %s\n", device->platform.chars, device->driver.chars);
  printf("   version    %s\n", device->version.chars);
  printf("   memory     %.1f GiB, buffers up to %.1f GiB, %.0f KiB local\n",
         (double)device->memory_bytes / 0x1p30, (double)device->max_buffer_bytes / 0x1p30,
         (double)device->local_bytes / 0x1p10);
}

int command_devices(const struct options *options) {
  struct device_list list = devices_find();
  struct text why;
  size_t chosen;
  if (!devices_choose(list, options->device, &chosen, &why)) fail(EXIT_USAGE, "%s", why.chars);
  for (size_t i = 0; i < list.count; i++) {
    if (i > 0) putchar('\n');
    print_facts(&list.devices[i], i == chosen);
    print_paths(&list.devices[i], call_flags(options));
  }
  free(list.devices);
  return EXIT_SUCCESS;
}
