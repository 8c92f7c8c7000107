/* A case is one call in words, such as "trsm f64 4096x512 right lower t unit".
 * docs/program.md has the grammar. */
#ifndef CLI_CASE_H
#define CLI_CASE_H

#include "cases/routine.h"

enum { MAX_CASES = 100000, MAX_LINE_BYTES = 1000, MAX_SOLVER_BYTES = 255 };

struct blas_case {
  const struct routine *routine;
  anyblas_type type, output_type;
  anyblas_type result_type; /* of a reduction; 0 for the usual */
  int64_t m, n, k;          /* 1 where the routine has none */
  char transposes[3];       /* n, t or c, for each that the routine takes */
  bool row_major, right, lower, unit, flip;
  int64_t batch; /* 0: not a batch */
  int64_t offset, ld_padding, increment;
  /* Of single operands, on top of those: offsets and paddings add, and increments multiply. */
  struct {
    int64_t offset, ld_padding, increment;
  } own[OPERAND_END];
  int64_t band, kl, ku; /* a general band has kl and ku */
  int64_t filter, filters, images, pad, stride, dilation;
  number alpha, beta;
  uint32_t math;     /* a call flag */
  bool has_fused[4]; /* each vector from ROW_SCALE on */
  anyblas_activation activation;
  char solver[MAX_SOLVER_BYTES + 1];
  /* A routine and perhaps a type (else 0) with no size. It stands for the cases that match. */
  bool is_filter;
};

struct case_list {
  struct blas_case *cases; /* free() it */
  size_t count, capacity;
};

#define FOR_EACH_CASE(c, list)                                                                     \
  for (const struct blas_case *(c) = (list)->cases; (c) && (c) < (list)->cases + (list)->count;    \
       (c)++)

/* With no type, sizes of 1 and every default. */
struct blas_case usual_case(const struct routine *routine);

/* These add every case that the ranges and lists in their input stand for. */
bool cases_from_line(struct case_list *list, const char *line, struct text *why);
bool cases_from_arguments(struct case_list *list, int count, char **arguments, struct text *why);
/* One case a line, and no filters. `origin` names the text in messages. */
bool cases_from_lines(struct case_list *list, const char *lines, const char *origin,
                      struct text *why);
bool cases_from_file(struct case_list *list, const char *path, struct text *why);

void cases_append(struct case_list *list, const struct blas_case *added);

bool case_matches(const struct blas_case *filter, const struct blas_case *c);

/* The given cases, with each filter replaced by the built-in cases that it matches; or all of
 * those, if none is given. Takes over `built_in`, and ends the program if a filter matches none. */
struct case_list cases_picked(const struct case_list *given, struct case_list built_in);

bool case_set_solver(struct blas_case *c, const char *solver, struct text *why);

int64_t case_increment(const struct blas_case *c, enum symbol vector);

/* The shortest usual spelling, which parses to the same case. */
struct text case_text(const struct blas_case *c);

/* One of the form's sizes: 'm', 'n' or 'k'. */
int64_t case_size(const struct blas_case *c, char letter);

#endif
