/* Reading cases, and lists of them. */
#pragma once

#include "host/number.h"
#include "routines/case.h"
#include "support/support.h"

enum { MAX_CASES = 100000, MAX_LINE_BYTES = 1000 };

struct case_list {
  struct blas_case *cases; /* free() it */
  size_t count, capacity;
};

#define FOR_EACH_CASE(c, list)                                                                     \
  for (const struct blas_case *(c) = (list)->cases; (c) && (c) < (list)->cases + (list)->count;    \
       (c)++)

/* These add every case that the ranges and lists in their input stand for. */
bool cases_from_line(struct case_list *list, const char *line, struct text *why);
bool cases_from_arguments(struct case_list *list, int count, char **arguments, struct text *why);
/* One case a line, and no filters. `origin` names the text in messages. */
bool cases_from_lines(struct case_list *list, const char *lines, const char *origin,
                      struct text *why);
bool cases_from_file(struct case_list *list, const char *path, struct text *why);

/* Lines that the program itself has written: it ends if one is bad. */
void cases_built_in(struct case_list *list, const char *lines);

void cases_append(struct case_list *list, const struct blas_case *added);

/* One a line, for --list. */
void cases_print(const struct case_list *list);

bool case_matches(const struct blas_case *filter, const struct blas_case *c);

/* The given cases, with each filter replaced by the built-in cases that it matches; or all of
 * those, if none is given. Takes over `built_in`, and ends the program if a filter matches none. */
struct case_list cases_picked(const struct case_list *given, struct case_list built_in);

bool case_set_solver(struct blas_case *c, const char *solver, struct text *why);

static inline struct text case_text(const struct blas_case *c) {
  struct text text;
  _Static_assert(sizeof text.chars > MAX_CASE_BYTES, "a text holds a case");
  ab_write_case(c, text.chars);
  return text;
}
