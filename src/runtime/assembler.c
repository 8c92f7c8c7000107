#include "runtime/assembler.h"

#ifdef __linux__

#include "base/log.h"
#include "base/text.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// From NVIDIA's PTX Compiler API. Each returns 0 on success.
typedef struct assembler {
  int (*create)(void **job, size_t length, const char *ptx);
  int (*compile)(void *job, int option_count, const char *const *options);
  int (*get_size)(void *job, size_t *size);
  int (*get_code)(void *job, void *code);
  int (*destroy)(void **job);
} assembler;

static bool open_assembler(assembler *a) {
  // It is part of the driver, and stays loaded as the rest does.
  void *library = dlopen("libnvidia-ptxjitcompiler.so.1", RTLD_NOW);
  if (!library) return false;
  *(void **)&a->create = dlsym(library, "nvPTXCompilerCreate");
  *(void **)&a->compile = dlsym(library, "nvPTXCompilerCompile");
  *(void **)&a->get_size = dlsym(library, "nvPTXCompilerGetCompiledProgramSize");
  *(void **)&a->get_code = dlsym(library, "nvPTXCompilerGetCompiledProgram");
  *(void **)&a->destroy = dlsym(library, "nvPTXCompilerDestroy");
  return a->create && a->compile && a->get_size && a->get_code && a->destroy;
}

static binary *assemble(const assembler *a, const char *source, int ptx_level, binary_key key) {
  // Only the targets that end in "a" allow over 48 KiB of local memory, and Hopper's matrix unit.
  char target[32];
  snprintf(target, sizeof target, "--gpu-name=sm_%d%s", ptx_level, ptx_level >= 90 ? "a" : "");
  void *job = NULL;
  size_t size = 0;
  int code = a->create(&job, strlen(source), source);
  if (!code) code = a->compile(job, 1, &(const char *){target});
  if (!code) code = a->get_size(job, &size);
  binary *made = code ? NULL : ab_new_binary(key, size);
  if (made) code = a->get_code(job, made->bytes);
  if (job) a->destroy(&job);
  if (!code) return made;
  ab_log("cache: the driver's assembler failed with error %d", code);
  free(made);
  return NULL;
}

binary *ab_assemble_ptx(const binary *ptx, int ptx_level) {
  if (ptx->size >= 4 && memcmp(ptx->bytes, "\177ELF", 4) == 0) return NULL;
  assembler a;
  if (!open_assembler(&a)) {
    ab_log("cache: the driver has no assembler to call");
    return NULL;
  }
  text source = {0};
  ab_append(&source, "%.*s", (int)ptx->size, (const char *)ptx->bytes);
  binary *made = source.out_of_memory ? NULL : assemble(&a, source.chars, ptx_level, ptx->key);
  free(source.chars);
  if (made) made->passed_self_test = ptx->passed_self_test;
  return made;
}

#else

binary *ab_assemble_ptx(const binary *ptx, int ptx_level) {
  (void)ptx, (void)ptx_level;
  return NULL;
}

#endif
