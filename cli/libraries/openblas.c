/* OpenBLAS, through its CBLAS and LAPACK interfaces, on the host. */
#include "libraries/classic.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void *openblas;

/* OpenBLAS picks kernels by the CPU's model, and takes old ones for a model that it does not know.
 * Returns the name of better kernels than `chosen`, "" if they have no name here, or else null. */
static const char *better_kernels(const char *chosen) {
#if defined(__x86_64__)
  /* Its x86 kernels before AVX-512, oldest first. */
  static const char names[] = " Unknown Generic Katmai Coppermine Northwood Prescott Banias Atom "
                              "Core2 Penryn Dunnington Athlon Opteron Opteron_SSE3 Barcelona Nano "
                              "Bobcat Nehalem Sandybridge Bulldozer Piledriver Steamroller "
                              "Haswell Excavator Zen ";
  const char *found = strcasestr(names, text_of(" %s ", chosen).chars);
  if (!found) return NULL;
  if (__builtin_cpu_supports("avx512vl")) return "SkylakeX";
  if (__builtin_cpu_supports("avx2") && found < strstr(names, " Haswell"))
    return __builtin_cpu_is("amd") ? "Zen" : "Haswell";
  return __builtin_cpu_supports("avx") && found < strstr(names, " Sandybridge") ? "Sandybridge"
                                                                                : NULL;
#else
  return !strcasecmp(chosen, "armv8") || !strcasecmp(chosen, "unknown") ||
                 strcasestr(chosen, "generic")
             ? ""
             : NULL;
#endif
}

static bool load(struct text *kernels, struct text *why) {
  openblas = dlopen("libopenblas.so.0", RTLD_NOW);
  if (!openblas) return REFUSE(why, "%s", dlerror());
  const char *(*core_name)(void);
  import_function(openblas, "openblas_get_corename", &core_name);
  *kernels = text_of("%s", core_name());
  return true;
}

static bool open_library(const struct device *device, struct loaded *loaded, struct text *why) {
  /* Idle threads spin for 2^28 cycles by default, on the cores that the next library needs.
   * 2^20 still spans the gap between calls, and is over within `rest_seconds`. */
  setenv("OPENBLAS_THREAD_TIMEOUT", "20", 1);
  loaded->settings = text_of("\nOPENBLAS_THREAD_TIMEOUT=20, so that idle threads free their cores"
                             "\na batch is a loop of calls");
  struct text kernels;
  if (!load(&kernels, why)) return false;
  const char *better = better_kernels(kernels.chars);
  if (better && *better) { /* it reads the variable as it is loaded */
    text_append(&loaded->settings, "\nOPENBLAS_CORETYPE=%s, as it would take its %s kernels",
                better, kernels.chars);
    dlclose(openblas);
    setenv("OPENBLAS_CORETYPE", better, 1);
    if (!load(&kernels, why)) return false;
  }
  int (*thread_count)(void), (*is_threaded)(void);
  import_function(openblas, "openblas_get_num_threads", &thread_count);
  import_function(openblas, "openblas_get_parallel", &is_threaded);
  if (better_kernels(kernels.chars))
    loaded->no_ratio = text_of("its %s kernels are not made for this CPU", kernels.chars);
  else if (!is_threaded() && device->compute_units > 1)
    loaded->no_ratio = text_of("this build of it has no threads");
  loaded->about = text_of("%s kernels, %d threads, %s", kernels.chars, thread_count(),
                          file_of_function(openblas, "cblas_sgemm").chars);
  return true;
}

static void release_workspace(void *state) {
  free(((struct workspace *)state)->memory);
  free(state);
}

static bool bind_lapack(struct binding *binding, void *library) {
  const struct blas_case *c = &binding->problem->c;
  if (!is_lapack_call(binding->problem) ||
      !bind_classic_function(binding, library, lapack_functions))
    return false;
  int64_t *values = binding->classic.values;
  values[TRANS_A] = (unsigned char)c->transposes[0];
  values[SIDE] = c->right ? 'r' : 'l';
  values[UPLO] = c->lower ? 'l' : 'u';
  values[DIAG] = c->unit ? 'u' : 'n';
  values[NORM] = (unsigned char)"m1if"[c->norm];
  values[DIRECTION] = c->backward ? -1 : 1;
  /* A length of -1 asks for the best one. lange needs one element a row, and cannot be asked. */
  number answer = 0;
  struct workspace *work = binding->classic.work = binding->state = allocate(1, sizeof *work);
  binding->release_state = release_workspace;
  *work = (struct workspace){&answer, .length = -1};
  if (c->routine->traits & NEEDS_WORKSPACE)
    binding->caller->call(binding->function, &binding->classic);
  work->length = (int)fmax(creal(number_load(c->type, &answer, 0)), (double)c->m);
  work->memory = allocate((size_t)work->length + 1, sizeof(number));
  return true;
}

static bool bind(struct binding *binding) {
  void *library = binding->stand_in ? binding->stand_in : openblas;
  if (!bind_classic_arguments(binding, true)) return false;
  return is_lapack(binding->problem->c.routine)
             ? bind_lapack(binding, library)
             : bind_classic_function(binding, library, openblas_functions);
}

const struct library library_openblas = {
    .name = "OpenBLAS",
    .memory = &host_memory,
    .rest_seconds = 2e-3,
    .suits = device_is_cpu,
    .variables = {"OPENBLAS_", "GOTO_", "GOTOBLAS_", "OMP_", "GOMP_"},
    .open = open_library,
    .bind = bind,
    .run = run_classic};
