#include "clblast/calls.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

const dialect clblast_dialect = {.no_double = CLBlastNoDoublePrecision,
                                 .other_failure = CLBlastUnknownError,
                                 .invalid_element = CLBlastInvalidVectorScalar,
                                 .small_element = CLBlastInsufficientMemoryScalar};

static char *build_options; // null unless CLBlast's variable is set

static void read_build_options(void) {
  const char *ours = getenv("ANYBLAS_BUILD_OPTIONS"), *theirs = getenv("CLBLAST_BUILD_OPTIONS");
  if (theirs && *theirs &&
      asprintf(&build_options, "%s%s%s", ours ? ours : "", ours ? " " : "", theirs) < 0)
    build_options = NULL;
}

const char *use_build_options(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_build_options);
  return build_options ? anyblas_set_build_options(build_options) : NULL;
}

void restore_build_options(const char **former) {
  if (build_options) anyblas_set_build_options(*former);
}

void adapt_operands(arguments *a) {
  for (int i = 0; i < a->routine->operand_count; i++) {
    placement *place = &a->operands[i];
    // Steps are unsigned here: one that looks negative is huge.
    if (place->step < 0) place->step = INT64_MAX;
    // The offset of a real result counts complex elements.
    if (a->routine->operands[i].element == REAL_PART && is_complex_call(a))
      place->offset = (int64_t)saturated_product((uint64_t)place->offset, 2);
  }
}

CLBlastStatusCode run_clblast(const char *name, arguments *a, cl_command_queue *queue,
                              cl_event *event) {
  USE_BUILD_OPTIONS;
  const anyblas_call call = call_on(queue, event);
  adapt_operands(a);
  return run_on_buffers(&clblast_dialect, name, a, &call);
}

// anyblas keeps its own scratch memory, so it asks the caller for none.
CLBlastStatusCode query_temp_size(const char *name, const arguments *a, cl_command_queue *queue,
                                  size_t *temp_size) {
  if (!queue || !*queue) return tallied(name, NULL, CLBlastInvalidCommandQueue);
  if (!temp_size || unknown_option(a)) return tallied(name, NULL, CLBlastInvalidValue);
  *temp_size = 0;
  if (!a->sizes[SIZE_M] || !a->sizes[SIZE_N] || !a->sizes[SIZE_K])
    return tallied(name, NULL, CLBlastInvalidDimension);
  return tallied(name, *queue, CLBlastSuccess);
}
