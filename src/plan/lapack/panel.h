// What LU, Cholesky and QR share. Each cuts its columns in two, again and again, which leaves most
// of the work to GEMM, down to panels that one kernel factors.
#pragma once

#include "plan/planner.h"

#include "lapack/params.h"

#define PANEL_FILES "lapack/params.h", "lib/rounded.cl", "lapack/panel.cl"

// The first parameters of each solver that cuts. A panel has `width` columns. Of more, the first
// part is one in `parts`.
enum { WIDTH, PARTS, GROUP };
#define RECURSION_PARAMETERS(least_width)                                                          \
  {"width", least_width, 128, RUN_TIME}, {"parts", 2, 64, RUN_TIME}, {                             \
    "group", 1, 1024, POWER_OF_TWO | RUN_TIME                                                      \
  }

// Many columns are first cut into blocks of this many.
#define BLOCK_PARAMETER                                                                            \
  { "block", 1, 1 << 16, RUN_TIME }

// Of a solver whose panels stay in memory: see kernels/lapack/stream.cl.
enum { CHUNK = GROUP + 1 };
#define STREAMED_PARAMETERS                                                                        \
  RECURSION_PARAMETERS(1), { "chunk", 1, 64, POWER_OF_TWO }

// Of one that keeps a row of the panel in each work-item: see kernels/lapack/strips.cl.
enum { TEAM = GROUP + 1, STRIP };
#define ROW_PARAMETERS                                                                             \
  RECURSION_PARAMETERS(4), {"team", 4, 1024, POWER_OF_TWO}, { "strip", 4, 32, 0 }

typedef struct factorization factorization;
struct factorization {
  const lapack_problem *of;
  const int *values;
  const char *(*factor_panel)(planner *p, const factorization *f, int64_t first, int64_t count);
  view board; // if groups wait for each other
};

// How many of `count` columns, more than a panel, come first.
int64_t ab_first_part(const int values[], int64_t count);

// Starts a step on `a`, in which work-items may read what others of their group have written.
step_draft *ab_begin_lapack_step(planner *p, const kernel_files *files, const view *a,
                                 int64_t groups, int group_size);

// Binds the panel `a` that starts at column `first`, and whatever else the problem has.
panel_params ab_panel_params(step_draft *s, const lapack_problem *whole, const view *a,
                             int64_t first);

// Tells the kernel how many groups have a part of each panel, and gives several the board.
void ab_share_panel(const planner *p, step_draft *s, const factorization *f, int64_t groups_an_item,
                    panel_params *params);

const char *ab_take_cleared_board(planner *p, int64_t bytes, int64_t batch, view *board);

// Gives the factorization a cleared board, if each item's panel takes several groups at once.
const char *ab_take_board(planner *p, factorization *f, int64_t groups_an_item);

// The most groups that are sure to run at once, and so may wait for each other.
int64_t ab_most_relaying_groups(const planner *p);

bool ab_has_warp_instructions(const planner *p, int group_size);

// The 32-bit registers that a work-item can give to a panel.
int64_t ab_panel_registers(const planner *p);

// Suggests a single team for each item, if the whole matrix fits one.
bool ab_suggest_small_team(const planner *p, const lapack_problem *f, int values[]);
const char *ab_check_rows_fit(const planner *p, const view *a, int team_lines, const int values[]);

bool ab_suggest_streamed(const planner *p, const problem *whole, int rank, int values[]);
const char *ab_check_streamed_group(const planner *p, int group_size);
