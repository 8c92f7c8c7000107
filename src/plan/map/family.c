#include "plan/planner.h"

enum { GROUP, ITEM_COUNT };

static bool suggest_direct(const planner *p, const problem *whole, int rank, int values[]) {
  (void)whole;
  const bool alone = rank == 1 || p->setting.device->is_cpu;
  values[GROUP] = alone ? 1 : 256;
  values[ITEM_COUNT] = alone ? 1024 : 4;
  return rank < 2;
}

static const char *plan_direct(planner *p, const problem *whole, const int values[]) {
  static const kernel_files files = {"map_direct",
                                     {"lib/number.cl", "lib/view.cl", "map/direct.cl"}};
  const map_problem *m = &whole->map;
  const int patch = values[GROUP] * values[ITEM_COUNT];
  int log2_span = 0;
  while (1 << log2_span < min64(patch, m->y.rows)) log2_span++;
  const int64_t down = ceil_div(m->y.rows, 1 << log2_span);
  const int64_t across = ceil_div(m->y.cols, patch >> log2_span);

  step *s = ab_begin_step(p, &files, down * across * m->batch, values[GROUP]);
  ab_define_parameters(s);
  ab_define(s, "number_type", arithmetic_type(m->y.type));
  ab_define(s, "x_type", m->x.type);
  ab_define(s, "y_type", m->y.type);
  ab_pass_input(s, &m->x);
  ab_pass_output(s, &m->y);
  ab_pass_number(s, m->alpha, m->y.type);
  ab_pass_number(s, m->beta, m->y.type);
  ab_pass_long8(s, (int64_t[8]){m->y.rows, m->y.cols, down, across, log2_span});
  return ab_end_step(p, s);
}

static const solver map_direct = {
    .name = "map_direct",
    .parameters = {{"group", 1, 1024, POWER_OF_TWO}, {"item_count", 1, 4096, POWER_OF_TWO}},
    .suggest = suggest_direct,
    .plan = plan_direct};

const family ab_map_family = {"map", {&map_direct}};
