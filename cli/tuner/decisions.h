/* What the library chooses for a case, and what else it could: ANYBLAS_REPORT_TUNING, read back. */
#pragma once

#include "cases/case.h"
#include "support/device.h"

enum { MAX_PARAMETERS = 16, MAX_SUGGESTIONS = 16, MAX_SOLVERS = 16, MAX_SIZES = 4 };
enum { MAX_DECISIONS = 4 }; /* the whole call and its largest parts */

struct parameter {
  char name[32];
  int least, most;
  bool is_power_of_two, is_compiled;
};

/* A solver, by its index, and a value for each of its parameters. */
struct choice {
  int solver;
  int values[MAX_PARAMETERS];
};

struct solver {
  char name[64];
  struct parameter parameters[MAX_PARAMETERS];
  struct choice suggestions[MAX_SUGGESTIONS];
  int parameter_count, suggestion_count;
};

struct decision {
  struct text kind; /* family, type and variant */
  struct text sizes, origin;
  bool is_whole;
  struct choice choice; /* its solver is -1 if it was forced, and does not suit */
  struct solver solvers[MAX_SOLVERS];
  int solver_count;
};

struct planner {
  const struct device *device;
  uint32_t flags;
  char *report; /* of the latest plan */
};

/* Puts a record, or "", before those of the files, which are read again. False if it is bad. */
bool planner_use(struct planner *planner, const char *record);

/* Leaves the plan in words in planner->report. */
anyblas_status planner_plan(struct planner *planner, const struct blas_case *c, uint32_t flags,
                            struct text *why);

/* The index-th decision, the whole call's first. False if there is none. */
bool decision_at(struct planner *planner, const struct blas_case *c, int index,
                 struct decision *found);

/* The decision of the same kind as `like`. It is valid until the next call. */
const struct decision *decision_like(struct planner *planner, const struct blas_case *c,
                                     const struct decision *like);

/* "gemm_cpu lanes=16 ...". With `adaptive`, it leaves out the run-time values that the solver would
 * choose anyway, so that they still follow the shape and the number of cores. */
struct text choice_text(const struct decision *d, const struct choice *choice, bool adaptive);

/* The solver and its compiled parameters. */
struct text kernel_text(const struct decision *d, const struct choice *choice);

/* The record of a choice for the decision's exact shape. */
struct text record_text(const struct decision *d, const char *choice);
