/* A call to a function that is found by name, with arguments put together at run time. This is what
 * lets one signature serve every type and every library. */
#ifndef CLI_FOREIGN_H
#define CLI_FOREIGN_H

#include "support/support.h"

#include <anyblas.h>
#include <ffi.h>

enum { MAX_FOREIGN_ARGUMENTS = 24 };

union foreign_value {
  ffi_arg integer; /* as libffi returns any that is narrower */
  void *pointer;
  anyblas_window widest;
};

struct foreign_call {
  void (*function)(void);
  ffi_cif interface;
  unsigned count;
  ffi_type *types[MAX_FOREIGN_ARGUMENTS];
  union foreign_value values[MAX_FOREIGN_ARGUMENTS];
};

/* Adds a copy of *value as the next argument. */
void foreign_push(struct foreign_call *call, ffi_type *type, const void *value);
void foreign_push_int(struct foreign_call *call, int64_t value);
void foreign_push_int64(struct foreign_call *call, int64_t value);
void foreign_push_size(struct foreign_call *call, int64_t value);
void foreign_push_pointer(struct foreign_call *call, const void *value);

/* Follows the last argument. False if the library lacks the function. */
bool foreign_prepare(struct foreign_call *call, void *library, const char *name,
                     ffi_type *returned);

union foreign_value foreign_invoke(struct foreign_call *call);

/* Sets a function pointer of any type, or ends the program. */
void foreign_import(void *library, const char *name, void *function_pointer);

/* The file that holds the symbol, with links followed. */
struct text foreign_file(void *library, const char *name);

#endif
