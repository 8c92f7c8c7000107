// The path of last resort: kernels/gemv/direct.cl.
#include "plan/gemv/launch.h"

enum { GROUP };

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  (void)whole;
  values[GROUP] = rank == 1 || p->setting.device->is_cpu ? 1 : 64;
  return rank < 2;
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  static const kernel_files files = {"gemv_direct", {GEMV_FILES, "gemv/direct.cl"}};
  const gemv_problem *g = &whole->gemv;
  // In place, one work-item takes the rows in turn, a block of them in each launch.
  const blocking b = {g->in_place ? ceil_div(MOST_SERIAL_TERMS, row_width(&g->a)) : 1, 1};
  const int group = g->in_place ? 1 : values[GROUP];
  step_draft *s = ab_begin_step(p, &files, ceil_div(ab_gemv_job_count(g, b), group), group);
  gemv_params params = ab_gemv_params(s, g, b);
  params.in_place = s->in_order = g->in_place;
  s->cycles *= cycles_to_gather(1) / cycles_to_stream(g->a.type, 1);
  return ab_end_step(p, s, &params, sizeof params);
}

const solver ab_gemv_direct = {.name = "gemv_direct",
                               .parameters = {{"group", 1, 1024, POWER_OF_TWO}},
                               .suggest = suggest,
                               .plan = plan};
