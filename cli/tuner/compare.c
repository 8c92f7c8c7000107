/* Noise is rarely Gaussian, but it favours neither side of a pair of runs. So a comparison counts
 * the pairs that each side wins, and asks for a lead that chance would seldom give. */
#include "tuner/tuner.h"

#include <math.h>

enum { MOST_PAIRS = 41 };
static const double RUN_SECONDS = 0.004; /* long beside the cost of a finish */
static const double WIDE_GAP = 1.15;
static const double HOPELESS = 0.4; /* a speedup that needs no second look */

static const struct {
  int most_pairs;
  double lead;    /* that wins, in standard deviations */
  int deficit;    /* of pairs that loses */
  double speedup; /* that it takes besides */
} rules[] = {[TO_SEARCH] = {13, 2, 2, 1.005},
             [TO_STORE] = {MOST_PAIRS, 3, 4, 1.02},
             [TO_COVER] = {15, 2, 6, 0.99}};

static int64_t calls_for_a_run(double seconds) {
  return (int64_t)ceil(RUN_SECONDS / fmax(seconds, 1e-7));
}

static struct reply run_job(struct tuner *tuner, struct job job, double seconds) {
  struct reply reply;
  workers_run(&tuner->workers, &job, &reply, 1, seconds);
  return reply;
}

bool verify(struct tuner *tuner, const struct blas_case *c, const char *record, struct text *why) {
  struct reply reply =
      run_job(tuner, job_for(JOB_VERIFY, case_text(c).chars, record), 4 * tuner->candidate_seconds);
  *why = reply.why;
  return reply.is_done;
}

bool time_case(struct tuner *tuner, const struct blas_case *c, double *seconds, struct text *why) {
  struct job job = job_for(JOB_TIME, case_text(c).chars, "");
  double runs[3];
  for (size_t i = 0; i < COUNT_OF(runs); i++) {
    struct reply reply = run_job(tuner, job, 4 * tuner->candidate_seconds);
    *why = reply.why;
    if (!reply.is_done) return false;
    runs[i] = reply.seconds;
    job.calls = calls_for_a_run(reply.seconds);
  }
  *seconds = median(runs, COUNT_OF(runs));
  return true;
}

struct side {
  struct job job;
  double seconds[MOST_PAIRS];
};

static bool time_side(struct tuner *tuner, struct side *side, int pair, double usual_seconds,
                      struct comparison *result) {
  struct reply reply = run_job(tuner, side->job, tuner->candidate_seconds + 20 * usual_seconds);
  side->seconds[pair] = reply.seconds;
  result->why = reply.why;
  return reply.is_done;
}

/* A first call loads the kernels, and a second tells how many calls make a run. */
static bool warm_up(struct tuner *tuner, struct side sides[2], struct comparison *result) {
  for (int pair = 0; pair < 2; pair++)
    if (!time_side(tuner, &sides[0], pair, tuner->candidate_seconds, result)) return false;
  result->seconds = fmin(sides[0].seconds[0], sides[0].seconds[1]);
  if (!time_side(tuner, &sides[1], 0, result->seconds, result)) return false;

  if (!time_side(tuner, &sides[1], 1, result->seconds, result)) return false;
  double seconds = fmin(sides[1].seconds[0], sides[1].seconds[1]);
  sides[0].job.calls = calls_for_a_run(result->seconds);
  sides[1].job.calls =
      seconds > 2 * result->seconds ? calls_for_a_run(seconds) : sides[0].job.calls;
  result->speedup = result->seconds / seconds;
  return true;
}

struct comparison compare_records(struct tuner *tuner, const struct blas_case *c,
                                  const char *baseline, const char *candidate,
                                  enum purpose purpose) {
  struct text name = case_text(c);
  struct side sides[2] = {{.job = job_for(JOB_TIME, name.chars, baseline)},
                          {.job = job_for(JOB_TIME, name.chars, candidate)}};
  struct comparison result = {0};
  if (!warm_up(tuner, sides, &result) || result.speedup < HOPELESS) return result;
  double speedups[MOST_PAIRS];
  int pairs = 0, lead = 0;
  bool is_clear = false;
  while (pairs < rules[purpose].most_pairs && !is_clear && lead > -rules[purpose].deficit) {
    for (int place = 0; place < 2; place++)
      if (!time_side(tuner, &sides[(place + pairs) % 2], pairs, result.seconds, &result))
        return (struct comparison){.why = result.why};
    speedups[pairs] = sides[0].seconds[pairs] / sides[1].seconds[pairs];
    /* A wide gap, seen already in the warm-up, needs fewer pairs to point the search. */
    bool is_wide = purpose == TO_SEARCH && (fmin(speedups[pairs], result.speedup) > WIDE_GAP ||
                                            fmax(speedups[pairs], result.speedup) < 1 / WIDE_GAP);
    lead += (speedups[pairs] > 1 ? 1 : -1) * (is_wide ? 2 : 1);
    pairs++;
    is_clear = lead >= rules[purpose].lead * sqrt(pairs);
  }
  result.speedup = median(speedups, (size_t)pairs);
  result.seconds = median(sides[0].seconds, (size_t)pairs);
  result.is_accepted =
      (is_clear || purpose == TO_COVER) && result.speedup >= rules[purpose].speedup;
  return result;
}
