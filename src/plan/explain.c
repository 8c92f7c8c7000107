#include "plan/explain.h"

#include <inttypes.h>
#include <string.h>

static bool is_shown_already(const solver *s, const char *name) {
  for (int i = 0; i < parameter_count(s); i++)
    if (s->parameters[i].name == name) return true;
  return strcmp(name, "group_size") == 0;
}

static void append_step(text *to, size_t number, const step *s, const char *usual_origin) {
  ab_append(to, "  %zu. ", number);
  ab_append_choice(to, &s->choice);
  if (strcmp(origin_of(&s->choice), usual_origin) != 0)
    ab_append(to, "\n     choice: %s", origin_of(&s->choice));
  if (is_transfer(s)) {
    const transfer *t = s->params;
    ab_append(to, "\n     %s of %" PRId64 " x %" PRId64 " bytes\n",
              t->from.host ? "write"
              : t->to.host ? "read"
                           : "copy",
              t->lines, t->line_bytes);
    return;
  }
  const kernel_key *key = &s->kernel->key;
  ab_append(to, "\n     kernel %s, %" PRId64 " groups of %d", key->files->entry, s->groups,
            s->group_size);
  if (s->groups > s->groups_a_launch)
    ab_append(to, " in %" PRId64 " launches", ceil_div(s->groups, s->groups_a_launch));
  ab_append(to, ";");
  for (const define *d = key->defines; d < key->defines + key->define_count; d++) {
    if (d->role != CONSTANT) continue;
    if (strstr(d->name, "_type"))
      ab_append(to, " %s=%s", d->name, type_name((anyblas_type)d->value));
    else if (!is_shown_already(s->choice.solver, d->name))
      ab_append(to, " %s=%d", d->name, d->value);
  }
  ab_append(to, "\n");
}

void ab_append_plan(text *to, const char *routine, const planner *plan) {
  if (!plan->solver) {
    ab_append(to, "%s: nothing to do\n", routine);
    return;
  }
  ab_append(to, "%s: %s, %zu step%s, %" PRId64 " bytes of scratch\n", routine, plan->solver->name,
            plan->step_count, plan->step_count == 1 ? "" : "s", plan->scratch_bytes);
  ab_append(to, "  choice: %s\n", plan->origin);
  if (plan->unfit)
    ab_append(to, "  not used: %s: %s\n", plan->unfit->hint.choice.origin, plan->unfit_reason);
  if (plan->fallback[0]) ab_append(to, "  fallback: %s\n", plan->fallback);
  for (size_t i = 0; i < plan->step_count; i++)
    append_step(to, i + 1, &plan->steps[i], plan->origin);
}

static bool is_first_use(const planner *plan, size_t index) {
  const planned_kernel *kernel = plan->steps[index].kernel;
  while (index-- > 0)
    if (plan->steps[index].kernel == kernel) return false;
  return true;
}

void ab_append_plan_sources(text *to, const planner *plan) {
  for (size_t i = 0; i < plan->step_count; i++)
    if (!is_transfer(&plan->steps[i]) && is_first_use(plan, i)) {
      ab_append(to, "\n// ---- The kernel of step %zu\n", i + 1);
      ab_append_source(to, &plan->steps[i].kernel->key);
    }
}
