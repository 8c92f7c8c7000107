/* A best-first search. A move changes one parameter or two, and is expected to do what it did last
 * time; so the search keeps going in directions that pay, and combines them. */
#include "tuner/tuner.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum step { DOUBLE, HALVE, MORE, LESS, STEPS };
enum { MOVES = ANYBLAS_MAX_PARAMETERS * STEPS, NO_MOVE = -1 };
enum { MOST_CANDIDATES = 4096, MOST_A_ROUND = 2 * MAX_WORKERS + 2 };
enum { PATIENCE = 48 }; /* candidates without a gain, and 4 more for each worker */

/* What to expect of a candidate, as a factor on the speed of the one that it comes from. A move
 * that lost elsewhere still comes before two that changed nothing. */
static const double UNTRIED_MOVE = 1.02, WORST_MOVE = 0.96, SECOND_MOVE = 0.95, DETOUR = 0.93;
static const double FIRST_SUGGESTION = 1.04, NEXT_SUGGESTION = 0.99, LAST_RESORT = 0.85;
static const double WORTH_A_LEAP = 1.05;
static const double WORTH_TRYING = 0.75; /* of the best speed */

struct candidate {
  anyblas_choice choice;
  int parent, move; /* NO_MOVE unless it is a single one */
  double speed;     /* over the first candidate's; 0 until measured, or if it failed */
  double promise;
};

struct search {
  struct tuner *tuner;
  const struct blas_case *c;
  const anyblas_decision *d;
  struct candidate candidates[MOST_CANDIDATES];
  int count, best;
  int since_gain;
  bool has_built_in;
  anyblas_choice built_in;
  double gains[ANYBLAS_MAX_SOLVERS][MOVES]; /* 0 for a move not yet made */
};

static bool are_equal(const anyblas_choice *a, const anyblas_choice *b) {
  return !memcmp(a, b, sizeof *a);
}

static struct text choice_words(const struct search *s, const anyblas_choice *choice) {
  if (s->has_built_in && are_equal(choice, &s->built_in)) return text_of("built-in");
  return choice_text(s->d, choice, true);
}

static struct text record_for(const struct search *s, int index) {
  return record_text(s->d, choice_words(s, &s->candidates[index].choice).chars);
}

/* What the library chooses under a record. */
static bool choice_under(const struct search *s, const char *words, anyblas_choice *choice) {
  struct planner *planner = &s->tuner->planner;
  if (!planner_use(planner, record_text(s->d, words).chars)) return false;
  const anyblas_decision *found = decision_like(planner, s->c, s->d);
  if (found) *choice = found->choice;
  return found && (strstr(found->origin, "anyblas_set_tuning") || !strcmp(words, "built-in"));
}

/* ---- Proposing ------------------------------------------------------------------------------- */

static bool make_move(const anyblas_solver *solver, anyblas_choice *choice, int move) {
  const anyblas_parameter *p = &solver->parameters[move / STEPS];
  int *value = &choice->values[move / STEPS], stride = 1;
  while (8 * stride <= *value) stride *= 2;
  switch (move % STEPS) {
  case DOUBLE: *value *= 2; break;
  case HALVE: *value /= 2; break;
  default:
    if (p->traits & ANYBLAS_POWER_OF_TWO) return false;
    *value += move % STEPS == MORE ? stride : -stride;
  }
  return *value >= p->least && *value <= p->most;
}

static void consider(const struct search *s, struct candidate proposed, struct candidate *top) {
  if (proposed.promise <= top->promise) return;
  for (int i = 0; i < s->count; i++)
    if (are_equal(&s->candidates[i].choice, &proposed.choice)) return;
  *top = proposed;
}

static void consider_moves(const struct search *s, int parent, struct candidate *top) {
  const struct candidate *from = &s->candidates[parent];
  const anyblas_solver *solver = &s->d->solvers[from->choice.solver];
  double speed = from->speed * (parent == s->best ? 1 : DETOUR), gains[MOVES] = {0};
  if (speed < WORTH_TRYING * s->candidates[s->best].speed) return;
  int moves = solver->parameter_count * STEPS;
  for (int move = 0; move < moves; move++) {
    double gain = s->gains[from->choice.solver][move];
    gains[move] = gain > 0 ? fmin(fmax(gain, WORST_MOVE), 2) : UNTRIED_MOVE;
  }
  /* What a move once gained is no reason to go back to a slower candidate. */
  double ceiling = parent == s->best ? INFINITY : s->candidates[s->best].speed * DETOUR;
  for (int first = 0; first < moves; first++) {
    struct candidate one = {from->choice, parent, first, 0, fmin(speed * gains[first], ceiling)};
    if (!make_move(solver, &one.choice, first)) continue;
    consider(s, one, top);
    for (int second = (first / STEPS + 1) * STEPS; second < moves; second++) {
      struct candidate two = {one.choice, parent, NO_MOVE, 0,
                              fmin(one.promise * gains[second] * SECOND_MOVE, ceiling)};
      if (make_move(solver, &two.choice, second)) consider(s, two, top);
    }
  }
}

/* Makes at once, for each parameter, the move that has gained most. */
static void consider_leap(const struct search *s, struct candidate *top) {
  const struct candidate *best = &s->candidates[s->best];
  const anyblas_solver *solver = &s->d->solvers[best->choice.solver];
  const double *gains = s->gains[best->choice.solver];
  struct candidate leap = {best->choice, s->best, NO_MOVE, 0, best->speed * SECOND_MOVE};
  for (int first = 0; first < solver->parameter_count * STEPS; first += STEPS) {
    int move = first;
    for (int other = first; other < first + STEPS; other++)
      if (gains[other] > gains[move]) move = other;
    anyblas_choice moved = leap.choice;
    if (gains[move] > WORTH_A_LEAP && make_move(solver, &moved, move))
      leap.choice = moved, leap.promise *= gains[move];
  }
  consider(s, leap, top);
}

/* A solver that has been slow makes its other suggestions less promising. */
static void consider_suggestions(const struct search *s, int index, struct candidate *top) {
  const anyblas_solver *solver = &s->d->solvers[index];
  double speed = 0;
  for (int i = 0; i < s->count; i++)
    if (s->candidates[i].choice.solver == index) speed = fmax(speed, s->candidates[i].speed);
  if (speed == 0)
    speed = s->candidates[s->best].speed * (index == s->d->solver_count - 1 ? LAST_RESORT : 1);
  for (int rank = 0; rank < solver->suggestion_count; rank++)
    consider(s,
             (struct candidate){solver->suggestions[rank], 0, NO_MOVE, 0,
                                speed * FIRST_SUGGESTION * pow(NEXT_SUGGESTION, rank)},
             top);
}

static bool propose(struct search *s) {
  struct candidate top = {.choice.solver = -1,
                          .promise = WORTH_TRYING * s->candidates[s->best].speed};
  if (s->has_built_in) consider(s, (struct candidate){s->built_in, 0, NO_MOVE, 0, INFINITY}, &top);
  for (int i = 0; !s->tuner->start && i < s->d->solver_count; i++) consider_suggestions(s, i, &top);
  consider_leap(s, &top);
  for (int i = 0; i < s->count; i++) consider_moves(s, i, &top);
  if (top.choice.solver < 0 || s->count == MOST_CANDIDATES) return false;
  s->candidates[s->count++] = top;
  return true;
}

/* ---- Trying ---------------------------------------------------------------------------------- */

struct round {
  int count;
  int candidates[MOST_A_ROUND];
  struct job checks[MOST_A_ROUND];
  struct reply replies[MOST_A_ROUND];
};

/* The solver refuses what does not divide into tiles, or fit the device; that costs no compiling.
 */
static bool add_to_round(struct search *s, int index, struct round *round) {
  const anyblas_choice *wanted = &s->candidates[index].choice;
  anyblas_choice granted;
  if (!choice_under(s, choice_words(s, wanted).chars, &granted) || !are_equal(&granted, wanted) ||
      !check_job_for(s->tuner, s->c, s->d, wanted, &round->checks[round->count])) {
    s->tuner->pruned++;
    return false;
  }
  round->candidates[round->count++] = index;
  return true;
}

/* A new kernel for each worker, and some candidates besides that need none. */
static void fill_round(struct search *s, struct round *round) {
  int workers = (int)s->tuner->workers.count;
  round->count = 0;
  for (int kernels = 0; kernels < workers && round->count < 2 * workers + 2 && propose(s);) {
    const struct candidate *added = &s->candidates[s->count - 1];
    if (add_to_round(s, s->count - 1, round))
      kernels += strcmp(kernel_text(s->d, &added->choice).chars,
                        kernel_text(s->d, &s->candidates[added->parent].choice).chars) != 0;
  }
}

static void note_failure(struct search *s, int index, const struct text *why) {
  if (workers_must_stop(&s->tuner->workers)) return;
  s->tuner->failed++;
  progress_note(&s->tuner->progress, "dropped %s: %s", record_for(s, index).chars, why->chars);
}

/* A move also tells something of the other steps of its parameter, until they are made. */
static void learn(double gains[MOVES], int move, double gain) {
  int step = move % STEPS;
  gains[move] = gain;
  for (int other = 0; other < STEPS; other++) {
    double *guess = &gains[move - step + other];
    if (*guess == 0)
      *guess = other % 2 == step % 2 ? sqrt(gain) : fmin(1 / gain, UNTRIED_MOVE * UNTRIED_MOVE);
  }
}

static void time_candidate(struct search *s, int index) {
  struct candidate *c = &s->candidates[index];
  struct text record = record_for(s, index);
  struct comparison result =
      compare_records(s->tuner, s->c, record_for(s, s->best).chars, record.chars, TO_SEARCH);
  /* Among so many candidates some win once by luck, and the search would follow them for ever. */
  if (result.is_accepted)
    result = compare_records(s->tuner, s->c, record_for(s, s->best).chars, record.chars, TO_SEARCH);
  if (result.speedup == 0 ||
      (result.is_accepted && !verify(s->tuner, s->c, record.chars, &result.why))) {
    note_failure(s, index, &result.why);
    return;
  }
  c->speed = s->candidates[s->best].speed *
             (result.is_accepted ? result.speedup : fmin(result.speedup, 1));
  if (c->move != NO_MOVE)
    learn(s->gains[c->choice.solver], c->move, c->speed / s->candidates[c->parent].speed);
  if (result.is_accepted) s->best = index, s->since_gain = 0;
}

static void try_round(struct search *s, struct round *round, double end) {
  struct tuner *tuner = s->tuner;
  tuner->workers.deadline = fmin(tuner->deadline, end);
  workers_run(&tuner->workers, round->checks, round->replies, (size_t)round->count,
              tuner->candidate_seconds);
  tuner->workers.deadline = tuner->deadline;
  for (int i = 0; i < round->count && seconds_now() < end && !workers_interrupted(); i++) {
    tuner->tried++;
    s->since_gain++;
    if (!round->replies[i].is_done)
      note_failure(s, round->candidates[i], &round->replies[i].why);
    else if (round->candidates[i] != s->best)
      time_candidate(s, round->candidates[i]);
  }
}

static bool begin_search(struct search *s, struct round *round, double end) {
  s->candidates[s->count++] = (struct candidate){s->d->choice, 0, NO_MOVE, 1, 1};
  if (!s->tuner->start) {
    s->has_built_in = choice_under(s, "built-in", &s->built_in);
    return true;
  }
  if (!choice_under(s, s->tuner->start, &s->candidates[0].choice) || !add_to_round(s, 0, round))
    return false;
  try_round(s, round, end);
  return round->replies[0].is_done;
}

struct text search(struct tuner *tuner, const struct blas_case *c, const anyblas_decision *d,
                   double end) {
  struct search *s = allocate(1, sizeof *s);
  struct round *round = allocate(1, sizeof *round);
  s->tuner = tuner, s->c = c, s->d = d;
  struct text found = {""};
  if (begin_search(s, round, end)) {
    int patience = PATIENCE + 4 * (int)tuner->workers.count;
    do {
      fill_round(s, round);
      try_round(s, round, end);
    } while (round->count && s->since_gain < patience && seconds_now() < end &&
             !workers_interrupted());
    const anyblas_choice *best = &s->candidates[s->best].choice;
    if (!are_equal(best, &d->choice)) found = choice_words(s, best);
  }
  free(round);
  free(s);
  return found;
}
