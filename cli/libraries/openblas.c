/* OpenBLAS, through its CBLAS interface, on the host. */
#include "libraries/library.h"

#include <dlfcn.h>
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
  foreign_import(openblas, "openblas_get_corename", &core_name);
  *kernels = text_of("%s", core_name());
  return true;
}

static bool open_library(const struct device *device, struct loaded *loaded, struct text *why) {
  /* Idle threads spin for 2^28 cycles by default, on the cores that the next library needs.
   * 2^20 still spans the gap between calls, and is over within `rest_seconds`. */
  setenv("OPENBLAS_THREAD_TIMEOUT", "20", 1);
  loaded->settings = text_of("\nOPENBLAS_THREAD_TIMEOUT=20, so that idle threads free their cores");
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
  foreign_import(openblas, "openblas_get_num_threads", &thread_count);
  foreign_import(openblas, "openblas_get_parallel", &is_threaded);
  if (better_kernels(kernels.chars))
    loaded->handicap = text_of("its %s kernels are not made for this CPU", kernels.chars);
  else if (!is_threaded() && device->compute_units > 1)
    loaded->handicap = text_of("this build of it has no threads");
  loaded->about = text_of("%s kernels, %d threads, %s", kernels.chars, thread_count(),
                          foreign_file(openblas, "cblas_sgemm").chars);
  return true;
}

static ffi_type *real_type(anyblas_type type) {
  return type == ANYBLAS_F32 ? &ffi_type_float : &ffi_type_double;
}

/* A real result is the function's value. A complex one goes through a pointer. */
static ffi_type *returned_type(const struct problem *problem) {
  const struct operand *result = &problem->operands[RESULT];
  if (!result->access || is_complex(result->type)) return &ffi_type_void;
  return result->type == ANYBLAS_U32 ? &ffi_type_ulong : real_type(result->type);
}

static void push_operand(struct binding *binding, enum symbol name) {
  const struct operand *operand = &binding->problem->operands[name];
  void *pointer = operand_pointer(binding, name, 0);
  if (name == RESULT && !is_complex(operand->type)) return;
  binding->places[name] = binding->call.count;
  if (name == Y1 && operand->access == READ)
    foreign_push(&binding->call, real_type(operand->type), pointer); /* rotmg takes it by value */
  else
    foreign_push_pointer(&binding->call, pointer);
  push_spacing(binding, name, foreign_push_int);
}

static void push_scalar(struct binding *binding, enum symbol which) {
  anyblas_type type;
  const void *scalar = binding_scalar(binding, which, &type);
  if (is_complex(type))
    foreign_push_pointer(&binding->call, scalar);
  else
    foreign_push(&binding->call, real_type(type), scalar);
}

static bool bind(struct binding *binding) {
  const struct problem *problem = binding->problem;
  const struct blas_case *c = &problem->c;
  if (is_16_bit(c->type) || c->output_type != c->type || routine_takes(c->routine, WINDOW) ||
      !problem_fits_int(problem))
    return false;
  for (const enum symbol *parameter = c->routine->form->parameters; *parameter; parameter++) {
    if (cblas_constant(c, *parameter))
      foreign_push_int(&binding->call, cblas_constant(c, *parameter));
    else if (is_size(*parameter))
      push_sizes(binding, *parameter, foreign_push_int);
    else if (is_operand(*parameter))
      push_operand(binding, *parameter);
    else
      push_scalar(binding, *parameter);
  }
  bool has_complex_result =
      problem->operands[RESULT].access && is_complex(problem->operands[RESULT].type);
  struct text name = text_of("cblas_%s%s", routine_classic_name(c->routine, c->type).chars,
                             has_complex_result ? "_sub" : "");
  return foreign_prepare(&binding->call, binding->stand_in ? binding->stand_in : openblas,
                         name.chars, returned_type(problem));
}

static void run_once(struct binding *binding) {
  union foreign_value returned = foreign_invoke(&binding->call);
  if (returned_type(binding->problem) == &ffi_type_void) return;
  anyblas_type type = binding->problem->operands[RESULT].type;
  number_store(type, operand_pointer(binding, RESULT, 0), 0,
               type == ANYBLAS_U32 ? (double)returned.integer : number_load(type, &returned, 0));
}

/* A batch is a loop, as it would be for its users. */
static bool run(struct binding *binding, struct text *why) {
  (void)why;
  const struct problem *problem = binding->problem;
  if (!problem->c.batch) run_once(binding);
  for (int64_t item = 0; item < problem->c.batch; item++) {
    FOR_EACH_OPERAND(name, problem) {
      binding->call.values[binding->places[name]].pointer = operand_pointer(binding, name, item);
    }
    run_once(binding);
  }
  return true;
}

const struct library library_openblas = {
    .name = "OpenBLAS",
    .memory = &host_memory,
    .rest_seconds = 2e-3,
    .suits = device_is_cpu,
    .variables = {"OPENBLAS_", "GOTO_", "GOTOBLAS_", "OMP_", "GOMP_"},
    .open = open_library,
    .bind = bind,
    .run = run};
