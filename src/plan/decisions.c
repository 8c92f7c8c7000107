#include "plan/decisions.h"

#include "plan/planner.h"

#include <math.h>
#include <stdlib.h>

static double volume_of(const shape *s) {
  double volume = 1;
  for (int i = 0; i < MAX_SIZES; i++) volume *= (double)s->sizes[i];
  return volume;
}

static bool differ_only_in_size(const shape *a, const shape *b) {
  return a->kind == b->kind && a->type == b->type && a->variant.form == b->variant.form &&
         a->variant.traits == b->variant.traits;
}

void ab_note_decision(const planner *p, const problem *part, const choice *c, bool is_whole) {
  decisions *all = p->setting.decisions;
  shape s;
  if (!ab_shape_of(p, part, &s)) return;
  int at = 0;
  while (at < all->count && (is_whole || !differ_only_in_size(&all->list[at].shape, &s))) at++;
  if (at == COUNT_OF(all->list) - !is_whole) return;
  if (at < all->count && volume_of(&s) < volume_of(&all->list[at].shape)) return;
  all->count += at == all->count;
  all->list[at] = (decision){*part, s, *c, is_whole ? INFINITY : volume_of(&s)};
}

static void append_options(text *to, const planner *plan, const problem *part, const solver *s) {
  ab_append(to, "#   solver %s\n", s->name);
  for (const parameter *p = s->parameters; p < s->parameters + parameter_count(s); p++)
    ab_append(to, "#     parameter %s %d..%d %s %s\n", p->name, p->least, p->most,
              p->traits & POWER_OF_TWO ? "powers-of-two" : "whole-numbers",
              p->traits & RUN_TIME ? "run-time" : "compiled");
  choice c = {.solver = s};
  for (int rank = 0; s->suggest ? s->suggest(plan, part, rank, c.values) : rank == 0; rank++) {
    ab_append(to, "#     suggests ");
    ab_append_choice(to, &c);
    ab_append(to, "\n");
  }
}

static int heaviest_first(const void *left, const void *right) {
  const double a = ((const decision *)left)->weight, b = ((const decision *)right)->weight;
  return (a < b) - (a > b);
}

void ab_append_decisions(text *to, const planner *plan) {
  decisions *all = plan->setting.decisions;
  qsort(all->list, (size_t)all->count, sizeof *all->list, heaviest_first);
  for (const decision *d = all->list; d < all->list + all->count; d++) {
    ab_append_shape(to, &d->shape);
    ab_append(to, " ");
    ab_append_choice(to, &d->choice);
    ab_append(to, " # %s, from %s\n", d->weight == INFINITY ? "whole" : "part",
              origin_of(&d->choice));
    for (const solver *const *s = ab_families[d->shape.kind]->solvers; *s; s++)
      if (is_suited(*s, plan, &d->problem)) append_options(to, plan, &d->problem, *s);
  }
}
