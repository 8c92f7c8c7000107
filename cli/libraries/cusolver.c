/* cuSOLVER, on the same card as the OpenCL device. Its batches of LU are cuBLAS's. */
#include "libraries/cuda.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

enum { ALLOW_NON_DETERMINISTIC_RESULTS = 2, DEFAULT_MATH = 1, FP32_EMULATED_MATH = 2 };

static struct {
  void *library, *handle, *cublas_handle, *params;
  int (*set_math_mode)(void *handle, int mode); /* from CUDA 13 on */
} cusolver;

static bool open_library(const struct device *device, struct loaded *loaded, struct text *why) {
  static const char *const files[] = {"libcusolver.so.12", "libcusolver.so.11",
                                      "libcusolver.so.11"};
  void *library = cusolver.library = cuda_open(files, device, why);
  if (!library) return false;
  int (*create)(void **), (*create_params)(void **), (*create_cublas)(void **);
  int (*get_version)(int *), (*set_deterministic_mode)(void *handle, int mode), version = 0;
  import_function(library, "cusolverDnCreate", &create);
  import_function(library, "cusolverDnCreateParams", &create_params);
  import_function(library, "cusolverGetVersion", &get_version);
  import_function(library, "cublasCreate_v2", &create_cublas);
  int status = create(&cusolver.handle);
  if (!status) status = create_params(&cusolver.params);
  if (!status) status = create_cublas(&cusolver.cublas_handle);
  if (!status) status = get_version(&version);
  loaded->settings = text_of("\nthe faster of its 32-bit and 64-bit functions, with workspace ready"
                             "\nbatches of getrf and getrs are cuBLAS's");
  if (!status && dlsym(library, "cusolverDnSetDeterministicMode")) {
    import_function(library, "cusolverDnSetDeterministicMode", &set_deterministic_mode);
    status = set_deterministic_mode(cusolver.handle, ALLOW_NON_DETERMINISTIC_RESULTS);
    text_append(&loaded->settings, "\nCUSOLVER_ALLOW_NON_DETERMINISTIC_RESULTS, for its speed");
  }
  if (dlsym(library, "cusolverDnSetMathMode")) {
    import_function(library, "cusolverDnSetMathMode", &cusolver.set_math_mode);
    text_append(&loaded->settings, "\nCUSOLVER_FP32_EMULATED_BF16X9_MATH in cases with math=split");
  }
  loaded->about = text_of("%d.%d.%d, %s", version / 1000, version / 100 % 10, version % 100,
                          file_of_function(library, "cusolverDnCreate").chars);
  return !status || REFUSE(why, "it fails to start, with status %d", status);
}

/* What a call needs beside its operands. */
struct call_state {
  struct workspace work;
  void *lists[2];    /* of the addresses of A's and B's items */
  void *info;        /* for the functions that have one where anyblas has none */
  void *wide_pivots; /* the 64-bit getrf writes these instead */
  bool has_unread_pivots;
};

static void release_call(void *state) {
  struct call_state *s = state;
  void *buffers[] = {s->work.memory, s->lists[0], s->lists[1], s->info, s->wide_pivots};
  for (size_t i = 0; i < COUNT_OF(buffers); i++)
    if (buffers[i]) cuda_memory.release(buffers[i]);
  free(s->work.host_memory);
  free(s);
}

/* A batch takes lists of addresses, and dense arrays of pivots and info. */
static bool bind_batch(struct binding *binding, struct call_state *s) {
  const struct problem *problem = binding->problem;
  struct classic_arguments *a = &binding->classic;
  bool is_lu = routine_takes(problem->c.routine, PIVOTS);
  if (is_lu) a->handle = cusolver.cublas_handle;
  if (problem->operands[A].rows != problem->operands[A].cols || (!is_lu && problem->c.k > 1))
    return false;
  FOR_EACH_OPERAND(name, problem) {
    if (!is_matrix(name) && problem->operands[name].batch_stride != problem->operands[name].rows)
      return false;
    if (!is_matrix(name)) continue;
    size_t bytes = (size_t)a->count * sizeof(void *);
    void **addresses = allocate(bytes, 1);
    for (int64_t item = 0; item < a->count; item++) addresses[item] = item_of(a, name, item);
    a->operands[name].memory = s->lists[name == B] = cuda_memory.allocate(NULL, bytes);
    cuda_memory.write(NULL, s->lists[name == B], addresses, bytes);
    free(addresses);
  }
  return bind_classic_function(binding, cusolver.library, cusolver_functions);
}

/* Binds the function of one of the two interfaces, with the workspace that it asks for. */
static bool bind_interface(struct binding *binding, struct call_state *s, bool is_wide) {
  const struct operand *pivots = &binding->problem->operands[PIVOTS];
  if (s->work.memory) cuda_memory.release(s->work.memory);
  free(s->work.host_memory);
  s->work = (struct workspace){0};
  struct text why;
  if (bind_classic_function(binding, cusolver.library,
                            is_wide ? cusolver_wide_queries : cusolver_queries) &&
      !run_classic(binding, &why))
    return false;
  if (!is_wide)
    s->work.bytes = (size_t)s->work.length * anyblas_type_size(binding->problem->c.type);
  s->work.memory = cuda_memory.allocate(NULL, s->work.bytes + 1);
  s->work.host_memory = allocate(s->work.host_bytes + 1, 1);
  s->has_unread_pivots = is_wide && pivots->access == WRITTEN;
  if (pivots->access == WRITTEN)
    binding->classic.operands[PIVOTS].memory =
        is_wide ? s->wide_pivots : (int32_t *)binding->buffers[PIVOTS] + pivots->offset;
  return bind_classic_function(binding, cusolver.library,
                               is_wide ? cusolver_wide_functions : cusolver_functions);
}

/* The best of a few calls, of which the first loads the kernels. It leaves A as it was. */
static double time_interface(struct binding *binding, struct call_state *s, bool is_wide,
                             const void *original) {
  if (!bind_interface(binding, s, is_wide)) return INFINITY;
  double best = INFINITY;
  struct text why;
  for (int call = 0; call < (best > 0.01 ? 2 : 6); call++) {
    double start = seconds_now();
    bool has_run = run_classic(binding, &why);
    cuda_memory.finish(NULL);
    if (has_run) best = fmin(best, seconds_now() - start);
    cuda_memory.copy(NULL, binding->buffers[A], original, binding->problem->operands[A].bytes);
    cuda_memory.finish(NULL);
  }
  return best;
}

static bool bind_faster_interface(struct binding *binding, struct call_state *s) {
  bool has_narrow = bind_classic_function(binding, cusolver.library, cusolver_functions);
  bool is_wide = bind_classic_function(binding, cusolver.library, cusolver_wide_functions);
  if (has_narrow && is_wide) {
    size_t bytes = binding->problem->operands[A].bytes;
    void *original = cuda_memory.allocate(NULL, bytes);
    cuda_memory.copy(NULL, original, binding->buffers[A], bytes);
    cuda_memory.finish(NULL);
    is_wide =
        time_interface(binding, s, true, original) < time_interface(binding, s, false, original);
    cuda_memory.release(original);
  }
  return bind_interface(binding, s, is_wide);
}

static bool bind(struct binding *binding) {
  const struct blas_case *c = &binding->problem->c;
  if (!cuda_bind_arguments(binding, cusolver.handle) || !is_lapack_call(binding->problem))
    return false;
  if (cusolver.set_math_mode)
    cusolver.set_math_mode(cusolver.handle,
                           c->math == ANYBLAS_MATH_SPLIT ? FP32_EMULATED_MATH : DEFAULT_MATH);
  struct call_state *s = binding->state = allocate(1, sizeof *s);
  binding->release_state = release_call;
  binding->classic.work = &s->work;
  binding->classic.params = cusolver.params;
  s->info = cuda_memory.allocate(NULL, sizeof(int));
  s->wide_pivots = cuda_memory.allocate(NULL, (size_t)c->n * sizeof(int64_t));
  if (!routine_takes(c->routine, INFO)) binding->classic.operands[INFO].memory = s->info;
  return c->batch ? bind_batch(binding, s) : bind_faster_interface(binding, s);
}

/* The first call is the one that is checked. */
static void narrow_pivots(struct binding *binding, struct call_state *s) {
  const struct operand *pivots = &binding->problem->operands[PIVOTS];
  size_t count = (size_t)pivots->rows;
  int64_t *wide = allocate(count + 1, sizeof *wide);
  int32_t *narrow = allocate(count + 1, sizeof *narrow);
  cuda_memory.read(NULL, s->wide_pivots, wide, count * sizeof *wide);
  for (size_t i = 0; i < count; i++) narrow[i] = (int32_t)wide[i];
  cuda_memory.write(NULL, (int32_t *)binding->buffers[PIVOTS] + pivots->offset, narrow,
                    count * sizeof *narrow);
  free(wide);
  free(narrow);
  s->has_unread_pivots = false;
}

static bool run(struct binding *binding, struct text *why) {
  struct call_state *s = binding->state;
  if (!run_classic(binding, why)) return false;
  if (s->has_unread_pivots) narrow_pivots(binding, s);
  return true;
}

const struct library library_cusolver = {
    .name = "cuSOLVER",
    .memory = &cuda_memory,
    .lacks = LACKS_BLAS,
    .suits = is_nvidia,
    .variables = {"CUSOLVER", "CUBLAS", "NVIDIA_TF32_OVERRIDE", "CUDA_LAUNCH_BLOCKING"},
    .open = open_library,
    .bind = bind,
    .run = run};
