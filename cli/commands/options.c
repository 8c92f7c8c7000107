/* The values of options that several commands take. */
#include "commands/command.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

void apply_solver_option(const struct options *options, const struct case_list *list) {
  struct text why;
  for (size_t i = 0; options->solver && i < list->count; i++)
    if (!*list->cases[i].solver && !case_set_solver(&list->cases[i], options->solver, &why))
      fail(EXIT_USAGE, "%s", why.chars);
}

double number_option(const char *name, const char *value, double least, double most) {
  char *end;
  double read = strtod(value, &end);
  if (end == value || *end || !(read >= least && read <= most))
    fail(EXIT_USAGE, "--%s takes a number from %.0f to %.0f, not '%s'", name, least, most, value);
  return read;
}

struct workers workers_wanted(const struct options *options, const struct device *device) {
  double count = options->jobs ? number_option("jobs", options->jobs, 1, MAX_WORKERS) : 0;
  return workers_for(device, options->self, options->portable, (size_t)count);
}

unsigned types_wanted(const struct options *options) {
  const char *list = options->type;
  if (!list) return ~0U;
  unsigned wanted = 0;
  do {
    struct text name = text_of("%.*s", (int)strcspn(list, ","), list);
    struct text lower = name;
    for (char *letter = lower.chars; *letter; letter++)
      *letter = (char)tolower((unsigned char)*letter);
    anyblas_type type = ab_find_type(lower.chars);
    if (!type)
      fail(EXIT_USAGE, "unknown type '%s'; --type takes a list such as f32,f16", name.chars);
    wanted |= type_bit(type);
    list += strlen(name.chars);
  } while (*list++);
  return wanted;
}
