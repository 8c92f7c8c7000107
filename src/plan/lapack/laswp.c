// Row exchanges: kernels/lapack/laswp.cl.
#include "plan/lapack/panel.h"

static const char *add_step(planner *p, const kernel_files *files, const lapack_problem *f,
                            int group_size, int64_t cols_a_worker, bool traces) {
  const int64_t cols = f->a.cols - f->skipped, workers = ceil_div(cols, cols_a_worker);
  step_draft *s = ab_begin_lapack_step(
      p, files, &f->a, ceil_div(workers * f->batch, traces ? 1 : group_size), group_size);
  ab_define_parameters(s);
  if (traces) ab_define(s, "traces", 1);
  s->cycles = cycles_to_gather(4.0 * (double)(cols * f->batch) * (double)f->pivots.rows);
  const laswp_params params = {.a = ab_output(s, "a", &f->a),
                               .pivots = ab_input(s, "pivots", &f->pivots),
                               .info = ab_input_pointer(s, "info", pointer_to(&f->info)),
                               .rows = f->a.rows,
                               .cols = cols,
                               .first = f->first,
                               .count = f->pivots.rows,
                               .skip_from = f->skip_from,
                               .skipped = f->skipped,
                               .batch = f->batch,
                               .workers_an_item = workers,
                               .cols_a_worker = cols_a_worker,
                               .is_backward = f->is_reversed,
                               .has_info = f->info.type != 0,
                               .is_staircase = f->is_staircase};
  return ab_end_step(p, s, &params, sizeof params);
}

// Takes few enough exchanges at a time for a watchdog.
static const char *add_steps(planner *p, const kernel_files *files, const lapack_problem *f,
                             int group_size, int64_t cols_a_worker, bool traces) {
  const int64_t count = f->pivots.rows, run = MOST_SERIAL_TERMS / 2;
  if (f->is_staircase) return add_step(p, files, f, group_size, 1, traces);
  for (int64_t done = 0; done < count; done += run) {
    const int64_t length = min64(run, count - done);
    const int64_t first = f->is_reversed ? count - done - length : done;
    lapack_problem part = *f;
    part.first += first;
    part.pivots = ab_rows(f->pivots, first, length);
    TRY_PLAN(add_step(p, files, &part, group_size, cols_a_worker, traces));
  }
  return NULL;
}

// ---- On a GPU, for more than a few exchanges

static bool suits_traced(const planner *p, const problem *whole) {
  return is_on_gpu(p, whole) && whole->lapack.pivots.rows > 8;
}

enum { TRACED_GROUP, TILE, RUNS, GROUPS_A_UNIT };

// With many exchanges, large groups keep few enough columns in flight for the cache to hold them.
static bool suggest_traced(const planner *p, const problem *whole, int rank, int values[]) {
  (void)p;
  const lapack_problem *f = &whole->lapack;
  const int64_t count = f->pivots.rows;
  const bool is_dense = count > 1024 && f->a.row_stride == 1 && f->a.cols > 256 && rank == 0;
  values[TRACED_GROUP] = is_dense ? 1024 : (count <= 32 ? 64 : count <= 64 ? 128 : 256) >> rank;
  values[TILE] = is_dense ? 2 : 8;
  values[RUNS] = 4;
  values[GROUPS_A_UNIT] = is_dense ? 1 : 8;
  return values[TRACED_GROUP] >= 32;
}

static const char *plan_traced(planner *p, const problem *whole, const int v[]) {
  static const kernel_files files = {"laswp_traced", {PANEL_FILES, "lapack/laswp.cl"}};
  const lapack_problem *f = &whole->lapack;
  if ((4 + 8L * v[RUNS]) * v[TRACED_GROUP] > p->setting.device->local_bytes)
    return "its moves exceed local memory";
  // Tracing is done again by each group, so with enough groups each takes more columns.
  const int64_t tiles = ceil_div(f->a.cols - f->skipped, v[TILE]) * f->batch;
  const int64_t groups = (int64_t)v[GROUPS_A_UNIT] * p->setting.device->compute_units;
  return add_steps(p, &files, f, v[TRACED_GROUP], min64(ceil_div(tiles, groups), 128) * v[TILE],
                   true);
}

static const solver traced = {"laswp_traced",
                              {{"group", 16, 1024, POWER_OF_TWO | RUN_TIME},
                               {"tile", 1, 16, POWER_OF_TWO},
                               {"runs", 1, 16, 0},
                               {"groups_a_unit", 1, 32, RUN_TIME}},
                              suits_traced,
                              suggest_traced,
                              .plan = plan_traced};

// ---- Anywhere

static bool suggest_direct(const planner *p, const problem *whole, int rank, int values[]) {
  const bool is_cpu = p->setting.device->is_cpu;
  values[0] = rank == 0 && !is_cpu ? 64 : 1;
  values[1] = !is_cpu ? 1 : whole->lapack.a.row_stride == 1 ? 4 : 256;
  return rank < 2;
}

static const char *plan_direct(planner *p, const problem *whole, const int values[]) {
  static const kernel_files files = {"laswp_direct", {PANEL_FILES, "lapack/laswp.cl"}};
  return add_steps(p, &files, &whole->lapack, values[0], values[1], false);
}

static const solver direct = {
    "laswp_direct",
    {{"group", 1, 256, POWER_OF_TWO | RUN_TIME}, {"columns", 1, 1024, RUN_TIME}},
    .suggest = suggest_direct,
    .plan = plan_direct};

const family ab_laswp_family = {"laswp", {&traced, &direct}};
