#include "libraries/library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *find_variable(const char *prefix) {
  for (char **variable = environ; *variable; variable++)
    if (!strncmp(*variable, prefix, strlen(prefix)) && strchr(*variable, '=')) return *variable;
  return NULL;
}

bool library_open(const struct library *library, const struct device *device, struct loaded *loaded,
                  struct text *why) {
  struct text ignored = {""};
  for (const char *const *prefix = library->variables; *prefix; prefix++)
    for (const char *variable; (variable = find_variable(*prefix));) {
      char *name = copy_of(variable);
      *strchr(name, '=') = 0;
      text_append(&ignored, " %s", name);
      unsetenv(name);
      free(name);
    }
  *loaded = (struct loaded){0};
  if (!library->open(device, loaded, why)) return false;
  if (*ignored.chars)
    text_append(&loaded->settings, "\nignored in the environment:%s", ignored.chars);
  return true;
}

void binding_release(struct binding *binding) {
  ab_release_arguments(&binding->native);
  if (binding->state) binding->release_state(binding->state);
  binding->state = NULL;
}

void import_function(void *library, const char *name, void *function_pointer) {
  void *address = dlsym(library, name);
  if (!address) fail(EXIT_FAILURE, "%s", dlerror());
  memcpy(function_pointer, &address, sizeof address); /* ISO C has no cast for this */
}

struct text file_of_function(void *library, const char *name) {
  Dl_info found;
  char *path = dladdr(dlsym(library, name), &found) ? realpath(found.dli_fname, NULL) : NULL;
  struct text file = text_of("%s", path ? path : "linked in");
  free(path);
  return file;
}
