#include "interfaces.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static int clblas_constant(int cblas) {
  return cblas == 131 ? 1 : cblas == 132 ? 0 : cblas % 10 - 1; // it lists the unit diagonal first
}

static bool takes_scratch(const struct routine *routine) {
  return routine_takes(routine, RESULT) ||
         (routine->structure == TRIANGULAR && !strcmp(routine->name + 2, "mv"));
}

// clBLAS takes CLBlast's arguments, with other constants, and then a list of queues and of events.
static bool bind_clblas(struct binding *binding) {
  const struct blas_case *c = &binding->problem->c;
  struct foreign_call *call = &binding->call;
  if (c->batch || routine_takes(c->routine, WINDOW)) return false;
  library_clblast.bind(binding); // it finds no function, but leaves the arguments
  if (!call->count) return false;
  call->count -= 2;
  for (unsigned i = 0; i < call->count; i++) {
    int *constant = (int *)&call->values[i];
    if (call->types[i] == &ffi_type_sint) *constant = clblas_constant(*constant);
  }
  if (takes_scratch(c->routine)) foreign_push_pointer(call, NULL);
  foreign_push(call, &ffi_type_uint32, &(cl_uint){1});
  foreign_push_pointer(call, &binding->device->queue);
  foreign_push(call, &ffi_type_uint32, &binding->options.wait_count);
  foreign_push_pointer(call, binding->options.wait_list);
  foreign_push_pointer(call, binding->options.event);

  struct text name = routine_classic_name(c->routine, c->type);
  char *type_letter = name.chars + (c->routine->traits & INDEX_RESULT ? 1 : 0);
  *type_letter = (char)toupper((unsigned char)*type_letter);
  return foreign_prepare(call, binding->stand_in, text_of("clblas%s", name.chars).chars,
                         &ffi_type_sint);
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
  void *loaded = interfaces[interface].loaded = dlopen(interfaces[interface].file, RTLD_NOW);
  if (!loaded) fail(EXIT_FAILURE, "%s", dlerror());
  if (interface == SYSTEM_BLAS) setenv("ANYBLAS_HOST_BLAS", "none", 0); // so, all on the device
  if (interface == CLBLAS) {
    library_clblas = (struct library){.first_index = 1, .bind = bind_clblas};
    library_clblas.run = library_clblast.run;
    int (*set_up)(void) = NULL;
    foreign_import(loaded, "clblasSetup", &set_up);
    set_up();
  }
  return interfaces[interface].library;
}

bool bind_through(enum interface interface, struct binding *binding) {
  const struct library *library = library_of(interface);
  binding->stand_in = interfaces[interface].loaded;
  if (!library->bind(binding)) return false;
  if (interface == CLBLAST)
    binding->call.values[binding->call.count - 1].pointer = binding->options.event;
  return true;
}
