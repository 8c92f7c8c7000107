#include "base/settings.h"

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/text.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MIB = 1 << 20, DEFAULT_SCRATCH_MIB = 256, DEFAULT_CACHE_MIB = 256 };

static once read_once = ONCE_INIT;
static settings current;
static _Atomic int64_t scratch_limit;
static _Thread_local const char *thread_build_options;

static const char *value_of(const char *name) {
  const char *value = getenv(name);
  return value ? value : "";
}

static void note_bad_value(const char *name, const char *wanted) {
  snprintf(current.error, sizeof current.error, "%s is \"%.40s\", but must be %s", name,
           value_of(name), wanted);
}

static bool read_switch(const char *name, bool otherwise) {
  static const char *const off_then_on[] = {"0", "1", "off", "on", "no", "yes", "false", "true"};
  const char *value = value_of(name);
  for (int i = 0; i < COUNT_OF(off_then_on); i++)
    if (ab_equals_nocase(value, strlen(value), off_then_on[i])) return i % 2 == 1;
  if (*value) note_bad_value(name, "0 or 1");
  return otherwise;
}

static uint32_t read_math(void) {
  const char *value = value_of("ANYBLAS_MATH");
  if (ab_equals_nocase(value, strlen(value), "split")) return ANYBLAS_MATH_SPLIT;
  if (ab_equals_nocase(value, strlen(value), "tf32")) return ANYBLAS_MATH_TF32;
  if (*value && !ab_equals_nocase(value, strlen(value), "plain"))
    note_bad_value("ANYBLAS_MATH", "plain, split or tf32");
  return ANYBLAS_MATH_PLAIN;
}

static int64_t read_mebibytes(const char *name, int64_t otherwise) {
  const char *value = value_of(name);
  if (!*value) return otherwise * MIB;
  char *end = NULL;
  const int64_t count = strtoll(value, &end, 10);
  if (!*end && count >= 0) return saturated_multiply(count, MIB);
  note_bad_value(name, "a whole number of mebibytes");
  return otherwise * MIB;
}

static void read_text(const char *name, char *to, size_t room, const char *wanted) {
  if ((size_t)snprintf(to, room, "%s", value_of(name)) >= room) note_bad_value(name, wanted);
}

// A variable, and the path below the folder that it names.
typedef struct place {
  const char *variable, *below;
} place;

static const place cache_places[] = {{"ANYBLAS_CACHE_DIR", ""},
#if defined(_WIN32)
                                     {"LOCALAPPDATA", "/anyblas/cache"},
#elif defined(__APPLE__)
                                     {"HOME", "/Library/Caches/anyblas"},
#else
                                     {"XDG_CACHE_HOME", "/anyblas"},
                                     {"HOME", "/.cache/anyblas"},
#endif
                                     {0}};
static const place tuning_places[] = {{"ANYBLAS_TUNING_DIR", ""},
#if defined(_WIN32)
                                      {"LOCALAPPDATA", "/anyblas/tuning"},
#elif defined(__APPLE__)
                                      {"HOME", "/Library/Application Support/anyblas"},
#else
                                      {"XDG_CONFIG_HOME", "/anyblas"},
                                      {"HOME", "/.config/anyblas"},
#endif
                                      {0}};

// Takes the first place whose variable is set.
static void read_path(const place *places, char path[PATH_BYTES]) {
  while (places->variable && !*value_of(places->variable)) places++;
  if (places->variable &&
      snprintf(path, PATH_BYTES, "%s%s", value_of(places->variable), places->below) >= PATH_BYTES)
    note_bad_value(places->variable, "a path of under 1000 bytes");
}

static void read_environment(void) {
  current.log = read_switch("ANYBLAS_LOG", false);
  current.shipped_tuning = read_switch("ANYBLAS_SHIPPED_TUNING", true);
  if (read_switch("ANYBLAS_STRICT", false)) current.call_flags |= ANYBLAS_STRICT;
  if (read_switch("ANYBLAS_PORTABLE", false)) current.call_flags |= ANYBLAS_PORTABLE;
  current.math = read_math();
  scratch_limit = read_mebibytes("ANYBLAS_SCRATCH_MIB", DEFAULT_SCRATCH_MIB);
  current.cache_limit = read_mebibytes("ANYBLAS_CACHE_MIB", DEFAULT_CACHE_MIB);
  read_path((const place[]){{"ANYBLAS_TRACE", ""}, {0}}, current.trace_file);
  read_path(cache_places, current.cache_folder);
  read_path(tuning_places, current.tuning_folder);
  read_text("ANYBLAS_SOLVER", current.solver, sizeof current.solver, "under 512 characters");
  read_text("ANYBLAS_BUILD_OPTIONS", current.build_options, sizeof current.build_options,
            "under 1024 characters");
}

const settings *ab_settings(void) {
  run_once(&read_once, read_environment);
  return &current;
}

anyblas_status ab_check_settings(void) {
  const char *error = ab_settings()->error;
  return *error ? ab_fail(ANYBLAS_BAD_ARGUMENT, CL_SUCCESS, "", "%s", error) : ANYBLAS_OK;
}

int64_t ab_scratch_limit(void) {
  run_once(&read_once, read_environment);
  return scratch_limit;
}

int64_t ab_exchange_scratch_limit(int64_t bytes) {
  run_once(&read_once, read_environment);
  return atomic_exchange(&scratch_limit, bytes);
}

const char *ab_build_options(void) {
  return thread_build_options ? thread_build_options : ab_settings()->build_options;
}

const char *ab_exchange_build_options(const char *options) {
  const char *former = thread_build_options;
  thread_build_options = options;
  return former;
}
