/* anyblas tune */
#include "bench/report.h"
#include "cases/suites.h"
#include "commands/command.h"
#include "support/files.h"
#include "tuner/tuner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double USUAL_BUDGET = 300, BUDGET_FOR_COSTS = 55, LONGEST_CANDIDATE = 60;
static const double LEAST_SHARE = 10; /* seconds; in fewer, a search hardly leaves its start */
/* Seconds at the end of the budget, but a fifth of it at most, to confirm the last winner. */
static const double RESERVE = 8, RESERVE_FOR_A_CLASS = 20;

enum { MAX_DECISIONS = 4 }; /* the whole call and its largest parts */

struct outcome {
  bool is_reached, is_failure;
  double before, after; /* seconds a call */
  struct text note;
};

/* ---- --check --------------------------------------------------------------------------------- */

static void print_finding(const char *line, void *user) {
  static const char topic[] = "tuning: ", flaw[] = "tuning: skipped ";
  if (strncmp(line, topic, strlen(topic)) != 0) return;
  bool is_flaw = !strncmp(line, flaw, strlen(flaw));
  *(int *)user += is_flaw;
  fprintf(is_flaw ? stderr : stdout, "%s\n", line + strlen(is_flaw ? flaw : topic));
}

/* The first call on a device reads the files, and logs what it finds. */
static int check_files(struct tuner *tuner) {
  printf("the folder is %s\n", storage_of_library().tuning_folder);
  int flaws = 0;
  anyblas_set_log(print_finding, &flaws);
  anyblas_vector none = anyblas_contiguous(ANYBLAS_F32, NULL, 0);
  anyblas_call call = {.queue = tuner->device.queue, .flags = ANYBLAS_PLAN_ONLY};
  if (anyblas_copy(none, none, &call)) fail(EXIT_FAILURE, "%s", anyblas_last_error()->message);
  anyblas_set_log(NULL, NULL);
  return flaws ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* ---- One case -------------------------------------------------------------------------------- */

static void save(struct tuner *tuner, const char *record, double speedup,
                 const struct blas_case *c) {
  save_record(&tuner->device, record, text_of("%.2fx on %s", speedup, case_text(c).chars).chars);
  progress_note(&tuner->progress, "saved %s (%.2fx)", record, speedup);
}

/* The winner of a search was picked for being fast, and perhaps for being lucky. So it must win
 * twice more, each time in a fresh process, where the operands lie elsewhere in memory. */
static struct comparison retest(struct tuner *tuner, const struct blas_case *c,
                                const char *record) {
  struct comparison results[2] = {0};
  for (size_t i = 0; i < COUNT_OF(results); i++) {
    worker_stop(&tuner->workers.list[0]);
    if (verify(tuner, c, record, &results[i].why))
      results[i] = compare_records(tuner, c, "", record, TO_STORE);
    if (!results[i].is_accepted) return results[i];
  }
  return results[results[1].speedup < results[0].speedup];
}

static void confirm(struct tuner *tuner, const struct blas_case *c, const anyblas_decision *d,
                    const char *choice, bool as_class, struct outcome *outcome) {
  struct text record = record_text(d, choice);
  struct comparison result = retest(tuner, c, record.chars);
  if (!result.is_accepted || !spares_other_cases(tuner, c, record.chars)) return;
  save(tuner, record.chars, result.speedup, c);
  if (outcome->after == outcome->before) outcome->before = outcome->after = result.seconds;
  outcome->after /= result.speedup;
  outcome->note = text_of("this shape");

  if (!as_class || !d->is_whole) return;
  record = class_record(tuner, c, d, choice);
  if (!*record.chars) return;
  save(tuner, record.chars, result.speedup, c);
  outcome->note = text_of("its class");
}

static bool has_options(const anyblas_decision *d) {
  return d->choice.solver >= 0 && (d->solver_count > 1 || d->solvers[0].parameter_count > 0);
}

static void tune_decisions(struct tuner *tuner, const struct blas_case *c, bool as_class,
                           double end, struct outcome *outcome) {
  anyblas_decision *d = allocate(1, sizeof *d);
  struct path ours = records_path(&tuner->device);
  for (int i = 0; i < MAX_DECISIONS && !workers_must_stop(&tuner->workers); i++) {
    planner_use(&tuner->planner, "");
    anyblas_decisions all = decisions_of(&tuner->planner, c);
    if (i >= all.count) break;
    *d = all.list[i];
    bool is_last = i + 1 == MAX_DECISIONS || i + 1 == all.count;
    /* A part that has a record was tuned in a case of its own. */
    if (!has_options(d) || (!d->is_whole && strstr(d->origin, ours.chars))) continue;
    double now = seconds_now(), left = tuner->deadline - now;
    left = fmin(end - now, left - fmin(left / 5, as_class ? RESERVE_FOR_A_CLASS : RESERVE));
    struct text choice = search(tuner, c, d, now + left / (is_last ? 1 : 2));
    if (*choice.chars) confirm(tuner, c, d, choice.chars, as_class, outcome);
  }
  free(d);
}

static struct outcome tune_case(struct tuner *tuner, const struct blas_case *c, bool as_class,
                                double end) {
  struct outcome outcome = {.is_reached = true, .note = {"it names its own solver"}};
  if (*c->solver) return outcome;
  planner_use(&tuner->planner, "");
  struct problem problem = ab_lay_out(c);
  anyblas_status status = planner_plan(&tuner->planner, c, 0, &outcome.note);
  if (status == ANYBLAS_UNSUPPORTED ||
      (!status && !can_measure(&tuner->device, 1, &problem, &outcome.note)))
    return outcome;
  if (status || !verify(tuner, c, "", &outcome.note) ||
      !time_case(tuner, c, &outcome.before, &outcome.note)) {
    outcome.is_failure = outcome.is_reached = !workers_must_stop(&tuner->workers);
    return outcome;
  }
  outcome.after = outcome.before;
  outcome.note = text_of("none");
  tune_decisions(tuner, c, as_class, end, &outcome);
  return outcome;
}

/* ---- The run --------------------------------------------------------------------------------- */

static void add_if_new(struct case_list *list, const struct blas_case *c, unsigned wanted_types) {
  if (!(wanted_types & type_bit(c->type))) return;
  FOR_EACH_CASE(old, list) {
    if (old->routine == c->routine && old->m == c->m && old->n == c->n && old->k == c->k &&
        !strcmp(case_text(old).chars, case_text(c).chars))
      return;
  }
  cases_append(list, c);
}

/* Returns how many are the user's own. Those come first, and stand for no class. */
static size_t choose_cases(struct tuner *tuner, const struct options *options) {
  const struct case_list *given = &options->cases;
  unsigned wanted = types_wanted(options);
  for (size_t i = 0; i < given->count; i++)
    if (!given->cases[i].is_filter) add_if_new(&tuner->cases, &given->cases[i], wanted);
  size_t own_count = tuner->cases.count;
  struct case_list usual = {0};
  suite_append(&usual, SUITE_TUNING, device_is_gpu(&tuner->device));
  FOR_EACH_CASE(c, &usual) {
    bool is_named = !given->count;
    for (size_t i = 0; i < given->count; i++) is_named |= case_matches(&given->cases[i], c);
    if (is_named) add_if_new(&tuner->cases, c, wanted);
  }
  free(usual.cases);
  if (!tuner->cases.count) fail(EXIT_USAGE, "no case is of those routines and types");
  return own_count;
}

static void require_valid_start(struct tuner *tuner) {
  struct blas_case c = tuner->cases.cases[0];
  struct text why;
  if (!case_set_solver(&c, tuner->start, &why) ||
      planner_plan(&tuner->planner, &c, 0, &why) == ANYBLAS_BAD_ARGUMENT)
    fail(EXIT_USAGE, "--solver: %s", why.chars);
}

static void show_progress(void *user, size_t jobs_done) {
  (void)jobs_done;
  struct tuner *tuner = user;
  progress_show(&tuner->progress, "%.45s; %zu tried; %.0f s left", tuner->activity.chars,
                tuner->tried, fmax(tuner->deadline - seconds_now(), 0));
}

static void print_outcomes(const struct tuner *tuner, const struct outcome *outcomes) {
  const struct case_list *list = &tuner->cases;
  int width = (int)strlen("case");
  for (size_t i = 0; i < list->count; i++)
    if (outcomes[i].is_reached)
      width = (int)fmax(width, (double)strlen(case_text(&list->cases[i]).chars));
  printf("\n%-*s %9s %9s %7s  record\n", width, "case", "before", "after", "gain");
  double log_sum = 0, timed = 0;
  for (const struct outcome *o = outcomes; o < outcomes + list->count; o++) {
    if (!o->is_reached) continue;
    printf("%-*s ", width, case_text(&list->cases[o - outcomes]).chars);
    if (o->before == 0) {
      printf("%s: %s\n", o->is_failure ? "FAILED" : "skipped", o->note.chars);
      continue;
    }
    printf("%9s %9s %6.2fx  %s\n", duration(o->before).chars, duration(o->after).chars,
           o->before / o->after, o->note.chars);
    log_sum += log(o->before / o->after);
    timed++;
  }
  if (timed > 1) printf("%-*s %26.2fx\n", width, "geometric mean", exp(log_sum / timed));
  printf("\ncandidates: %zu tried, %zu of them dropped; %zu pruned\nrecords: %s\n", tuner->tried,
         tuner->failed, tuner->pruned, records_path(&tuner->device).chars);
}

/* Returns how many cases are left for another run. */
static size_t tune_cases(struct tuner *tuner, size_t own_count, struct outcome *outcomes) {
  const struct case_list *list = &tuner->cases;
  char *done = read_done_cases(&tuner->device);
  size_t left = 0;
  for (size_t i = 0; i < list->count; i++) left += !is_done_case(done, &list->cases[i]);
  if (!left) *done = 0, left = list->count;
  if (left < list->count)
    printf("resuming: %zu of %zu cases are done\n", list->count - left, list->count);
  fflush(stdout);

  for (size_t i = 0, begun = 0; i < list->count; i++) {
    const struct blas_case *c = &list->cases[i];
    if (is_done_case(done, c)) continue;
    double now = seconds_now(), time_left = tuner->deadline - now;
    if (workers_interrupted() ||
        (begun++ && time_left < fmin(LEAST_SHARE / 2, tuner->candidate_seconds)))
      break;
    tuner->activity = text_of("[%zu/%zu] %s", i + 1, list->count, case_text(c).chars);
    outcomes[i] =
        tune_case(tuner, c, i >= own_count, now + fmax(time_left / (double)left, LEAST_SHARE));
    if (workers_interrupted() || !outcomes[i].is_reached) break;
    note_done_case(&tuner->device, c);
    left--;
  }
  free(done);
  if (!left) forget_done_cases(&tuner->device, list);
  return left;
}

static int tune(struct tuner *tuner, const struct options *options, size_t own_count) {
  tuner->workers = workers_wanted(options, &tuner->device);
  tuner->workers.deadline = tuner->deadline;
  tuner->workers.show_progress = show_progress;
  tuner->workers.user = tuner;
  if (tuner->start) require_valid_start(tuner);
  require_records_file(&tuner->device);
  if (options->costs) {
    const int status = tune_costs(tuner);
    workers_stop(&tuner->workers);
    return status;
  }

  struct outcome *outcomes = allocate(tuner->cases.count, sizeof *outcomes);
  size_t left = tune_cases(tuner, own_count, outcomes);
  workers_stop(&tuner->workers);
  progress_clear(&tuner->progress);
  print_outcomes(tuner, outcomes);
  if (left) printf("cases left: %zu; the same command goes on from here\n", left);
  int status = workers_interrupted() ? EXIT_INTERRUPTED : EXIT_SUCCESS;
  for (size_t i = 0; i < tuner->cases.count; i++)
    if (outcomes[i].is_failure) status = EXIT_FAILURE;
  free(outcomes);
  return status;
}

int command_tune(const struct options *options) {
  if (options->check && (options->cases.count || options->list || options->budget ||
                         options->type || options->solver))
    fail(EXIT_USAGE, "--check takes no case, --list, --budget, --type or --solver");
  if (options->costs && (options->cases.count || options->check || options->type ||
                         options->solver || options->portable))
    fail(EXIT_USAGE, "--costs takes no case, --check, --type, --solver or --portable");
  double budget = options->budget  ? number_option("budget", options->budget, 1, 1e6)
                  : options->costs ? BUDGET_FOR_COSTS
                                   : USUAL_BUDGET;
  double deadline = seconds_now() + budget;
  /* The one would overrule every candidate, and the other would trace them. */
  unsetenv("ANYBLAS_SOLVER");
  unsetenv("ANYBLAS_TRACE");
  workers_keep_environment();
  struct tuner tuner = {device_open_wanted(options->device), .start = options->solver,
                        .deadline = deadline,
                        .candidate_seconds = fmin(budget / 3, LONGEST_CANDIDATE),
                        .progress.is_quiet = options->quiet};
  tuner.planner = (struct planner){&tuner.device, call_flags(options), NULL};
  if (options->costs) add_trials_of_costs(&tuner.cases);
  size_t own_count = options->check || options->costs ? 0 : choose_cases(&tuner, options);
  int status = EXIT_SUCCESS;
  if (options->list) {
    cases_print(&tuner.cases);
  } else {
    printf("device %zu  %s\n", tuner.device.index, tuner.device.name.chars);
    status = options->check ? check_files(&tuner) : tune(&tuner, options, own_count);
  }
  free(tuner.cases.cases);
  free(tuner.planner.report);
  device_close(&tuner.device);
  return status;
}
