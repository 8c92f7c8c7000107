/* anyblas worker: the child process of tune and precompile. */
#include "bench/measure.h"
#include "commands/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct state {
  struct bench checking, timing; /* apart, so that checks leave the timed operands in place */
  struct trial *timed;
  struct text timed_case;
};

static bool check_cases(struct bench *bench, const struct case_list *list, struct text *why) {
  FOR_EACH_CASE(c, list) {
    struct result result = measure(bench, c);
    bool is_right = result.timings[0].status == TIMED;
    if (!is_right) *why = text_of("%s: %s", case_text(c).chars, result.timings[0].why);
    result_release(&result);
    if (!is_right) return false;
  }
  return true;
}

static bool hold_operands(struct state *state, const struct blas_case *c, struct text *why) {
  struct text name = case_text(c);
  if (state->timed && !strcmp(name.chars, state->timed_case.chars)) return true;
  trial_close(state->timed);
  state->timed_case = name;
  state->timed = trial_open(&state->timing, c, why);
  return state->timed;
}

static bool work_on_cases(struct state *state, const struct job *job, const struct case_list *list,
                          struct reply *reply) {
  if (job->kind == JOB_CHECK) return check_cases(&state->checking, list, &reply->why);
  if (job->kind == JOB_COMPILE) {
    struct problem problem = ab_lay_out(list->cases);
    uint32_t flags = (state->timing.flags & ~(uint32_t)ANYBLAS_STRICT) | ANYBLAS_COMPILE_ONLY;
    reply->status = plan_problem(&state->timing.device, &problem, flags, NULL, &reply->why);
    return reply->status == ANYBLAS_OK;
  }
  if (!hold_operands(state, list->cases, &reply->why)) return false;
  if (job->kind == JOB_VERIFY) return trial_check(state->timed, &reply->why);
  return trial_time(state->timed, job->calls, &reply->seconds, &reply->why);
}

static struct reply do_job(const struct job *job, void *user) {
  struct state *state = user;
  cl_device_id device = state->timing.device.id;
  struct reply reply = {.status = anyblas_set_tuning(device, job->record.chars)};
  if (!reply.status && job->kind == JOB_FILL_CACHE)
    reply.status = anyblas_fill_cache(device, job->subject);
  struct case_list list = {0};
  if (reply.status)
    reply.why = text_of("%s", anyblas_last_error()->message);
  else
    reply.is_done =
        job->kind == JOB_FILL_CACHE || (cases_from_lines(&list, job->subject, "job", &reply.why) &&
                                        work_on_cases(state, job, &list, &reply));
  free(list.cases);
  return reply;
}

int command_worker(const struct options *options) {
  static struct state state;
  struct text about;
  state.timing.device = device_open_wanted(options->device);
  state.timing.flags = call_flags(options) | ANYBLAS_STRICT;
  bench_add_library(&state.timing, &library_anyblas, &about);
  state.checking = state.timing;
  state.checking.only_checks = true;
  worker_serve(do_job, &state);
  return EXIT_SUCCESS;
}
