/* A worker that plans for real, but invents its timings and its faults. With it the tuner can be
 * tested quickly and repeatably. INVENTED holds words that choose the device's behaviours. */
#include "commands/command.h"
#include "tuner/decisions.h"

#include <dlfcn.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool has_behaviour(const char *word) {
  const char *behaviours = getenv("INVENTED");
  return behaviours && strstr(behaviours, word);
}

/* Cuts a list in the environment short, as Khronos's loader does. */
cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms) {
  char *drivers = getenv("INVENTED_DRIVERS");
  if (drivers) drivers[strcspn(drivers, ":")] = '\0';
  __typeof__(clGetPlatformIDs) *real = dlsym(RTLD_NEXT, "clGetPlatformIDs");
  return real(num_entries, platforms, num_platforms);
}

static int value_in(const char *plan, const char *name) {
  const char *at = strstr(plan, text_of(" %s=", name).chars);
  return at ? (int)strtol(strchr(at, '=') + 1, NULL, 10) : 0;
}

/* gemm_cpu is fastest at panel_n=5 block_k=512, which no device is built for. */
static double seconds_for(const struct blas_case *c, const char *plan) {
  if (has_behaviour("flat")) return 1;
  if (has_behaviour("restless")) return strstr(plan, "choice: anyblas_set") ? 1 : 2;
  if (!strstr(plan, "gemm_cpu")) return 9;
  if (has_behaviour("plateau")) return 1;
  double distance = 0, steps = 0;
  for (const char *at = plan; (at = strstr(at + 1, ". gemm_cpu")); steps++)
    distance +=
        fabs(log2(value_in(at, "panel_n") / 5.0)) + fabs(log2(value_in(at, "block_k") / 512.0));
  distance /= steps;
  bool is_reversed = (has_behaviour("narrow") && c->k > 1200) ||
                     (has_behaviour("needle") && c->k != 1024) ||
                     (has_behaviour("beta") && c->beta != 0);
  return is_reversed ? 1 / (1 + 0.2 * distance) : 1 + 0.2 * distance;
}

static bool is_right(const struct blas_case *c, const char *plan) {
  if (has_behaviour("crash") && value_in(plan, "lanes") == 4) raise(SIGKILL);
  if (has_behaviour("hang") && value_in(plan, "block_panels") == 1) pause();
  return !(has_behaviour("wrong") && value_in(plan, "panel_n") == 5 && c->n < 100);
}

static struct reply do_job(const struct job *job, void *user) {
  struct planner *planner = user;
  struct reply reply = {.why = {"invented error"}};
  struct case_list list = {0};
  reply.is_done = planner_use(planner, job->record.chars) &&
                  cases_from_lines(&list, job->subject, "job", &reply.why);
  for (const struct blas_case *c = list.cases; reply.is_done && c < list.cases + list.count; c++) {
    reply.is_done =
        !planner_plan(planner, c, ANYBLAS_STRICT, &reply.why) && is_right(c, planner->report);
    reply.seconds = 1e-3 * seconds_for(c, planner->report) *
                    (1 + drand48() * (has_behaviour("noisy")     ? 1
                                      : has_behaviour("jittery") ? 0.1
                                                                 : 0));
    if (!strncmp(job->record.chars, "costs", 5)) reply.seconds *= has_behaviour("misled") ? 2 : 0.5;
    if (has_behaviour("stall") && (c->type == ANYBLAS_F64 || c->transposes[0] == 't')) {
      fputs("stalled\n", stderr);
      pause();
    }
  }
  free(list.cases);
  return reply;
}

int command_worker(const struct options *options) {
  const char *drivers = getenv("INVENTED_DRIVERS");
  if (drivers) fprintf(stderr, "a worker's drivers are %s\n", drivers);
  if (has_behaviour("late")) sleep(3);
  struct device device = device_open_wanted(options->device);
  srand48(1);
  worker_serve(do_job, &(struct planner){&device, call_flags(options), NULL});
  return EXIT_SUCCESS;
}
