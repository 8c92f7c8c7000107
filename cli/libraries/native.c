/* anyblas itself. */
#include "libraries/library.h"

#include <dlfcn.h>
#include <stdlib.h>

static bool bind_call(struct binding *binding) {
  const struct blas_case *c = &binding->problem->c;
  if (!ab_bind_arguments(&binding->native, binding->problem, binding->buffers))
    fail(EXIT_FAILURE, "out of host memory for the lists of a batch");
  binding->options.flags |= c->math;
  binding->options.queue = binding->device->queue;
  binding->options.solver = *c->solver ? c->solver : NULL;
  return true;
}

static bool run(struct binding *binding, struct text *why) {
  return binding->native.function(&binding->native, &binding->options) == ANYBLAS_OK ||
         REFUSE(why, "%s", anyblas_last_error()->message);
}

static bool open_library(const struct device *device, struct loaded *loaded, struct text *why) {
  (void)device, (void)why;
  loaded->about =
      text_of("%s, %s", anyblas_version(), file_of_function(RTLD_DEFAULT, "anyblas_gemm").chars);
  return true;
}

const struct library library_anyblas = {.name = "anyblas",
                                        .memory = &opencl_memory,
                                        .open = open_library,
                                        .bind = bind_call,
                                        .run = run};

anyblas_status plan_problem(const struct device *device, const struct problem *problem,
                            uint32_t flags, anyblas_report *report, struct text *why) {
  struct binding binding = {device, problem,
                            .options = {.flags = flags | ANYBLAS_PLAN_ONLY, .report = report}};
  bind_call(&binding);
  anyblas_status status = run(&binding, why) ? ANYBLAS_OK : anyblas_last_error()->status;
  binding_release(&binding);
  return status;
}
