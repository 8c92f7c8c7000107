#include "netlib/host.h"

#include "netlib/settings.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *library;
static char name[512];
static const char *absence = "no BLAS was found; name one in ANYBLAS_HOST_BLAS";

// Returns why it will not do, or null.
static const char *load(const char *file) {
  void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  if (!handle) return dlerror();
  // Among what it brings along is libanyblas if it is this library, or another copy of it.
  const char *objection = dlsym(handle, "anyblas_version") ? "that is anyblas itself"
                          : !dlsym(handle, "dgemm_")       ? "it has no dgemm_"
                                                           : NULL;
  if (objection) {
    dlclose(handle);
    return objection;
  }
  library = handle;
  snprintf(name, sizeof name, "%s", file);
  absence = "its BLAS lacks this routine";
  return NULL;
}

static void load_host_blas(void) {
  // First what the program would have had without anyblas; the rest are for when that is anyblas.
  static const char *const usual[] = {SYSTEM_LIBRARY_DIR "/libblas.so.3", "libopenblas.so.0",
                                      "libblis.so.4", "libflexiblas.so.3",
                                      SYSTEM_LIBRARY_DIR "/blas/libblas.so.3"};
  const char *wanted = secure_getenv("ANYBLAS_HOST_BLAS");
  if (!wanted || !*wanted) {
    for (size_t i = 0; i < sizeof usual / sizeof *usual && !library; i++) load(usual[i]);
  } else if (strcasecmp(wanted, "none") == 0) {
    absence = "ANYBLAS_HOST_BLAS is none";
  } else {
    const char *objection = load(wanted);
    if (objection) stop("ANYBLAS_HOST_BLAS is \"%s\", which will not do: %s", wanted, objection);
  }
}

host_function find_host_function(const char *function_name) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_host_blas);
  return library ? (host_function)dlsym(library, function_name) : NULL;
}

const char *host_name(void) { return name; }
const char *host_absence(void) { return absence; }
