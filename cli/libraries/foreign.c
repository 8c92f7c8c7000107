#include "libraries/foreign.h"

#include <assert.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

void foreign_push(struct foreign_call *call, ffi_type *type, const void *value) {
  assert(call->count < MAX_FOREIGN_ARGUMENTS && type->size <= sizeof *call->values);
  call->types[call->count] = type;
  memcpy(&call->values[call->count++], value, type->size);
}

void foreign_push_int(struct foreign_call *call, int64_t value) {
  foreign_push(call, &ffi_type_sint, &(int){(int)value});
}

void foreign_push_int64(struct foreign_call *call, int64_t value) {
  foreign_push(call, &ffi_type_sint64, &value);
}

void foreign_push_size(struct foreign_call *call, int64_t value) {
  foreign_push(call, sizeof(size_t) == 8 ? &ffi_type_uint64 : &ffi_type_uint32,
               &(size_t){(size_t)value});
}

void foreign_push_pointer(struct foreign_call *call, const void *value) {
  foreign_push(call, &ffi_type_pointer, &value);
}

bool foreign_prepare(struct foreign_call *call, void *library, const char *name,
                     ffi_type *returned) {
  if (!dlsym(library, name)) return false;
  foreign_import(library, name, &call->function);
  if (ffi_prep_cif(&call->interface, FFI_DEFAULT_ABI, call->count, returned, call->types) != FFI_OK)
    fail(EXIT_FAILURE, "libffi cannot call %s", name);
  return true;
}

union foreign_value foreign_invoke(struct foreign_call *call) {
  void *arguments[MAX_FOREIGN_ARGUMENTS]; /* made anew each time: libffi may overwrite it */
  for (unsigned i = 0; i < call->count; i++) arguments[i] = &call->values[i];
  union foreign_value returned;
  ffi_call(&call->interface, call->function, &returned, arguments);
  return returned;
}

void foreign_import(void *library, const char *name, void *function_pointer) {
  void *address = dlsym(library, name);
  if (!address) fail(EXIT_FAILURE, "%s", dlerror());
  memcpy(function_pointer, &address, sizeof address); /* ISO C has no cast for this */
}

struct text foreign_file(void *library, const char *name) {
  Dl_info found;
  char *path = dladdr(dlsym(library, name), &found) ? realpath(found.dli_fname, NULL) : NULL;
  struct text file = text_of("%s", path ? path : "an unknown file");
  free(path);
  return file;
}
