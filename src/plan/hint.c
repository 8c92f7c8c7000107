#include "plan/hint.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"
#define BAD_HINT(...) ab_fail(ANYBLAS_BAD_ARGUMENT, CL_SUCCESS, "solver", __VA_ARGS__)

static const char *skip_space(const char *at) { return at + strspn(at, SPACE); }
static size_t word_length(const char *at) { return strcspn(at, SPACE ";="); }

static anyblas_status parse_solver(const char **at, solver_hint *to) {
  const size_t length = word_length(*at);
  for (int kind = 0; kind < PROBLEM_KINDS; kind++)
    for (const solver *const *s = ab_families[kind]->solvers; *s; s++)
      if (ab_equals_nocase(*at, length, (*s)->name)) {
        *to = (solver_hint){.kind = (problem_kind)kind,
                            .choice = {*s, .origin = "the call's solver"}};
        *at = skip_space(*at + length);
        return ANYBLAS_OK;
      }
  return BAD_HINT("there is no solver named \"%.*s\"", (int)length, *at);
}

static anyblas_status parse_parameter(const char **at, solver_hint *to) {
  const solver *s = to->choice.solver;
  const size_t length = word_length(*at);
  int index = parameter_count(s) - 1;
  while (index >= 0 && !ab_equals_nocase(*at, length, s->parameters[index].name)) index--;
  if (index < 0) return BAD_HINT("%s has no parameter named \"%.*s\"", s->name, (int)length, *at);

  const parameter *p = &s->parameters[index];
  const char *equals = skip_space(*at + length);
  if (*equals != '=') return BAD_HINT("%s of %s has no value", p->name, s->name);
  const char *digits = skip_space(equals + 1);
  char *end = NULL;
  const long value = strtol(digits, &end, 10);
  const bool powers = p->traits & POWER_OF_TWO;
  if (end == digits || word_length(end) > 0 || value < p->least || value > p->most ||
      (powers && !is_power_of_two(value)))
    return BAD_HINT("%s of %s is \"%.*s\", but must be a %s from %d to %d", p->name, s->name,
                    (int)word_length(digits), digits, powers ? "power of two" : "whole number",
                    p->least, p->most);
  to->choice.values[index] = (int)value;
  to->given |= 1u << index;
  *at = skip_space(end);
  return ANYBLAS_OK;
}

anyblas_status ab_parse_hints(const char *words, solver_hints *to) {
  to->count = 0;
  for (const char *at = words; *(at += strspn(at, SPACE ";")); to->count++) {
    if (to->count == COUNT_OF(to->list))
      return BAD_HINT("more than %d solvers are named", COUNT_OF(to->list));
    TRY(parse_solver(&at, &to->list[to->count]));
    while (*at && *at != ';') TRY(parse_parameter(&at, &to->list[to->count]));
  }
  return ANYBLAS_OK;
}

void ab_append_choice(text *to, const choice *c) {
  ab_append(to, "%s", c->solver->name);
  for (int i = 0; i < parameter_count(c->solver); i++)
    ab_append(to, " %s=%d", c->solver->parameters[i].name, c->values[i]);
}
