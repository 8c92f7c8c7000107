// The CPU path: kernels/trsv/cpu.cl.
#include "plan/gemv/sweep.h"
#include "plan/trsv/launch.h"

static bool suits(const planner *p, const problem *whole) {
  return p->setting.device->is_cpu && can_sweep(&whole->trsv.a);
}

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  // Prefetching looks forwards, but an upper triangle is solved backwards.
  if (!ab_suggest_sweep(p, whole->trsv.a.type, rank + 1, values)) return false;
  // Each panel waits for the one before, so fewer of them pay whatever the vectors' width.
  if (!is_complex(whole->trsv.a.type)) values[PANEL] = 8;
  return true;
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  static const kernel_files files = {"trsv_cpu", {TRSV_FILES, SWEEP_FILES, "trsv/cpu.cl"}};

  if (!can_sweep(&whole->trsv.a)) return "neither the rows nor the columns of A are contiguous";
  if (rounds_unknowns(&whole->trsv, values[STRETCH]))
    return ab_solve_in_float(p, &whole->trsv, plan, values);
  return ab_plan_one_group(p, &whole->trsv, &files, 1, 1 << 30);
}

const solver ab_trsv_cpu = {.name = "trsv_cpu",
                            .parameters = {SWEEP_PARAMETERS},
                            .suits = suits,
                            .suggest = suggest,
                            .plan = plan};
