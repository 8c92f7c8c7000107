#include "routines/routine.h"

#include <string.h>

struct named_routine ab_find_routine(const char *name) {
  if (!strncmp(name, "anyblas_", 8)) name += 8;
  FOR_EACH_ROUTINE(r) {
    const size_t length = strlen(r->name);
    if (strncmp(name, r->name, length) != 0) continue;
    if (!name[length]) return (struct named_routine){r, 0, r->traits & LISTED_BATCH};
    if (r->call_strided && !strcmp(name + length, "_strided_batched"))
      return (struct named_routine){r, 0, true};
  }
  FOR_EACH_ROUTINE(r) {
    for (anyblas_type type = ANYBLAS_F16; type <= ANYBLAS_C64; type++)
      if (r->classic_names[type] && !strcmp(name, r->classic_names[type]))
        return (struct named_routine){r, type, false};
  }
  return (struct named_routine){0};
}
