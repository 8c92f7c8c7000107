#include "solver_list.h"

#include "plan/planner.h"

#include <stdio.h>

static const solver *solver_at(int index) {
  for (int kind = 0; kind < PROBLEM_KINDS; kind++)
    for (const solver *const *s = ab_families[kind]->solvers; *s; s++)
      if (index-- == 0) return *s;
  return NULL;
}

const char *solver_name(int index) { return solver_at(index) ? solver_at(index)->name : NULL; }

void write_random_choice(int index, int64_t (*random_below)(int64_t), char *words,
                         size_t capacity) {
  const solver *s = solver_at(index);
  size_t used = (size_t)snprintf(words, capacity, "%s", s->name);
  for (const parameter *p = s->parameters; p < s->parameters + parameter_count(s); p++) {
    const int64_t lowest = log2_of(p->least), span = log2_of(p->most) - lowest + 1;
    const int64_t power = INT64_C(1) << (lowest + random_below(1 + random_below(span + 1)) % span);
    const int64_t value = p->traits & POWER_OF_TWO ? power : random_below(power + 1);
    used += (size_t)snprintf(words + used, capacity - used, " %s=%d", p->name,
                             (int)min64(max64(value, p->least), p->most));
  }
}
