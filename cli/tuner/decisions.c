#include "tuner/decisions.h"

#include "libraries/library.h"

#include <inttypes.h>
#include <string.h>

enum { REPORT_BYTES = 1 << 18, MOST_DECISIONS = 12 };

bool planner_use(struct planner *planner, const char *record) {
  return anyblas_set_tuning(planner->device->id, record) == ANYBLAS_OK;
}

static anyblas_status plan(const struct planner *planner, const struct blas_case *c, uint32_t flags,
                           anyblas_report report, struct text *why) {
  if (!problem_is_possible(c, why)) return ANYBLAS_BAD_SIZE;
  struct problem problem = ab_lay_out(c);
  return plan_problem(planner->device, &problem, planner->flags | flags, &report, why);
}

anyblas_status planner_plan(struct planner *planner, const struct blas_case *c, uint32_t flags,
                            struct text *why) {
  if (!planner->report) planner->report = allocate(REPORT_BYTES, 1);
  return plan(planner, c, flags,
              (anyblas_report){.text = planner->report, .text_capacity = REPORT_BYTES}, why);
}

anyblas_decisions decisions_of(struct planner *planner, const struct blas_case *c) {
  static anyblas_decision list[MOST_DECISIONS];
  anyblas_decisions all = {list, .capacity = MOST_DECISIONS};
  struct text why;
  if (plan(planner, c, ANYBLAS_STRICT, (anyblas_report){.decisions = &all}, &why)) all.count = 0;
  return all;
}

const anyblas_decision *decision_like(struct planner *planner, const struct blas_case *c,
                                      const anyblas_decision *like) {
  anyblas_decisions all = decisions_of(planner, c);
  for (const anyblas_decision *d = all.list; d < all.list + all.count; d++)
    if (d->is_whole == like->is_whole && !strcmp(d->kind, like->kind)) return d;
  return NULL;
}

/* ---- Writing choices ------------------------------------------------------------------------- */

static bool is_compiled(const anyblas_solver *s, int parameter) {
  return !(s->parameters[parameter].traits & ANYBLAS_RUN_TIME);
}

static bool is_always_suggested(const anyblas_solver *s, int parameter, int value) {
  for (int i = 0; i < s->suggestion_count; i++)
    if (s->suggestions[i].values[parameter] != value) return false;
  return true;
}

struct text choice_text(const anyblas_decision *d, const anyblas_choice *choice, bool adaptive) {
  const anyblas_solver *s = &d->solvers[choice->solver];
  struct text text = text_of("%s", s->name);
  for (int i = 0; i < s->parameter_count; i++)
    if (!adaptive || is_compiled(s, i) || !is_always_suggested(s, i, choice->values[i]))
      text_append(&text, " %s=%d", s->parameters[i].name, choice->values[i]);
  return text;
}

struct text kernel_text(const anyblas_decision *d, const anyblas_choice *choice) {
  if (choice->solver < 0) return (struct text){""};
  const anyblas_solver *s = &d->solvers[choice->solver];
  struct text text = text_of("%s", s->name);
  for (int i = 0; i < s->parameter_count; i++)
    if (is_compiled(s, i)) text_append(&text, " %d", choice->values[i]);
  return text;
}

struct text record_text(const anyblas_decision *d, const char *choice) {
  struct text record = text_of("%s", d->kind);
  for (int i = 0; i < d->size_count; i++)
    text_append(&record, "%c%" PRId64, i ? 'x' : ' ', d->sizes[i]);
  text_append(&record, " %s", choice);
  return record;
}
