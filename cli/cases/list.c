/* Lists of cases, from the command line and from files. */
#include "cases/case.h"

#include "support/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

void cases_append(struct case_list *list, const struct blas_case *added) {
  if (list->count == list->capacity) {
    list->capacity = 2 * list->capacity + 16;
    list->cases = reallocate(list->cases, list->capacity, sizeof *added);
  }
  list->cases[list->count++] = *added;
}

void cases_print(const struct case_list *list) { FOR_EACH_CASE(c, list) puts(case_text(c).chars); }

bool case_matches(const struct blas_case *filter, const struct blas_case *c) {
  return filter->is_filter && c->routine == filter->routine &&
         (!filter->type || c->type == filter->type) && (!filter->batch || c->batch);
}

struct case_list cases_picked(const struct case_list *given, struct case_list built_in) {
  struct case_list list = {0};
  if (!given->count) return built_in;
  for (size_t i = 0; i < given->count; i++) {
    const struct blas_case *wanted = &given->cases[i];
    size_t count_before = list.count;
    if (!wanted->is_filter) cases_append(&list, wanted);
    for (size_t j = 0; wanted->is_filter && j < built_in.count; j++) {
      const struct blas_case *c = &built_in.cases[j];
      if (case_matches(wanted, c)) cases_append(&list, c);
    }
    if (list.count == count_before)
      fail(EXIT_USAGE, "there is no built-in case of %s; give a size, as in: %s 1024",
           case_text(wanted).chars, case_text(wanted).chars);
  }
  free(built_in.cases);
  return list;
}

bool cases_from_arguments(struct case_list *list, int count, char **arguments, struct text *why) {
  char line[MAX_LINE_BYTES + 2] = ""; /* a byte to spare, so that too long a line is noticed */
  for (int i = 0; i < count; i++) {
    /* The shell has taken the quotes from solver="name parameter=1". */
    bool lost_quotes = !strncasecmp(arguments[i], "solver=", 7) && !strchr(arguments[i], '"');
    size_t used = strlen(line);
    snprintf(line + used, sizeof line - used, lost_quotes ? "\"%s\" " : "%s ", arguments[i]);
  }
  return cases_from_line(list, line, why);
}

bool cases_from_lines(struct case_list *list, const char *lines, const char *origin,
                      struct text *why) {
  for (size_t line_number = 1; *lines; line_number++) {
    char line[MAX_LINE_BYTES + 2];
    size_t length = strcspn(lines, "\r\n"), first = list->count;
    snprintf(line, sizeof line, "%.*s", (int)length, lines);
    bool is_read = cases_from_line(list, line, why);
    for (size_t i = first; is_read && i < list->count; i++)
      if (list->cases[i].is_filter)
        is_read = REFUSE(why, "%s needs a size", list->cases[i].routine->name);
    if (!is_read) return REFUSE(why, "%s:%zu: %s", origin, line_number, why->chars);
    lines += length;
    if (*lines) lines += strncmp(lines, "\r\n", 2) ? 1 : 2;
  }
  return true;
}

void cases_built_in(struct case_list *list, const char *lines) {
  struct text why;
  if (!cases_from_lines(list, lines, "built-in cases", &why)) fail(EXIT_FAILURE, "%s", why.chars);
}

bool cases_from_file(struct case_list *list, const char *path, struct text *why) {
  static const char byte_order_mark[] = "\xEF\xBB\xBF";
  struct contents file;
  int cause = read_file(path, &file);
  size_t first = list->count, skipped = strncmp(file.bytes, byte_order_mark, 3) ? 0 : 3;
  bool is_read;
  if (cause == EFBIG)
    is_read = REFUSE(why, "%s: over %d MiB", path, MAX_FILE_BYTES >> 20);
  else if (cause)
    is_read = REFUSE(why, "%s: %s", path, strerror(cause));
  else if (strlen(file.bytes) != file.size)
    is_read = REFUSE(why, "%s: holds zero bytes; if it is UTF-16, save it as UTF-8", path);
  else
    is_read = cases_from_lines(list, file.bytes + skipped, path, why);
  if (is_read && list->count == first) is_read = REFUSE(why, "%s: holds no case", path);
  free(file.bytes);
  return is_read;
}
