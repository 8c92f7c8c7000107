#include "runtime/program.h"

#include "base/error.h"
#include "base/log.h"
#include "runtime/site.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void ab_create_programs(program_table *table) { mutex_create(&table->guard); }

void ab_destroy_programs(program_table *table) {
  for (int i = 0; i < COUNT_OF(table->buckets); i++)
    while (table->buckets[i]) {
      program *p = table->buckets[i];
      table->buckets[i] = p->next;
      if (p->kernel) clReleaseKernel(p->kernel);
      mutex_destroy(&p->guard);
      free(p);
    }
  mutex_destroy(&table->guard);
}

anyblas_status ab_refuse_program(program_table *table, const program *p) {
  mutex_lock(&table->guard);
  snprintf(table->refusal, sizeof table->refusal, "%s", ab_last_error()->message);
  if (table->refused_count < (size_t)COUNT_OF(table->refused)) {
    table->refused[table->refused_count] = p->hash;
    table->refused_count++;
  }
  mutex_unlock(&table->guard);
  ab_log("refused: %s", ab_last_error()->message);
  return ANYBLAS_BUILD_FAILED;
}

anyblas_status ab_fail_with_refusal(program_table *table, anyblas_status status,
                                    const char *summary) {
  const cl_int code = status == ANYBLAS_BUILD_FAILED ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
  mutex_lock(&table->guard);
  ab_fail(status, code, "", "%s%s%s", summary, table->refusal[0] ? "; the latest refusal: " : "",
          table->refusal);
  mutex_unlock(&table->guard);
  return status;
}

static anyblas_status build_failed(const site *s, cl_program built, const char *entry,
                                   cl_int code) {
  // A shortage may pass, so it is not held against the kernel.
  if (code == CL_OUT_OF_HOST_MEMORY) return ab_driver_failed(code, "clBuildProgram");
  size_t size = 0;
  clGetProgramBuildInfo(built, s->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char *log = calloc(size + 1, 1);
  if (log) clGetProgramBuildInfo(built, s->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  ab_fail(ANYBLAS_BUILD_FAILED, code, "", "%s did not build (OpenCL error %d):\n%s", entry, code,
          log ? log : "");
  free(log);
  return ANYBLAS_BUILD_FAILED;
}

static anyblas_status compile(const site *s, const kernel_key *key, cl_kernel *kernel) {
  text source = {0};
  ab_append_source(&source, key);
  cl_int code = CL_OUT_OF_HOST_MEMORY;
  cl_program built = source.out_of_memory
                         ? NULL
                         : clCreateProgramWithSource(s->context, 1, (const char **)&source.chars,
                                                     &source.length, &code);
  free(source.chars);
  if (code) return ab_driver_failed(code, "clCreateProgramWithSource");

  // Some drivers print a count of warnings to the program's stderr.
  char options[256];
  snprintf(options, sizeof options, "-w %s", s->facts.build_options);
  code = clBuildProgram(built, 1, &s->device, options, NULL, NULL);
  if (!code) *kernel = clCreateKernel(built, key->files->entry, &code);
  const anyblas_status status = code ? build_failed(s, built, key->files->entry, code) : ANYBLAS_OK;
  clReleaseProgram(built);
  return status;
}

static anyblas_status check_fit(const site *s, const step *for_step, cl_kernel kernel) {
  if (s->facts.understates_group_size) return ANYBLAS_OK;
  size_t most = 0;
  const cl_int code = clGetKernelWorkGroupInfo(kernel, s->device, CL_KERNEL_WORK_GROUP_SIZE,
                                               sizeof most, &most, NULL);
  if (code) return ab_driver_failed(code, "clGetKernelWorkGroupInfo");
  if (most >= (size_t)for_step->group_size) return ANYBLAS_OK;
  return ab_fail(ANYBLAS_BUILD_FAILED, CL_SUCCESS, "", "%s needs groups of %d, but can have %zu",
                 for_step->key.files->entry, for_step->group_size, most);
}

static anyblas_status build(site *s, const step *for_step, program *p) {
  ab_log("compiling %s", p->key.files->entry);
  cl_kernel kernel = NULL;
  anyblas_status status = compile(s, &p->key, &kernel);
  if (!status) status = check_fit(s, for_step, kernel);
  if (!status)
    p->kernel = kernel;
  else if (kernel)
    clReleaseKernel(kernel);
  return status == ANYBLAS_BUILD_FAILED ? ab_refuse_program(&s->programs, p) : status;
}

static program *find_or_add(program_table *table, const kernel_key *key) {
  const uint64_t hash = ab_key_hash(key);
  program **bucket = &table->buckets[hash % (uint64_t)COUNT_OF(table->buckets)];
  mutex_lock(&table->guard);
  program *p = *bucket;
  while (p && (p->hash != hash || memcmp(&p->key, key, ab_key_size(key)) != 0)) p = p->next;
  if (!p) {
    p = calloc(1, sizeof *p);
    if (p) {
      p->hash = hash;
      memcpy(&p->key, key, ab_key_size(key));
      mutex_create(&p->guard);
      p->next = *bucket;
      *bucket = p;
    }
  }
  mutex_unlock(&table->guard);
  return p;
}

anyblas_status ab_get_program(site *s, const step *for_step, program **found) {
  program *p = find_or_add(&s->programs, &for_step->key);
  if (!p) return ab_host_out_of_memory();
  *found = p;
  if (p->kernel) return ANYBLAS_OK;
  // Only those who want this very kernel wait for the compiler.
  mutex_lock(&p->guard);
  const anyblas_status status = p->kernel ? ANYBLAS_OK : build(s, for_step, p);
  mutex_unlock(&p->guard);
  return status;
}
