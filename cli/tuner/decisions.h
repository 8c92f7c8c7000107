/* What the library chooses for a case, and what else it could. */
#pragma once

#include "cases/case.h"
#include "support/device.h"

enum { MAX_SIZES = COUNT_OF(((anyblas_decision *)0)->sizes) };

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

/* What these two give is valid until the next call of either. */

/* The whole call's first. None if the case cannot be planned. */
anyblas_decisions decisions_of(struct planner *planner, const struct blas_case *c);

/* The decision of the same kind as `like`, or null. */
const anyblas_decision *decision_like(struct planner *planner, const struct blas_case *c,
                                      const anyblas_decision *like);

/* "gemm_cpu lanes=16 ...". With `adaptive`, it leaves out the run-time values that the solver would
 * choose anyway, so that they still follow the shape and the number of cores. */
struct text choice_text(const anyblas_decision *d, const anyblas_choice *choice, bool adaptive);

/* The solver and its compiled parameters. */
struct text kernel_text(const anyblas_decision *d, const anyblas_choice *choice);

/* The record of a choice for the decision's exact shape. */
struct text record_text(const anyblas_decision *d, const char *choice);
