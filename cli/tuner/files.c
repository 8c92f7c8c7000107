#include "support/files.h"
#include "tuner/tuner.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char VERSION_LINE[] = "anyblas-tuning 1";

static struct path path_with(const struct device *device, const char *suffix) {
  const char *folder = storage_of_library().tuning_folder;
  if (!*folder) fail(EXIT_FAILURE, "there is no home folder for records: set ANYBLAS_TUNING_DIR");
  char name[128] = "";
  size_t length = 0;
  for (const char *at = device->name.chars; *at && length < sizeof name - 1; at++)
    if (isalnum((unsigned char)*at))
      name[length++] = (char)tolower((unsigned char)*at);
    else if (length && name[length - 1] != '-')
      name[length++] = '-';
  if (length && name[length - 1] == '-') name[--length] = 0;
  struct path path;
  snprintf(path.chars, sizeof path.chars, "%s/%s.%s", folder, length ? name : "device", suffix);
  return path;
}

struct path records_path(const struct device *device) {
  return path_with(device, "tuning");
}

static size_t length_with_end(const char *line, const char *end) {
  const char *at = line;
  while (at < end && *at != '\r' && *at != '\n') at++;
  return (size_t)(at - line) + (at == end ? 0 : strncmp(at, "\r\n", 2) ? 1 : 2);
}

/* ---- Records --------------------------------------------------------------------------------- */

/* The first words of a line, up to any comment, with one space between them. */
static struct text first_words(const char *line, int count) {
  struct text words = {""};
  for (size_t length; count-- && (length = strcspn(line += strspn(line, " \t"), " \t#\r\n"));
       line += length)
    text_append(&words, "%s%.*s", *words.chars ? " " : "", (int)length, line);
  return words;
}

struct addition {
  struct text heading;
  const char *record, *comment; /* null for none */
};

static void add_record(FILE *to, struct contents old, const void *user) {
  const struct addition *added = user;
  const char *record = added->record ? added->record : "#";
  const int key_words = strcmp(first_words(record, 1).chars, "costs") ? 4 : 1;
  struct text key = first_words(record, key_words);
  bool has_version = false, is_our_section = false;
  const char *line = old.bytes, *end = line + old.size;
  for (size_t length; (length = length_with_end(line, end)); line += length) {
    struct text words = first_words(line, -1);
    has_version |= strcasestr(words.chars, "anyblas-tuning") != NULL;
    if (*words.chars == '[') is_our_section = !strcasecmp(words.chars, added->heading.chars);
    if (memchr(line, 0, length)) is_our_section = false; /* it may be a damaged heading */
    if (is_our_section && added->record &&
        !strcasecmp(first_words(line, key_words).chars, key.chars))
      continue;
    fwrite(line, 1, length, to);
    if (line[length - 1] != '\r' && line[length - 1] != '\n') fputc('\n', to);
  }
  if (!has_version) fprintf(to, "%s\n", VERSION_LINE);
  if (!added->record) return;
  if (!is_our_section) fprintf(to, "\n%s\n", added->heading.chars);
  fprintf(to, "%s # %s\n", added->record, added->comment);
}

void save_record(const struct device *device, const char *record, const char *comment) {
  struct text heading = text_of("[device %s]", first_words(device->name.chars, -1).chars);
  edit_file(records_path(device).chars, add_record, &(struct addition){heading, record, comment});
}

static void note_refusal(const char *line, void *user) {
  const struct path *path = user;
  const char *named = strstr(line, path->chars);
  if (named && strstr(line, "tuning: skipped ") == line &&
      !strncmp(named + strlen(path->chars), ": ", 2))
    fail(EXIT_FAILURE, "%s", named);
}

void require_records_file(const struct device *device) {
  struct path path = records_path(device);
  anyblas_set_log(note_refusal, &path);
  anyblas_set_tuning(device->id, NULL);
  anyblas_set_log(NULL, NULL);
  save_record(device, NULL, NULL);
}

/* ---- Resuming -------------------------------------------------------------------------------- */

char *read_done_cases(const struct device *device) {
  struct path path = path_with(device, "done");
  struct contents done;
  int cause = read_file(path.chars, &done);
  if (cause && cause != ENOENT) fail(EXIT_FAILURE, "%s: %s", path.chars, strerror(cause));
  return done.bytes;
}

bool is_done_case(const char *done, const struct blas_case *c) {
  return strstr(done, text_of("\n%s\n", case_text(c).chars).chars);
}

static void add_case(FILE *to, struct contents old, const void *user) {
  fprintf(to, "%s%s\n", *old.bytes ? old.bytes : "# Tuned by runs that did not finish.\n",
          case_text(user).chars);
}

void note_done_case(const struct device *device, const struct blas_case *c) {
  edit_file(path_with(device, "done").chars, add_case, c);
}

static void drop_cases(FILE *to, struct contents old, const void *user) {
  const struct case_list *list = user;
  char *kept = copy_of(old.bytes);
  for (size_t i = 0; i < list->count; i++) {
    struct text line = text_of("\n%s\n", case_text(&list->cases[i]).chars);
    for (char *at; (at = strstr(kept, line.chars));) {
      const char *rest = at + strlen(line.chars);
      memmove(at + 1, rest, strlen(rest) + 1);
    }
  }
  if (kept[length_with_end(kept, kept + strlen(kept))]) fputs(kept, to);
  free(kept);
}

void forget_done_cases(const struct device *device, const struct case_list *list) {
  edit_file(path_with(device, "done").chars, drop_cases, list);
}
