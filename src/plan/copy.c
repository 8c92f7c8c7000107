#include "plan/copy.h"

static bool is_copied_by_rows(const view *v, copy_order order) {
  if (order != SOURCE_ORDER) return order == ROW_ORDER;
  return saturated_abs(v->row_stride) > saturated_abs(v->col_stride);
}

// Items that share one matrix share its copy.
static int64_t copies_of(const view *v, int64_t batch) { return v->batch_stride ? batch : 1; }

int64_t ab_copy_bytes(const view *v, copy_order order, int64_t rows, int64_t cols, int64_t batch) {
  return is_copied_by_rows(v, order) ? ab_scratch_needed(v->type, cols, rows, copies_of(v, batch))
                                     : ab_scratch_needed(v->type, rows, cols, copies_of(v, batch));
}

const char *ab_plan_copy(planner *p, view *v, anyblas_type type, copy_order order, int64_t batch) {
  const bool by_rows = is_copied_by_rows(v, order);
  const view source = by_rows ? ab_transposed(*v) : *v;
  view copy;
  TRY_PLAN(ab_take_scratch(p, type, source.rows, source.cols, copies_of(v, batch), &copy));
  TRY_PLAN(ab_plan(p, ab_axpby_problem(ONE, source, ZERO, copy, copies_of(v, batch))));
  if (has_band(&source) && !is_mirrored(&source)) {
    copy.below = source.below;
    copy.above = source.above;
    copy.shift = source.shift;
    copy.outside = OUTSIDE_STORED_ZERO;
  }
  *v = by_rows ? ab_transposed(copy) : copy;
  return NULL;
}

const char *ab_plan_plain_copy(planner *p, view *v) {
  TRY_PLAN(ab_plan_copy(p, v, v->type, COLUMN_ORDER, 1));
  v->below = v->above = SIZE_LIMIT;
  v->outside = OUTSIDE_ZERO;
  return NULL;
}
