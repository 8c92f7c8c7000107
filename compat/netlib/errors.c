// A program may define xerbla_, cblas_xerbla or the two variables itself, and its own must win. So
// all four are reached through the dynamic linker, also from within this file.
#include "netlib/errors.h"

#include "common/tally.h"
#include "netlib/route/entry_point.h"

#include <cblas.h>

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int RowMajorStrg, CBLAS_CallFromC;

// The reference turns a row-major call round before it checks sizes, and leaves it to the handler
// to turn the position back.
static int unturned(int position, const char *name) {
  const entry_point *entry = find_entry_point(name);
  if (!entry || !position) return position;
  const routine *r = entry->routine;
  for (size_name size = SIZE_M; size < SIZE_COUNT; size++)
    if (r->size_positions[size][1] == position) return r->size_positions[size][0];
  for (int i = 0; i < r->operand_count; i++)
    if (r->operands[i].positions[1] == position) return r->operands[i].positions[0];
  return position;
}

static void default_cblas_xerbla(int position, const char *name, const char *format, ...) {
  if (RowMajorStrg) position = unturned(position, name);
  if (position) fprintf(stderr, "Parameter %d to routine %s was incorrect\n", position, name);
  va_list values;
  va_start(values, format);
  vfprintf(stderr, format, values);
  va_end(values);
  exit(255);
}

__attribute__((weak, alias("default_cblas_xerbla"))) void
cblas_xerbla(int position, const char *name, const char *format, ...);

bool program_has_cblas_xerbla(void) {
  void (*volatile found)(int, const char *, const char *, ...) = cblas_xerbla;
  return found != default_cblas_xerbla;
}

// Callers in C often leave out the hidden length, so the name also ends at a space or a zero.
__attribute__((weak)) void xerbla_(const char *name, const int *position, size_t length) {
  int shown = 0;
  while ((size_t)shown < length && shown < 32 && isgraph((unsigned char)name[shown])) shown++;
  if (!CBLAS_CallFromC) {
    fprintf(stderr, "Parameter %d to routine %.*s was incorrect\n", *position, shown, name);
    return;
  }
  char cblas_name[40];
  snprintf(cblas_name, sizeof cblas_name, "cblas_%.*s", shown, name);
  for (char *letter = cblas_name; *letter; letter++)
    *letter = (char)tolower((unsigned char)*letter);
  cblas_xerbla(*position + 1, cblas_name, "");
}

void xerbla_array_(const char *letters, const int *count, const int *position) {
  char name[33];
  snprintf(name, sizeof name, "%-32.*s", *count > 0 ? *count : 0, letters);
  xerbla_(name, position, 32);
}

static void call_xerbla(const char *stem, int cblas_position) {
  char name[8] = "      ";
  for (int i = 0; i < 7 && stem[i] && stem[i] != '_'; i++)
    name[i] = (char)(stem[i] >= 'a' ? stem[i] - 'a' + 'A' : stem[i]);
  xerbla_(name, &(int){cblas_position - 1}, strlen(name));
}

// The positions of the first bad size, leading dimension or increment, or null.
static const uint8_t *first_bad_number(const arguments *a) {
  const routine *r = a->routine;
  const int turned = is_row_major(a);
  const uint8_t *first = NULL;
  for (size_name size = SIZE_M; size < SIZE_COUNT; size++)
    if (has_size(a, size) && a->sizes[size] < 0 &&
        (!first || r->size_positions[size][turned] < first[turned]))
      first = r->size_positions[size];
  for (int i = 0; i < r->operand_count; i++)
    if (has_bad_step(a, i) && (!first || r->operands[i].positions[turned] < first[turned]))
      first = r->operands[i].positions;
  return first;
}

bool report_bad_argument(const char *name, const arguments *a) {
  option bad_option = unknown_option(a);
  if (!bad_option && has_foreign_transpose(a)) bad_option = OPTION_TRANS_A;
  const uint8_t *positions = bad_option ? NULL : first_bad_number(a);
  if (!bad_option && !positions) return false;
  tally_call(name, "refused: a bad argument"); // now, since the handler may not return

  const int option_position = a->routine->option_positions[bad_option];
  static const char prefix[] = "cblas_";
  if (strncmp(name, prefix, strlen(prefix)) != 0) {
    call_xerbla(name, positions ? positions[0] : option_position);
    return true;
  }
  CBLAS_CallFromC = 1;
  RowMajorStrg = is_row_major(a);
  if (positions) {
    call_xerbla(name + strlen(prefix), positions[is_row_major(a)]);
  } else {
    cblas_xerbla(option_position, name, "The option cannot be %d\n", a->options[bad_option]);
  }
  CBLAS_CallFromC = RowMajorStrg = 0;
  return true;
}
