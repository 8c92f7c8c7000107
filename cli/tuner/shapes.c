/* A choice is found on one shape. These are the other shapes that it must prove itself on. */
#include "tuner/tuner.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Sizes that differ by a multiple of this are aligned alike, in any type. */
enum { GRAIN = 16 };

/* A case's sizes, and then its batch. */
struct extents {
  int64_t *at[MAX_SIZES];
  int count;
};

static struct extents extents_of(struct blas_case *c) {
  struct extents e = {0};
  for (const char *letter = c->routine->sizes; *letter; letter++)
    e.at[e.count++] = size_of(c, *letter);
  if (c->batch) e.at[e.count++] = &c->batch;
  return e;
}

/* Comes as near to the sizes as it can without changing the decision's variant. */
static struct blas_case resized(struct planner *planner, struct blas_case c,
                                const anyblas_decision *d, const int64_t sizes[]) {
  struct extents e = extents_of(&c);
  for (int i = 0; i < e.count; i++) {
    int64_t residue = *e.at[i] % GRAIN, grains = (sizes[i] - residue + GRAIN / 2) / GRAIN;
    if (*e.at[i] > GRAIN) *e.at[i] = residue + GRAIN * (grains > 0 ? grains : 1);
  }
  for (int i = 0; i < e.count; i++) {
    int64_t aligned = *e.at[i];
    if (aligned > 1) *e.at[i] = sizes[i];
    if (!decision_like(planner, &c, d)) *e.at[i] = aligned;
  }
  return c;
}

/* ---- Ragged shapes -------------------------------------------------------------------------- */

enum { CHECKS = 3 };

/* For one, two and three sizes. The last two levels, at 0, are a quarter and all of the case. */
static const int64_t ragged_sizes[3][CHECKS + 2][3] = {
    {{7}, {1031}, {300007}},
    {{7, 11}, {139, 67}, {523, 1031}},
    {{7, 64, 7}, {67, 139, 75}, {283, 151, 523}}};

static struct blas_case ragged_case(struct planner *planner, struct blas_case c,
                                    const anyblas_decision *d, int level) {
  struct extents e = extents_of(&c);
  int size_count = e.count - (c.batch > 0);
  /* The one size of a square matrix counts twice. */
  const int64_t *wanted =
      ragged_sizes[size_count == 1 && routine_takes(c.routine, A) ? 1 : size_count - 1][level];
  int64_t sizes[MAX_SIZES] = {0};
  for (int i = 0; i < e.count; i++) {
    int64_t size = level >= CHECKS  ? *e.at[i] / (level == CHECKS ? 4 : 1) - 3
                   : i < size_count ? wanted[i]
                                    : 3;
    sizes[i] = size > 1 && size < *e.at[i] ? size : *e.at[i];
  }
  if (level % 2 && routine_takes(c.routine, BETA) && c.beta == 0) c.beta = 0.5;
  return resized(planner, c, d, sizes);
}

bool check_job_for(struct tuner *tuner, const struct blas_case *c, const anyblas_decision *d,
                   const anyblas_choice *choice, struct job *job) {
  struct planner *planner = &tuner->planner;
  struct text words = choice_text(d, choice, false), why;
  /* A part is checked through a record, since a forced solver would take the whole call too. */
  struct text record = d->is_whole ? text_of("%s", "") : text_of("%s * %s", d->kind, words.chars);
  struct blas_case forced = *c;
  if (!planner_use(planner, record.chars) ||
      (d->is_whole && !case_set_solver(&forced, words.chars, &why)))
    return false;
  *job = job_for(JOB_CHECK, "", record.chars);
  int count = 0;
  for (int level = 0; level < CHECKS + 2 && count < (level < CHECKS ? CHECKS : 2); level++) {
    struct blas_case ragged = ragged_case(planner, forced, d, level);
    const anyblas_decision *found = decision_like(planner, &ragged, d);
    if (!found || (!d->is_whole && !strstr(found->origin, "anyblas_set_tuning"))) continue;
    size_t used = strlen(job->subject);
    snprintf(job->subject + used, sizeof job->subject - used, "%s\n", case_text(&ragged).chars);
    count++;
  }
  return count > 0;
}

/* ---- Other cases of the run ------------------------------------------------------------------ */

static bool is_no_slower(struct tuner *tuner, const struct blas_case *c, const char *record) {
  struct text why;
  return verify(tuner, c, record, &why) &&
         compare_records(tuner, c, "", record, TO_COVER).is_accepted;
}

static uint64_t hash_of_plan(struct planner *planner, const struct blas_case *c) {
  struct text why;
  if (planner_plan(planner, c, 0, &why)) return 0;
  return XXH3_64bits(planner->report, strlen(planner->report));
}

bool spares_other_cases(struct tuner *tuner, const struct blas_case *c, const char *record) {
  const struct case_list *list = &tuner->cases;
  uint64_t *plans = allocate(list->count, sizeof *plans);
  planner_use(&tuner->planner, "");
  for (size_t i = 0; i < list->count; i++)
    plans[i] = hash_of_plan(&tuner->planner, &list->cases[i]);
  bool spares = planner_use(&tuner->planner, record);
  for (size_t i = 0; spares && i < list->count; i++)
    if (&list->cases[i] != c && plans[i] != hash_of_plan(&tuner->planner, &list->cases[i]))
      spares = is_no_slower(tuner, &list->cases[i], record);
  free(plans);
  return spares;
}

/* ---- Classes --------------------------------------------------------------------------------- */

/* A class reaches this factor below and above the case. The first lets powers of two all but meet.
 */
static const double spreads[] = {1.4, 1.15};
enum { GRID_SIDE = 4, MOST_PROBES = (1 << MAX_SIZES) + 2 };

struct class {
  struct blas_case probes[MOST_PROBES];
  int probe_count;
  int64_t least[MAX_SIZES], most[MAX_SIZES];
  int size_count;
};

/* Each place is from -1 to 1. */
static struct blas_case case_in_class(struct planner *planner, struct blas_case c,
                                      const anyblas_decision *d, double spread,
                                      const double places[]) {
  struct extents e = extents_of(&c);
  int64_t sizes[MAX_SIZES] = {0};
  for (int i = 0; i < e.count; i++)
    sizes[i] = *e.at[i] > GRAIN ? llround((double)*e.at[i] * pow(spread, places[i])) | 1 : *e.at[i];
  return resized(planner, c, d, sizes);
}

/* Where the present kernel changes, the library's model or an earlier record knows something that
 * was not measured here. So a class is only made where it stays the same. */
static const anyblas_decision *decision_if_alike(struct planner *planner, const struct blas_case *c,
                                                 const anyblas_decision *d) {
  const anyblas_decision *found = decision_like(planner, c, d);
  if (!found) return NULL;
  return strcmp(kernel_text(found, &found->choice).chars, kernel_text(d, &d->choice).chars) ? NULL
                                                                                            : found;
}

static bool is_uniform(struct planner *planner, struct blas_case c, const anyblas_decision *d,
                       double spread) {
  int count = extents_of(&c).count;
  for (int point = 0; point < (int)pow(GRID_SIDE, count); point++) {
    double places[MAX_SIZES] = {0};
    for (int i = 0, rest = point; i < count; i++, rest /= GRID_SIDE)
      places[i] = rest % GRID_SIDE * 2.0 / (GRID_SIDE - 1) - 1;
    struct blas_case there = case_in_class(planner, c, d, spread, places);
    if (!decision_if_alike(planner, &there, d)) return false;
  }
  return true;
}

/* The class is the smallest box round its probes. */
static bool add_probe(struct planner *planner, struct class *class, struct blas_case probe,
                      const anyblas_decision *d) {
  const anyblas_decision *found = decision_if_alike(planner, &probe, d);
  if (!found) return false;
  for (int i = 0; i < found->size_count; i++) {
    if (!class->least[i] || found->sizes[i] < class->least[i]) class->least[i] = found->sizes[i];
    if (found->sizes[i] > class->most[i]) class->most[i] = found->sizes[i];
  }
  if (found->size_count > class->size_count) class->size_count = found->size_count;
  for (int i = 0; i < class->probe_count; i++)
    if (!strcmp(case_text(&class->probes[i]).chars, case_text(&probe).chars)) return true;
  class->probes[class->probe_count++] = probe;
  return true;
}

/* Every corner, the smallest first; and two places within, one of which reads its output. */
static bool choose_probes(struct planner *planner, struct class *class, struct blas_case c,
                          const anyblas_decision *d, double spread) {
  static const double within[2][MAX_SIZES] = {{0.3, 0.15, -0.45, 0.2}, {-0.35, 0.55, 0.4, -0.6}};
  int count = extents_of(&c).count;
  for (int corner = 0; corner < 1 << count; corner++) {
    double places[MAX_SIZES] = {0};
    for (int i = 0; i < count; i++) places[i] = corner >> i & 1 ? 1 : -1;
    if (!add_probe(planner, class, case_in_class(planner, c, d, spread, places), d)) return false;
  }
  if (!add_probe(planner, class, case_in_class(planner, c, d, spread, within[0]), d)) return false;
  if (routine_takes(c.routine, BETA) && c.beta == 0) c.beta = 0.5;
  return add_probe(planner, class, case_in_class(planner, c, d, spread, within[1]), d);
}

static struct text record_for_class(const struct class *class, const anyblas_decision *d,
                                    const char *choice) {
  struct text record = text_of("%s", d->kind);
  for (int i = 0; i < class->size_count; i++) {
    text_append(&record, "%c%" PRId64, i ? 'x' : ' ', class->least[i]);
    if (class->most[i] > class->least[i]) text_append(&record, "..%" PRId64, class->most[i]);
  }
  text_append(&record, " %s", choice);
  return record;
}

struct text class_record(struct tuner *tuner, const struct blas_case *c, const anyblas_decision *d,
                         const char *choice) {
  struct planner *planner = &tuner->planner;
  for (size_t i = 0; i < COUNT_OF(spreads) && !workers_must_stop(&tuner->workers); i++) {
    struct class class = {0};
    planner_use(planner, "");
    if (!is_uniform(planner, *c, d, spreads[i]) ||
        !choose_probes(planner, &class, *c, d, spreads[i]))
      continue;
    struct text record = record_for_class(&class, d, choice);
    int passed = 0;
    while (passed < class.probe_count && is_no_slower(tuner, &class.probes[passed], record.chars))
      passed++;
    if (passed == class.probe_count && spares_other_cases(tuner, c, record.chars)) return record;
  }
  return (struct text){""};
}
