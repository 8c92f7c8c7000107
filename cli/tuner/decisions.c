#include "tuner/decisions.h"

#include "libraries/library.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REPORT_BYTES = 1 << 18 };

bool planner_use(struct planner *planner, const char *record) {
  return anyblas_set_tuning(planner->device->id, record) == ANYBLAS_OK;
}

anyblas_status planner_plan(struct planner *planner, const struct blas_case *c, uint32_t flags,
                            struct text *why) {
  if (!planner->report) planner->report = allocate(REPORT_BYTES, 1);
  if (!problem_is_possible(c, why)) return ANYBLAS_BAD_SIZE;
  anyblas_report report = {.text = planner->report, .text_capacity = REPORT_BYTES};
  struct problem problem = ab_lay_out(c);
  return plan_problem(planner->device, &problem, planner->flags | flags, &report, why);
}

/* ---- Reading the report ---------------------------------------------------------------------- */

static const char *line_after(const char *line) {
  line += strcspn(line, "\n");
  return *line ? line + 1 : line;
}

static const char *record_from(const char *line) {
  while (*line == '#') line = line_after(line);
  return line;
}

/* The report gives every parameter, in order. */
static struct choice read_choice(const struct decision *d, const char *words) {
  size_t length = strcspn(words, " \n");
  struct choice choice = {.solver = d->solver_count - 1};
  while (choice.solver >= 0 && (strlen(d->solvers[choice.solver].name) != length ||
                                strncmp(d->solvers[choice.solver].name, words, length) != 0))
    choice.solver--;
  for (int i = 0; i < MAX_PARAMETERS && *(words += strcspn(words, "=#\n")) == '='; i++)
    choice.values[i] = (int)strtol(++words, NULL, 10);
  return choice;
}

static void read_option(struct decision *d, const char *line) {
  struct text copy = text_of("%.*s", (int)strcspn(line, "\n"), line);
  struct solver *s = &d->solvers[d->solver_count];
  if (d->solver_count < MAX_SOLVERS && sscanf(copy.chars, "# solver %63s", s->name) == 1) {
    s->parameter_count = s->suggestion_count = 0;
    d->solver_count++;
    return;
  }
  s--;
  struct parameter p;
  if (sscanf(copy.chars, "# parameter %31s %d..%d", p.name, &p.least, &p.most) == 3) {
    p.is_power_of_two = strstr(copy.chars, " powers-of-two");
    p.is_compiled = strstr(copy.chars, " compiled");
    if (s->parameter_count < MAX_PARAMETERS) s->parameters[s->parameter_count++] = p;
  } else if (s->suggestion_count < MAX_SUGGESTIONS) {
    s->suggestions[s->suggestion_count++] = read_choice(d, strstr(copy.chars, s->name));
  }
}

static void read_decision(struct decision *d, const char *record) {
  int kind_end = 0, sizes_end = 0;
  sscanf(record, "%*s %*s %*s%n %*s%n", &kind_end, &sizes_end);
  d->kind = text_of("%.*s", kind_end, record);
  d->sizes = text_of("%.*s", sizes_end - kind_end - 1, record + kind_end + 1);
  const char *origin = strstr(record, ", from ") + strlen(", from ");
  d->origin = text_of("%.*s", (int)strcspn(origin, "\n"), origin);
  d->is_whole = !strncmp(strchr(record, '#'), "# whole", strlen("# whole"));
  d->solver_count = 0;
  for (const char *line = line_after(record); *line == '#'; line = line_after(line))
    read_option(d, line);
  d->choice = read_choice(d, record + sizes_end + 1);
}

bool decision_at(struct planner *planner, const struct blas_case *c, int index,
                 struct decision *found) {
  struct text why;
  if (planner_plan(planner, c, ANYBLAS_REPORT_TUNING | ANYBLAS_STRICT, &why)) return false;
  const char *record = record_from(planner->report);
  for (; index > 0; index--) record = record_from(line_after(record));
  if (*record) read_decision(found, record);
  return *record;
}

const struct decision *decision_like(struct planner *planner, const struct blas_case *c,
                                     const struct decision *like) {
  static struct decision found;
  for (int i = 0; decision_at(planner, c, i, &found); i++)
    if (found.is_whole == like->is_whole && !strcmp(found.kind.chars, like->kind.chars))
      return &found;
  return NULL;
}

/* ---- Writing choices ------------------------------------------------------------------------- */

static bool is_always_suggested(const struct solver *s, int parameter, int value) {
  for (int i = 0; i < s->suggestion_count; i++)
    if (s->suggestions[i].values[parameter] != value) return false;
  return true;
}

struct text choice_text(const struct decision *d, const struct choice *choice, bool adaptive) {
  const struct solver *s = &d->solvers[choice->solver];
  struct text text = text_of("%s", s->name);
  for (int i = 0; i < s->parameter_count; i++)
    if (!adaptive || s->parameters[i].is_compiled || !is_always_suggested(s, i, choice->values[i]))
      text_append(&text, " %s=%d", s->parameters[i].name, choice->values[i]);
  return text;
}

struct text kernel_text(const struct decision *d, const struct choice *choice) {
  if (choice->solver < 0) return (struct text){""};
  const struct solver *s = &d->solvers[choice->solver];
  struct text text = text_of("%s", s->name);
  for (int i = 0; i < s->parameter_count; i++)
    if (s->parameters[i].is_compiled) text_append(&text, " %d", choice->values[i]);
  return text;
}

struct text record_text(const struct decision *d, const char *choice) {
  return text_of("%s %s %s", d->kind.chars, d->sizes.chars, choice);
}
