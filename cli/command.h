/* The subcommands, and the options that they draw on. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "case.h"

struct options {
  const char *device, *solver, *shapes, *peers, *time, *svg;
  bool list, portable, source, json, quick, sweep, overhead, accuracy, quiet, report, preload;
  char **program;         /* and its arguments, up to a null */
  struct case_list cases; /* from the arguments and --shapes */
};

/* Each returns the exit status. */
int command_devices(const struct options *options);
int command_bench(const struct options *options);
int command_check(const struct options *options);
int command_explain(const struct options *options);
int command_run(const struct options *options);

static inline uint32_t call_flags(const struct options *options) {
  return options->portable ? ANYBLAS_PORTABLE : 0;
}

/* Gives --solver to the cases that name none of their own. */
void apply_solver_option(const struct options *options, const struct case_list *list);

#endif
