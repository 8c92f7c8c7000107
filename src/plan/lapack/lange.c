// Matrix norms, in passes: kernels/lapack/norm.cl.
#include "plan/lapack/panel.h"

enum { ELEMENTS_AN_ITEM = 64 };

static const char *plan_passes(planner *p, const problem *whole, const int values[]) {
  static const kernel_files files = {"norm", {PANEL_FILES, "lapack/norm.cl"}};
  const lapack_problem *f = &whole->lapack;
  const int across = f->norm == ANYBLAS_NORM_FROBENIUS ? MERGE_SQUARES : MERGE_MAX;
  for (view a = f->a, result;; a = result) {
    // Columns can be merged with each other only once they are whole.
    int64_t span = ELEMENTS_AN_ITEM / 2, rows = 0, cols = 0;
    do {
      span *= 2;
      rows = ceil_div(a.rows, span);
      cols = rows > 1 ? a.cols : ceil_div(a.cols, span / a.rows);
      result = f->info;
    } while (rows * cols > 1 &&
             (ab_scratch_needed(result.type, rows, cols, 1) > ab_scratch_left(p) / 2 ||
              ab_take_scratch(p, result.type, rows, cols, 1, &result)));
    if (p->setting.device->has_watchdog && min64(span, a.rows * a.cols) > 8L * MOST_SERIAL_TERMS)
      return "with so little scratch, it would set off the device's watchdog";

    step_draft *s =
        ab_begin_lapack_step(p, &files, &a, ceil_div(rows * cols, values[0]), values[0]);
    s->cycles = cycles_to_gather((double)a.rows * (double)a.cols);
    ab_note_index(s, a.rows + 8 * rows);
    const norm_params params = {.a = ab_input(s, "a", &a),
                                .result = ab_output(s, "result", &result),
                                .rows = a.rows,
                                .cols = a.cols,
                                .result_rows = rows,
                                .result_cols = cols,
                                .down = f->norm == ANYBLAS_NORM_ONE ? MERGE_SUM : across,
                                .across = across};
    TRY_PLAN(ab_end_step(p, s, &params, sizeof params));
    if (rows * cols == 1) return NULL;
  }
}

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  (void)p, (void)whole;
  values[0] = rank == 0 ? 128 : 1;
  return rank < 2;
}

static const solver passes = {"lange_passes",
                              {{"group", 1, 1024, POWER_OF_TWO | RUN_TIME}},
                              .suggest = suggest,
                              .plan = plan_passes};

const family ab_lange_family = {"lange", {&passes}};
