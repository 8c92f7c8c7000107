/* A case's defaults, and its spelling. */
#include "cases/words.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

int64_t case_size(const struct blas_case *c, char letter) {
  return *(int64_t *)field_at(c, size_field(letter));
}

int64_t case_increment(const struct blas_case *c, enum symbol vector) {
  return c->increment * c->own[vector].increment;
}

struct blas_case usual_case(const struct routine *routine) {
  const struct form *form = routine->form;
  struct blas_case c = {
      .routine = routine, .m = 1, .n = 1, .k = 1, .beta = form->beta, .math = ANYBLAS_MATH_PLAIN};
  c.alpha = form->alpha != 0 ? form->alpha : 1;
  if (routine_takes(routine, TRANS_A)) c.transposes[0] = 'n';
  if (routine_takes(routine, TRANS_B)) c.transposes[1] = 'n';
  for (size_t i = 0; i < COUNT_OF(settings); i++)
    *(int64_t *)field_at(&c, settings[i].field) = settings[i].usual;
  return c;
}

static void append_real(struct text *text, const char *sign, double value) {
  struct text brief = text_of("%.15g", value);
  text_append(text, "%s%.*g", value < 0 ? "" : sign, strtod(brief.chars, NULL) == value ? 15 : 17,
              value);
}

static void append_scalar(struct text *text, const char *name, number value) {
  text_append(text, " %s=", name);
  append_real(text, "", creal(value));
  if (cimag(value) == 0) return;
  append_real(text, "+", cimag(value));
  text_append(text, "i");
}

struct text case_text(const struct blas_case *c) {
  const struct blas_case usual = usual_case(c->routine);
  const char *letters = c->routine->form->sizes;
  struct text text = text_of("%s", c->routine->name);
  if (c->type) text_append(&text, " %s", types[c->type].name);
  if (c->is_filter) return text;

  bool all_equal = true;
  for (size_t i = 0; letters[i]; i++) all_equal &= case_size(c, letters[i]) == c->n;
  for (size_t i = 0; letters[i] && (i == 0 || !all_equal); i++)
    text_append(&text, "%c%" PRId64, i ? 'x' : ' ', case_size(c, letters[i]));
  if (strcmp(c->transposes, usual.transposes) != 0) text_append(&text, " %s", c->transposes);
  for (size_t i = 0; i < COUNT_OF(choices); i++)
    if (*(bool *)field_at(c, choices[i].field)) text_append(&text, " %s", choices[i].on);
  for (size_t i = 0; i < COUNT_OF(settings); i++) {
    int64_t value = *(int64_t *)field_at(c, settings[i].field);
    if (value != settings[i].usual) text_append(&text, " %s=%" PRId64, settings[i].name, value);
  }
  for (const struct keyword *k = keywords; k < keywords + COUNT_OF(keywords); k++)
    if (*(uint32_t *)field_at(c, k->field) == k->value &&
        *(uint32_t *)field_at(&usual, k->field) != k->value)
      text_append(&text, " %s", k->word);
  if (c->output_type != usual_output(c->type))
    text_append(&text, " out=%s", types[c->output_type].name);
  if (c->result_type) text_append(&text, " result=%s", types[c->result_type].name);
  if (c->alpha != usual.alpha) append_scalar(&text, "alpha", c->alpha);
  if (c->beta != usual.beta) append_scalar(&text, "beta", c->beta);
  if (*c->solver) text_append(&text, " solver=\"%s\"", c->solver);
  return text;
}
