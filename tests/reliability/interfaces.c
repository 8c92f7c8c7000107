#include "interfaces.h"

#include "libraries/classic.h"

#include <dlfcn.h>
#include <stdlib.h>

extern const struct classic_function clblas_functions[];

// clBLAS counts its constants from 0, and lists the unit diagonal first.
static bool bind_clblas(struct binding *binding) {
  if (!bind_classic_arguments(binding, false)) return false;
  int64_t *values = binding->classic.values;
  for (enum symbol option = LAYOUT; option <= DIAG; option++)
    values[option] = values[option] % 10 - 1;
  values[DIAG] = !values[DIAG];
  return bind_classic_function(binding, binding->stand_in, clblas_functions);
}

static struct library library_clblas;

static struct {
  const char *name, *file;
  const struct library *library;
  void *loaded;
} interfaces[] = {[NATIVE] = {"anyblas.h", NULL, &library_anyblas},
                  [CLBLAST] = {"CLBlast", DROP_INS "/libclblast.so.1", &library_clblast},
                  [CLBLAS] = {"clBLAS", DROP_INS "/libclBLAS.so.2", &library_clblas},
                  [SYSTEM_BLAS] = {"libblas", DROP_INS "/libblas.so.3", &library_openblas},
                  [NETLIB] = {"Netlib", NETLIB_BLAS, &library_openblas}};

const char *name_of(enum interface interface) { return interfaces[interface].name; }

const struct library *library_of(enum interface interface) {
  if (interface == NATIVE || interfaces[interface].loaded) return interfaces[interface].library;
  if (interface == SYSTEM_BLAS) setenv("ANYBLAS_HOST_BLAS", "none", 0); // so, all on the device
  void *loaded = interfaces[interface].loaded = dlopen(interfaces[interface].file, RTLD_NOW);
  if (!loaded) fail(EXIT_FAILURE, "%s", dlerror());
  if (interface == CLBLAS) {
    library_clblas = (struct library){.first_index = 1, .bind = bind_clblas, .run = run_classic};
    int (*set_up)(void) = NULL;
    import_function(loaded, "clblasSetup", &set_up);
    set_up();
  }
  return interfaces[interface].library;
}

bool bind_through(enum interface interface, struct binding *binding) {
  const struct library *library = library_of(interface);
  binding->stand_in = interfaces[interface].loaded;
  return library->bind(binding);
}
