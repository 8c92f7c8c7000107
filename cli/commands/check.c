/* anyblas check */
#include "bench/measure.h"
#include "check/self_test.h"
#include "commands/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

struct tally {
  size_t right, fell_back, bad, skipped;
};

static void print_head(const struct bench *bench) {
  struct utsname system = {0};
  uname(&system);
  printf("anyblas %s\n", bench->loaded[0].about.chars);
  printf("%s %s on %s\n", system.sysname, system.release, system.machine);
  for (char **variable = environ; *variable; variable++)
    if (!strncmp(*variable, "ANYBLAS_", 8)) puts(*variable);
  device_print(&bench->device, "");
  putchar('\n');
}

/* False if the device lacks the case's type, or the path that it names. */
static bool applies(const struct bench *bench, const struct blas_case *c, struct text *why) {
  struct problem problem = ab_lay_out(c);
  uint32_t flags = bench->flags | (*c->solver ? ANYBLAS_STRICT : 0);
  anyblas_status status = plan_problem(&bench->device, &problem, flags, NULL, why);
  return status != ANYBLAS_UNSUPPORTED && status != ANYBLAS_FALLBACK_REFUSED;
}

/* Keeps what the library's trace says of kernels and scratch that the driver refuses. */
static void keep_refusal(const char *line, void *user) {
  struct text *refusal = user;
  if (!strncmp(line, "refused:", 8) || !strncmp(line, "fallback:", 9))
    text_append(refusal, "\n    %s", line);
}

static void print_plan(const struct bench *bench, const struct blas_case *c) {
  struct problem problem = ab_lay_out(c);
  char plan[2000] = "";
  struct text why;
  plan_problem(&bench->device, &problem, bench->flags,
               &(anyblas_report){.text = plan, .text_capacity = sizeof plan}, &why);
  for (char *line = strtok(plan, "\n"); line; line = strtok(NULL, "\n")) printf("    %s\n", line);
}

/* The name goes out first, so that a report still shows what crashed or hung a driver. */
static void announce(const char *name, bool quiet) {
  if (!quiet) printf("%-60s ", name);
  fflush(stdout);
}

static void check_case(struct bench *bench, const struct blas_case *c, bool quiet,
                       struct tally *tally) {
  struct text name = case_text(c), refusal = {""};
  announce(name.chars, quiet);
  anyblas_set_log(keep_refusal, &refusal);
  struct result result = measure(bench, c);
  anyblas_set_log(NULL, NULL);

  const struct timing *ours = &result.timings[0];
  if (ours->status == TIMED && !*refusal.chars) {
    tally->right++;
    if (!quiet) printf("ok  %s\n", result.solver);
  } else if (ours->status == ABSENT) {
    tally->skipped++;
    if (!quiet) printf("skipped: %s\n", ours->why);
  } else {
    announce(name.chars, !quiet);
    ++*(ours->status == TIMED ? &tally->fell_back : &tally->bad);
    if (ours->status == TIMED)
      puts("ok, but only after a fallback");
    else
      printf("%s: %s\n", ours->status == WRONG ? "WRONG" : "FAILED", ours->why);
    if (*refusal.chars) puts(refusal.chars + 1);
    if (ours->status != TIMED) print_plan(bench, c);
  }
  result_release(&result);
}

/* Built-in cases that the device cannot take are left out. */
static struct case_list cases_wanted(const struct bench *bench, const struct options *options) {
  const struct device *device = &bench->device;
  unsigned kinds = !device_is_cpu(device) ? FOR_GPU : device_is_gpu(device) ? FOR_ANY : FOR_CPU;
  struct case_list all = {0}, built_in = {0};
  append_small_cases(&all, kinds, options->sweep);
  if (!options->quick) append_large_cases(&all, kinds);
  struct text why;
  for (size_t i = 0; i < all.count; i++)
    if (applies(bench, &all.cases[i], &why)) cases_append(&built_in, &all.cases[i]);
  free(all.cases);
  return cases_picked(&options->cases, built_in);
}

static int run_checks(struct bench *bench, const struct case_list *list,
                      const struct options *options) {
  struct tally tally = {0};
  print_head(bench);
  for (size_t i = 0; i < list->count; i++)
    check_case(bench, &list->cases[i], options->quiet, &tally);

  printf("\n%zu right, %zu right after a fallback, %zu wrong or failed, %zu skipped\n", tally.right,
         tally.fell_back, tally.bad, tally.skipped);
  if (tally.bad || tally.fell_back)
    puts("Please put this report in a bug ticket. 'anyblas check CASE' repeats one case.");
  return tally.bad || tally.skipped == list->count ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_check(const struct options *options) {
  struct bench bench = {.device = device_open_wanted(options->device),
                        .flags = call_flags(options),
                        .only_checks = true};
  struct text why;
  bench_add_library(&bench, &library_anyblas, &why);
  struct case_list list = cases_wanted(&bench, options);
  apply_solver_option(options, &list);

  int status = EXIT_SUCCESS;
  if (options->list)
    cases_print(&list);
  else
    status = run_checks(&bench, &list, options);
  free(list.cases);
  bench_release(&bench);
  return status;
}
