// Reads and writes, which the driver carries out.
#include "plan/planner.h"

// The driver cannot reverse the order of lines, so that takes a command for each.
static const char *plan_direct(planner *p, const problem *whole, const int values[]) {
  (void)values;
  return ab_add_transfer(p, &whole->transfer);
}

static const solver transfer_direct = {.name = "transfer_direct", .plan = plan_direct};

static bool reverses(const planner *p, const problem *whole) {
  (void)p;
  const transfer *t = &whole->transfer;
  return (t->from.pitch < 0 || t->to.pitch < 0) && t->lines > 4;
}

// The same lines, lowest first.
static transfer_end ascending_part(transfer_end end, int64_t first, int64_t count) {
  end.offset += (end.pitch < 0 ? first + count - 1 : first) * end.pitch;
  end.pitch = saturated_abs(end.pitch);
  return end;
}

// A kernel reverses them between two halves of scratch, since kernels may be barred from the
// caller's buffer.
static const char *plan_staged(planner *p, const problem *whole, const int values[]) {
  (void)values;
  const transfer *t = &whole->transfer;
  const int64_t size = t->line_bytes, most = min64(t->lines, (ab_scratch_left(p) - 512) / 2 / size);
  if (t->from.pitch > 0 && t->to.pitch > 0) return "its lines need no reversing";
  if (most < 1) return "it needs more scratch than the limit allows";
  // A transfer is a whole call, so this is the start of the scratch.
  view taken;
  TRY_PLAN(ab_take_scratch(p, ANYBLAS_BYTES(1), 2 * most * size, 1, 1, &taken));

  for (int64_t first = 0; first < t->lines; first += most) {
    const int64_t count = min64(most, t->lines - first);
    view before = ab_dense_view(ANYBLAS_BYTES((uint32_t)size), count, 1, 0);
    before.home = HOME_SCRATCH;
    view after = before;
    after.offset = most;
    const transfer_end in = {.home = HOME_SCRATCH, .pitch = size};
    const transfer_end out = {.home = HOME_SCRATCH, .offset = most * size, .pitch = size};
    TRY_PLAN(
        ab_add_transfer(p, &(transfer){ascending_part(t->from, first, count), in, size, count}));
    TRY_PLAN(ab_plan(p, ab_axpby_problem(ONE, ab_reversed(before), ZERO, after, 1)));
    TRY_PLAN(
        ab_add_transfer(p, &(transfer){out, ascending_part(t->to, first, count), size, count}));
  }
  return NULL;
}

static const solver transfer_staged = {
    .name = "transfer_staged", .suits = reverses, .plan = plan_staged};

const family ab_transfer_family = {"transfer", {&transfer_staged, &transfer_direct}};
