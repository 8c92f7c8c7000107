/* CLBlast, on the same device and queue as anyblas. */
#include "libraries/classic.h"

#include <dlfcn.h>

static void *clblast;

static bool open_library(const struct device *device, struct loaded *loaded, struct text *why) {
  (void)device;
  clblast = dlopen("libclblast.so.1", RTLD_NOW);
  if (!clblast) return REFUSE(why, "%s", dlerror());
  loaded->about = text_of("with the parameters that it ships, %s",
                          file_of_function(clblast, "CLBlastSgemm").chars);
  if (dlsym(clblast, "anyblas_version"))
    loaded->no_ratio = text_of("this is anyblas's drop-in, not CLBlast");
  return true;
}

/* Its half-precision routines sum in half, which is not the same work, so the table omits them. */
static bool bind(struct binding *binding) {
  FOR_EACH_OPERAND(name, binding->problem) {
    if (binding->problem->operands[name].increment <= 0) return false;
  }
  return bind_classic_arguments(binding, false) &&
         bind_classic_function(binding, binding->stand_in ? binding->stand_in : clblast,
                               clblast_functions);
}

const struct library library_clblast = {.name = "CLBlast",
                                        .memory = &opencl_memory,
                                        .lacks = LACKS_LAPACK,
                                        .variables = {"CLBLAST_"},
                                        .open = open_library,
                                        .bind = bind,
                                        .run = run_classic};
