#include "netlib/host.h"

#include "netlib/route/settings.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static void *library;
static host_blas blas;
static const char *absence = "no BLAS was found; name one in ANYBLAS_HOST_BLAS";

// Tells this library from any other BLAS.
void anyblas_is_libblas(void) {}

// From the preloaded library, if it is there.
__attribute__((weak)) host_function anyblas_unhooked(host_function function);

static host_function function_in(void *handle, const char *name) {
  const host_function found = handle ? (host_function)dlsym(handle, name) : NULL;
  return anyblas_unhooked ? anyblas_unhooked(found) : found;
}

// Returns why it will not do, or null.
static const char *load(const char *file) {
  void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  if (!handle) return dlerror();
  const host_function dgemm = function_in(handle, "dgemm_");
  Dl_info home;
  if (function_in(handle, "anyblas_is_libblas") || !dgemm || !dladdr((void *)dgemm, &home)) {
    dlclose(handle);
    return dgemm ? "that is anyblas itself" : "it has no dgemm_";
  }
  library = handle;
  blas = (host_blas){home.dli_fname, find_entry_point("dgemm_"), dgemm, .integer_bytes = 0};
  absence = "its BLAS lacks this routine";
  return NULL;
}

// At start-up, as the program would have: a first call may come during a fork, or at exit.
__attribute__((constructor)) static void load_host_blas(void) {
  // First what the program would have had without anyblas; the rest are for when that is anyblas.
  static const char *const usual[] = {SYSTEM_LIBRARY_DIR "/libblas.so.3", "libopenblas.so.0",
                                      "libblis.so.4", "libflexiblas.so.3",
                                      SYSTEM_LIBRARY_DIR "/blas/libblas.so.3"};
  read_settings();
  const char *wanted = secure_getenv("ANYBLAS_HOST_BLAS");
  if (!wanted || !*wanted) {
    for (size_t i = 0; i < sizeof usual / sizeof *usual && !library; i++) load(usual[i]);
  } else if (strcasecmp(wanted, "none") == 0) {
    absence = "ANYBLAS_HOST_BLAS is none";
  } else {
    const char *objection = load(wanted);
    if (!objection && integer_bytes_of(&blas) == 8) objection = "its integers have 64 bits";
    if (objection) stop("ANYBLAS_HOST_BLAS is \"%s\", which will not do: %s", wanted, objection);
  }
  blas.integer_bytes = sizeof(int);
  dlerror(); // a failed attempt is none of the program's business
}

host_function find_host_function(const char *name) { return function_in(library, name); }
host_blas *host_library(void) { return &blas; }
const char *host_absence(void) { return absence; }
