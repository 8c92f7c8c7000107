// Panels of LU and QR that groups share by columns: kernels/lapack/pipeline.cl.
#pragma once

#include "plan/lapack/panel.h"

enum { PIPELINE_GROUP, PIPELINE_ITEM_ROWS, PIPELINE_STRIP };
#define PIPELINE_PARAMETERS                                                                        \
  {                                                                                                \
    {"group", 8, 1024, POWER_OF_TWO | RUN_TIME}, {"item_rows", 1, 32, 0},                          \
        {"strip", 1, 32, POWER_OF_TWO},                                                            \
  }

// The columns of a pipeline that would suit this problem's height; 0 if none would.
int64_t ab_pipeline_width(const planner *p, const lapack_problem *f);

bool ab_suits_pipeline(const planner *p, const problem *whole);
bool ab_suggest_pipeline(const planner *p, const problem *whole, int rank, int values[]);

// Factors all of the problem's columns from its `first` on.
const char *ab_plan_pipeline(planner *p, const lapack_problem *f, const kernel_files *files,
                             const int values[]);
