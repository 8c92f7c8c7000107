#include "plan/tuning_text.h"

#include "base/error.h"
#include "base/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BAD_RECORD(...) ab_fail(ANYBLAS_BAD_ARGUMENT, CL_SUCCESS, "records", __VA_ARGS__)

// ---- Lines and words

typedef struct reader {
  const char *rest, *end;
  int number;
  char line[MAX_TUNING_LINE + 1]; // without its comment
  bool is_too_long, has_zero_byte;
} reader;

// Editors and web pages bring in no-break spaces, and joined files have byte order marks within.
static size_t length_of_blank(const reader *r) {
  const size_t left = (size_t)(r->end - r->rest);
  if (left >= 3 && memcmp(r->rest, "\xEF\xBB\xBF", 3) == 0) return 3;
  if (left >= 2 && memcmp(r->rest, "\xC2\xA0", 2) == 0) return 2;
  return *r->rest == ' ' || *r->rest == '\t' || !*r->rest;
}

static bool is_at_line_end(const reader *r) {
  return r->rest == r->end || *r->rest == '\r' || *r->rest == '\n';
}

// Leaves one space between words, and none at the ends.
static void take_line(reader *r) {
  size_t length = 0;
  r->is_too_long = r->has_zero_byte = false;
  for (bool after_blank = false; !is_at_line_end(r) && *r->rest != '#';) {
    const size_t blank = length_of_blank(r), added = after_blank && length ? 2 : 1;
    r->has_zero_byte |= !*r->rest;
    r->is_too_long |= !blank && length + added > MAX_TUNING_LINE;
    if (!blank && !r->is_too_long) {
      if (added == 2) r->line[length++] = ' ';
      r->line[length++] = *r->rest;
    }
    after_blank = blank;
    r->rest += blank ? blank : 1;
  }
  r->line[length] = '\0';
  while (!is_at_line_end(r)) r->rest++;
  if (r->rest < r->end) r->rest += r->end - r->rest > 1 && memcmp(r->rest, "\r\n", 2) == 0 ? 2 : 1;
  r->number++;
}

// Skips lines that hold only blanks or a comment.
static bool next_line(reader *r) {
  while (r->rest < r->end) {
    take_line(r);
    if (r->line[0] || r->has_zero_byte) return true;
  }
  return false;
}

typedef struct word {
  const char *start;
  int length;
} word;

static word take_word(const char **at) {
  const char *start = *at + (**at == ' ');
  *at = start + strcspn(start, " ");
  return (word){start, (int)(*at - start)};
}

static bool is_word(word w, const char *name) {
  return ab_equals_nocase(w.start, (size_t)w.length, name);
}

// ---- One record

static anyblas_status parse_family(word w, problem_kind *kind) {
  for (*kind = PROBLEM_NOTHING; *kind < PROBLEM_KINDS; ++*kind)
    if (ab_size_count(*kind) && is_word(w, ab_families[*kind]->name)) return ANYBLAS_OK;
  return BAD_RECORD("\"%.*s\" is not a family, such as gemm or gemv", w.length, w.start);
}

static anyblas_status parse_type(word w, anyblas_type *type) {
  for (*type = ANYBLAS_F16; *type < FORMAT_COUNT; ++*type)
    if (is_word(w, type_name(*type))) return ANYBLAS_OK;
  *type = 0;
  if (is_word(w, "*")) return ANYBLAS_OK;
  return BAD_RECORD("\"%.*s\" is not a type, such as f32 or *", w.length, w.start);
}

static bool take_size(const char **at, int64_t *size) {
  if (**at < '1' || **at > '9') return false;
  char *end = NULL;
  *size = strtoll(*at, &end, 10);
  *at = end;
  return *size <= SIZE_LIMIT;
}

// 64, 48..95, 48.. or *
static bool take_range(const char **at, int64_t *least, int64_t *most) {
  *least = 1;
  *most = SIZE_LIMIT;
  if (**at == '*') return ++*at, true;
  if (!take_size(at, least)) return false;
  if (strncmp(*at, "..", 2) != 0) return *most = *least, true;
  *at += 2;
  return **at < '0' || **at > '9' || (take_size(at, most) && *most >= *least);
}

static anyblas_status parse_sizes(word w, problem_kind kind, record *to) {
  const bool is_any = is_word(w, "*");
  for (int i = 0; i < MAX_SIZES; i++) to->least[i] = 1, to->most[i] = is_any ? SIZE_LIMIT : 1;
  if (is_any) return ANYBLAS_OK;
  const int wanted = ab_size_count(kind);
  const char *at = w.start;
  for (int i = 0; i <= wanted && take_range(&at, &to->least[i], &to->most[i]); i++) {
    if (at == w.start + w.length && i + 1 >= wanted) return ANYBLAS_OK;
    if (*at != 'x' && *at != 'X') break;
    at++;
  }
  return BAD_RECORD(
      "\"%.*s\" is not a shape of %s: it takes %d of 64, 48..95, 48.. or *, joined by x", w.length,
      w.start, ab_families[kind]->name, wanted);
}

static anyblas_status parse_choice(const char *at, problem_kind kind, solver_hint *to) {
  const char *rest = at;
  *to = (solver_hint){.kind = kind};
  if (is_word(take_word(&rest), "built-in") && !take_word(&rest).length) return ANYBLAS_OK;
  solver_hints parsed;
  TRY(ab_parse_hints(at, &parsed));
  if (parsed.count != 1) return BAD_RECORD("a record ends with one solver, or with built-in");
  if (parsed.list[0].kind != kind)
    return BAD_RECORD("%s is not a solver of %s", parsed.list[0].choice.solver->name,
                      ab_families[kind]->name);
  *to = parsed.list[0];
  return ANYBLAS_OK;
}

static anyblas_status parse_record(const char *at, record *to) {
  problem_kind kind = PROBLEM_NOTHING;
  TRY(parse_family(take_word(&at), &kind));
  TRY(parse_type(take_word(&at), &to->type));
  const word variant_word = take_word(&at);
  TRY(ab_parse_variant(kind, variant_word.start, (size_t)variant_word.length, &to->variant));
  TRY(parse_sizes(take_word(&at), kind, to));
  return parse_choice(at, kind, &to->hint);
}

// ---- Costs

enum { MOST_COST = 1000000000 };

// NAME=NUMBER, as often as it comes.
static anyblas_status parse_costs(const char *at, int64_t values[COST_COUNT]) {
  if (!*at) return BAD_RECORD("costs takes figures, such as memory_gbs=900");
  while (*at) {
    at += *at == ' ';
    const word name = {at, (int)strcspn(at, " =")};
    cost which = 0;
    while (which < COST_COUNT && !is_word(name, ab_cost_names[which])) which++;
    if (which == COST_COUNT)
      return BAD_RECORD("\"%.*s\" is not a cost, such as memory_gbs", name.length, name.start);
    at += name.length + (at[name.length] == ' ');
    const bool has_sign = *at == '=';
    if (has_sign) at += at[1] == ' ' ? 2 : 1;
    if (!has_sign || !take_size(&at, &values[which]) || values[which] > MOST_COST ||
        (*at && *at != ' '))
      return BAD_RECORD("%s takes a whole number from 1 to %d", ab_cost_names[which], MOST_COST);
  }
  return ANYBLAS_OK;
}

static void add_costs(records *to, const int64_t values[COST_COUNT], int rank) {
  for (cost which = 0; which < COST_COUNT; which++)
    if (values[which] && (!to->costs[which].value || rank <= to->costs[which].rank))
      to->costs[which] = (measured_cost){values[which], rank};
  to->has_costs = true;
}

// ---- Sections

enum { DEVICE, ARCHITECTURE, VENDOR, SCOPES, NO_SECTION = SCOPES, OTHER_DEVICE };

// [device NAME], [architecture NAME] or [vendor PART]. Below any other heading no record counts.
static anyblas_status parse_heading(char *line, const tuning_target *device, int *scope) {
  static const char *const keywords[SCOPES] = {"device", "architecture", "vendor"};
  const char *const names[SCOPES] = {device->device, device->architecture, device->vendor};
  char *last = line + strlen(line) - 1;
  const bool is_closed = *last == ']';
  if (is_closed) last[last[-1] == ' ' ? -1 : 0] = '\0';
  const char *at = line + 1;
  const word keyword = take_word(&at);
  for (int i = 0; i < SCOPES && is_closed && *at; i++) {
    if (!is_word(keyword, keywords[i])) continue;
    reader ours = {.rest = names[i], .end = names[i] + strlen(names[i])};
    take_line(&ours);
    if (i == VENDOR ? ab_contains_nocase(ours.line, at + 1)
                    : ab_equals_nocase(at + 1, strlen(at + 1), ours.line))
      *scope = i;
    return ANYBLAS_OK;
  }
  return BAD_RECORD("a heading is [device NAME], [architecture NAME] or [vendor NAME]");
}

static bool is_version_line(const char *line) {
  return is_word(take_word(&line), "anyblas-tuning");
}

static anyblas_status check_version(const char *line) {
  if (ab_equals_nocase(line, strlen(line), "anyblas-tuning 1")) return ANYBLAS_OK;
  return is_version_line(line) ? BAD_RECORD("this release reads only version 1 of the format")
                               : BAD_RECORD("it must begin with \"anyblas-tuning 1\"");
}

// ---- The whole text

static anyblas_status read_line(records *to, reader *r, const tuning_text *from,
                                const tuning_target *device, int *scope) {
  const bool is_heading = r->line[0] == '[', is_version = is_version_line(r->line);
  if (is_heading) *scope = OTHER_DEVICE;
  if (r->has_zero_byte) return BAD_RECORD("the line holds a zero byte");
  if (r->is_too_long) return BAD_RECORD("the line has over %d bytes", MAX_TUNING_LINE);
  if (is_heading) return parse_heading(r->line, device, scope);
  if (is_version) return check_version(r->line);
  record parsed = {.rank = (int)from->source * SCOPES + *scope};
  const char *rest = r->line;
  const bool is_costs = is_word(take_word(&rest), "costs");
  int64_t costs[COST_COUNT] = {0};
  TRY(is_costs ? parse_costs(rest, costs) : parse_record(r->line, &parsed));
  if (*scope == NO_SECTION) return BAD_RECORD("it needs a heading above it, such as [device NAME]");
  if (*scope == OTHER_DEVICE) return ANYBLAS_OK;
  if (!is_costs) return ab_add_record(to, parsed, from->name, r->number);
  add_costs(to, costs, parsed.rank);
  return ANYBLAS_OK;
}

// By its byte order mark, or by the zero half of its first two characters.
static bool is_utf_16(const tuning_text *from) {
  const char *b = from->bytes;
  return from->size >= 4 && (!memcmp(b, "\xFF\xFE", 2) || !memcmp(b, "\xFE\xFF", 2) ||
                             (!b[0] != !b[1] && !b[0] == !b[2] && !b[1] == !b[3]));
}

static anyblas_status check_whole(const tuning_text *from) {
  if (from->size > MAX_TUNING_BYTES)
    return BAD_RECORD("it has over %d MiB", MAX_TUNING_BYTES >> 20);
  if (from->source == FROM_PROGRAM) return ANYBLAS_OK;
  if (is_utf_16(from)) return BAD_RECORD("it seems to be UTF-16; save it as UTF-8");
  // A line with a zero byte is reported later. It may have been the version.
  reader r = {.rest = from->bytes, .end = from->bytes + from->size};
  bool is_damaged = false;
  while (next_line(&r) && r.has_zero_byte) is_damaged = true, r.line[0] = '\0';
  return (is_damaged ? is_version_line(r.line) : r.line[0]) ? check_version(r.line) : ANYBLAS_OK;
}

// Line 0 stands for the whole text.
static anyblas_status report_defect(const tuning_text *from, int line) {
  if (ab_last_error()->status == ANYBLAS_OUT_OF_MEMORY) return ANYBLAS_OUT_OF_MEMORY;
  char cause[512];
  snprintf(cause, sizeof cause, line ? ":%.0d: %.480s" : "%.0d: %.480s", line,
           ab_last_error()->message);
  if (from->source == FROM_PROGRAM) return BAD_RECORD("%s%s", from->name, cause);
  ab_log("tuning: skipped %s%s", from->name, cause);
  return ANYBLAS_OK;
}

anyblas_status ab_read_tuning(records *to, const tuning_text *from, const tuning_target *device) {
  if (check_whole(from)) return report_defect(from, 0);
  const size_t count_before = to->count;
  int scope = from->source == FROM_PROGRAM ? DEVICE : NO_SECTION;
  for (reader r = {.rest = from->bytes, .end = from->bytes + from->size}; next_line(&r);)
    if (read_line(to, &r, from, device, &scope)) TRY(report_defect(from, r.number));
  if (from->source != FROM_PROGRAM)
    ab_log("tuning: read %s; records for this device: %zu", from->name, to->count - count_before);
  return ANYBLAS_OK;
}
