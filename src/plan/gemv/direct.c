// The path of last resort: kernels/gemv/direct.cl.
#include "plan/gemv/launch.h"

enum { GROUP };

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  values[GROUP] = rank == 1 || p->setting.device->is_cpu || whole->gemv.in_place ? 1 : 64;
  return rank < 2;
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  static const kernel_files files = {"gemv_direct", {GEMV_FILES, "gemv/direct.cl"}};
  const gemv_problem *g = &whole->gemv;
  const blocking b = {g->in_place ? g->a.rows : 1, 1};
  step *s =
      ab_begin_step(p, &files, ceil_div(ab_gemv_job_count(g, b), values[GROUP]), values[GROUP]);
  ab_pass_gemv(s, g, b);
  ab_pass_long(s, g->in_place);
  return ab_end_step(p, s);
}

const solver ab_gemv_direct = {.name = "gemv_direct",
                               .parameters = {{"group", 1, 1024, POWER_OF_TWO}},
                               .suggest = suggest,
                               .plan = plan};
