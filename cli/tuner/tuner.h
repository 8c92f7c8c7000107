/* The parts of `anyblas tune`. docs/tuning.md tells how they work together. */
#pragma once

#include "support/progress.h"
#include "tuner/decisions.h"
#include "tuner/workers.h"

struct tuner {
  struct device device;
  struct planner planner;
  struct workers workers;
  const char *start; /* --solver */
  double deadline;
  double candidate_seconds; /* to compile and check one */
  struct case_list cases;
  struct progress progress;
  struct text activity;
  size_t tried, pruned, failed; /* candidates */
};

/* ---- compare.c: timing --------------------------------------------------------------------------
 */

/* Runs the case with the record in force, and checks its result. */
bool verify(struct tuner *tuner, const struct blas_case *c, const char *record, struct text *why);

bool time_case(struct tuner *tuner, const struct blas_case *c, double *seconds, struct text *why);

enum purpose {
  TO_SEARCH, /* is it likely to be faster? */
  TO_STORE,  /* is it faster beyond doubt? */
  TO_COVER   /* is it no slower? */
};

struct comparison {
  bool is_accepted;
  double speedup, seconds; /* of the candidate, or 0 if it failed; and of the baseline's call */
  struct text why;         /* it failed */
};

/* Times two records on one case in alternation, so that both meet the same noise. */
struct comparison compare_records(struct tuner *tuner, const struct blas_case *c,
                                  const char *baseline, const char *candidate,
                                  enum purpose purpose);

/* ---- costs.c --------------------------------------------------------------------------------- */

void add_trials_of_costs(struct case_list *list);

/* Saves the device's own costs, unless they slow the tuner's cases. Returns the exit status. */
int tune_costs(struct tuner *tuner);

/* ---- search.c -------------------------------------------------------------------------------- */

/* Looks for a better choice until the time `end`. Empty if it finds none. */
struct text search(struct tuner *tuner, const struct blas_case *c, const anyblas_decision *d,
                   double end);

/* ---- shapes.c: other shapes than the tuned one ----------------------------------------------- */

/* Small cases with ragged edges that force the choice. False if no case can take it. */
bool check_job_for(struct tuner *tuner, const struct blas_case *c, const anyblas_decision *d,
                   const anyblas_choice *choice, struct job *job);

/* Whether each other case of the run, if the record changes its plan, is right and no slower. */
bool spares_other_cases(struct tuner *tuner, const struct blas_case *c, const char *record);

/* A record for the widest class round the case in which the choice proves no slower; or empty. */
struct text class_record(struct tuner *tuner, const struct blas_case *c, const anyblas_decision *d,
                         const char *choice);

/* ---- files.c: the device's files in the tuning folder ---------------------------------------- */

struct path {
  char chars[1400];
};
struct path records_path(const struct device *device);

/* Ends the program unless records can be saved. */
void require_records_file(const struct device *device);

/* Replaces any record of the same shapes, or any costs, and leaves every other line as it is. */
void save_record(const struct device *device, const char *record, const char *comment);

/* The cases that unfinished runs have tuned, each between line ends. Free it. */
char *read_done_cases(const struct device *device);
bool is_done_case(const char *done, const struct blas_case *c);
void note_done_case(const struct device *device, const struct blas_case *c);
void forget_done_cases(const struct device *device, const struct case_list *list);
