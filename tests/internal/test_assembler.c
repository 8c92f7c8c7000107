// Compiling ahead with a mock of NVIDIA's assembler. Its machine code is a mere token, for which
// the driver is given the program's own binary.
#include "product.h"
#include "runtime/assembler.h"
#include "runtime/device_state.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *real_dlsym(void *library, const char *name) __asm__("__real_dlsym");
void *mock_dlsym(void *library, const char *name) __asm__("__wrap_dlsym");
void *mock_dlopen(const char *name, int flags) __asm__("__wrap_dlopen");
#define REAL(function) ((__typeof__(&(function)))real_dlsym(RTLD_NEXT, #function))

static const char TOKEN[] = "\177ELF of the mock";
static enum fault { NONE, NO_LIBRARY, NO_FUNCTION, NO_RESULT, REJECTED, FAULT_END } fault;
static int assembled, open_jobs, compiled, tokens_loaded;
static char target[64];
static unsigned char *own_binary;
static size_t own_size;

static int create(void **job, size_t length, const char *ptx) {
  assert_int_equal(length, strlen(ptx));
  *job = &open_jobs;
  open_jobs++;
  return 0;
}

static int compile(void *job, int option_count, const char *const *options) {
  snprintf(target, sizeof target, "%s", options[0]);
  assembled++;
  return fault == NO_RESULT;
}

static int get_size(void *job, size_t *size) { return *size = sizeof TOKEN, 0; }
static int get_code(void *job, void *code) { return memcpy(code, TOKEN, sizeof TOKEN), 0; }
static int destroy(void **job) { return open_jobs--, 0; }

void *mock_dlopen(const char *name, int flags) { return fault == NO_LIBRARY ? NULL : &fault; }

// A sanitizer's own lookups come here too, before it is ready.
__attribute__((no_sanitize("address"))) void *mock_dlsym(void *library, const char *name) {
  if (library != &fault) return real_dlsym(library, name);
  if (fault == NO_FUNCTION) return NULL;
  if (!strcmp(name, "nvPTXCompilerCreate")) return create;
  if (!strcmp(name, "nvPTXCompilerCompile")) return compile;
  if (!strcmp(name, "nvPTXCompilerGetCompiledProgramSize")) return get_size;
  if (!strcmp(name, "nvPTXCompilerGetCompiledProgram")) return get_code;
  return strcmp(name, "nvPTXCompilerDestroy") ? NULL : destroy;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **parts,
                                     const size_t *lengths, cl_int *code) {
  compiled++;
  return REAL(clCreateProgramWithSource)(context, count, parts, lengths, code);
}

cl_int clGetProgramInfo(cl_program built, cl_program_info what, size_t size, void *value,
                        size_t *written) {
  const cl_int code = REAL(clGetProgramInfo)(built, what, size, value, written);
  if (what == CL_PROGRAM_BINARY_SIZES) own_size = *(size_t *)value;
  if (what == CL_PROGRAM_BINARIES) {
    free(own_binary);
    own_binary = memcpy(malloc(own_size), *(void **)value, own_size);
  }
  return code;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries,
                                     cl_int *codes, cl_int *code) {
  if (*sizes == sizeof TOKEN) {
    if (fault == REJECTED) return *code = CL_INVALID_BINARY, NULL;
    tokens_loaded++;
    sizes = &own_size;
    binaries = (const unsigned char **)&own_binary;
  }
  return REAL(clCreateProgramWithBinary)(context, count, devices, sizes, binaries, codes, code);
}

// As a new process would, on a device that takes PTX.
static void multiply_afresh(uint32_t cleared, bool compiles_ahead) {
  assert_ok(anyblas_clear_cache(cleared));
  assembled = compiled = tokens_loaded = 0;
  device_state *s = NULL;
  assert_ok(ab_acquire_state(test_queue, test_context, test_device, &s));
  s->facts.ptx_level = 50;
  const product p = new_product(test_context);
  const anyblas_call call =
      *strict_call("gemm_direct items_down=1 items_across=1 item_m=1 item_n=1");
  anyblas_call ahead = call;
  ahead.flags |= ANYBLAS_COMPILE_ONLY;
  for (int i = 0; compiles_ahead && i < 2; i++) assert_ok(add_product(p, &ahead));
  assert_ok(add_product(p, &call));
  assert_true(holds_products(p, 1, test_queue, NULL));
  free_product(p);
  ab_release_state(s);
  assert_int_equal(open_jobs, 0);
}

static void only_compiling_ahead_assembles_and_only_once(void **state) {
  multiply_afresh(ANYBLAS_ON_DISK, false);
  assert_int_equal(assembled, 0);
  multiply_afresh(0, true);
  assert_int_equal(assembled, 1);
  multiply_afresh(0, true);
  assert_true(!compiled && !assembled && tokens_loaded == 1);
}

static void the_ptx_stays_when_assembling_fails(void **state) {
  for (enum fault each = NO_LIBRARY; each < FAULT_END; each++) {
    fault = each;
    multiply_afresh(each == NO_LIBRARY ? ANYBLAS_ON_DISK : 0, true);
    assert_int_equal(assembled, each >= NO_RESULT);
    fault = NONE;
    multiply_afresh(0, false);
    assert_true(!compiled && !tokens_loaded);
  }
}

static void assert_target(const char *source, int ptx_level, const char *expected) {
  binary *ptx = ab_new_binary((binary_key){1, 2}, strlen(source));
  memcpy(ptx->bytes, source, ptx->size);
  ptx->passed_self_test = true;
  binary *made = ab_assemble_ptx(ptx, ptx_level);
  assert_string_equal(target, expected);
  assert_true(made->passed_self_test && made->key.high == 1 && made->key.low == 2);
  free(ptx), free(made);
}

static void machine_code_is_for_the_device_and_keeps_the_self_test(void **state) {
  assert_target(".target sm_86", 86, "--gpu-name=sm_86");
  assert_target(".target sm_90", 90, "--gpu-name=sm_90a");
  assert_target(".target sm_120", 121, "--gpu-name=sm_121a");
}

int main(int argc, char **argv) {
  char folder[] = "/tmp/anyblas-cache-XXXXXX";
  setenv("ANYBLAS_CACHE_DIR", mkdtemp(folder), 1);
  unsetenv("ANYBLAS_CACHE_MIB");
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(only_compiling_ahead_assembles_and_only_once),
      cmocka_unit_test(the_ptx_stays_when_assembling_fails),
      cmocka_unit_test(machine_code_is_for_the_device_and_keeps_the_self_test)};
  const int failures = RUN_TESTS(tests, argc, argv);
  anyblas_clear_cache(ANYBLAS_ON_DISK);
  rmdir(folder);
  return failures;
}
