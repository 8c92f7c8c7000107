#include "support.h"

#include "host/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const anyblas_type number_types[6] = {ANYBLAS_F16, ANYBLAS_BF16, ANYBLAS_F32,
                                      ANYBLAS_F64, ANYBLAS_C32,  ANYBLAS_C64};

bool is_complex_type(anyblas_type type) { return type == ANYBLAS_C32 || type == ANYBLAS_C64; }

const char *name_of_type(anyblas_type type) {
  return (const char *[]){
      "?", "f16", "bf16", "f32", "f64", "c32", "c64", "u32", "u64", "i8", "i32"}[type];
}

double epsilon_of(anyblas_type type) {
  return (double[]){0, 0x1p-10, 0x1p-7, 0x1p-23, 0x1p-52, 0x1p-23, 0x1p-52}[type];
}

anyblas_scalar scalar_of(double complex x) { return anyblas_complex(creal(x), cimag(x)); }

double complex rounded_to(anyblas_type type, double complex x) {
  void *stored = alloca(sizeof x);
  number_store(type, stored, 0, x);
  return number_load(type, stored, 0);
}

static _Thread_local uint64_t random_state = 1;

void seed_random(uint64_t seed) { random_state = seed; }

static uint32_t random_bits(void) {
  random_state = random_state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(random_state >> 32);
}

int random_below(int limit) { return (int)((uint64_t)random_bits() * (uint64_t)limit >> 32); }

double complex small_integer(anyblas_type type) {
  const int re = random_below(7) - 3, im = random_below(7) - 3;
  return CMPLX(re, is_complex_type(type) ? im : 0);
}

double complex random_value(anyblas_type type) {
  const double re = random_bits() / 2147483647.3 - 1, im = random_bits() / 2147483647.3 - 1;
  return rounded_to(type, CMPLX(re, im));
}

array new_array(anyblas_type type, int64_t count, double complex filler) {
  array a = {type, count, malloc(sizeof filler * (size_t)(count + 1)), NULL};
  for (int64_t i = 0; i < count; i++) a.values[i] = is_complex_type(type) ? filler : creal(filler);
  return a;
}

array array_of(anyblas_type type, int count, const double complex *values) {
  array a = new_array(type, count, 0);
  memcpy(a.values, values, sizeof *values * (size_t)count);
  upload(&a);
  return a;
}

static size_t bytes_of(const array *a) { return (size_t)a->count * anyblas_type_size(a->type); }

void upload(array *a) {
  if (a->count == 0) return;
  void *stored = malloc(bytes_of(a));
  for (int64_t i = 0; i < a->count; i++) number_store(a->type, stored, i, a->values[i]);
  if (!a->buffer) a->buffer = clCreateBuffer(test_context, 0, bytes_of(a), NULL, NULL);
  const cl_int code =
      clEnqueueWriteBuffer(test_queue, a->buffer, CL_TRUE, 0, bytes_of(a), stored, 0, NULL, NULL);
  free(stored);
  assert_int_equal(code, CL_SUCCESS);
}

void download(array *a) {
  if (a->count == 0) return;
  void *stored = malloc(bytes_of(a));
  const cl_int code =
      clEnqueueReadBuffer(test_queue, a->buffer, CL_TRUE, 0, bytes_of(a), stored, 0, NULL, NULL);
  for (int64_t i = 0; i < a->count; i++) a->values[i] = number_load(a->type, stored, i);
  free(stored);
  assert_int_equal(code, CL_SUCCESS);
}

void free_array(array *a) {
  if (a->buffer) clReleaseMemObject(a->buffer);
  free(a->values);
}

static bool agree(double a, double b, double tolerance) {
  return a == b || fabs(a - b) <= tolerance || (isnan(a) && isnan(b));
}

void check_on_device(const array *a, double tolerance, const char *file, int line,
                     const char *format, ...) {
  array found = new_array(a->type, a->count, 0);
  found.buffer = a->buffer;
  download(&found);
  int64_t wrong = 0;
  for (int64_t i = 0; i < a->count; i++) {
    const double complex x = found.values[i], expected = rounded_to(a->type, a->values[i]);
    if (agree(creal(x), creal(expected), tolerance) && agree(cimag(x), cimag(expected), tolerance))
      continue;
    if (wrong++ < 3)
      print_error("element %ld is %.9g%+.9gi, not %.9g%+.9gi\n", (long)i, creal(x), cimag(x),
                  creal(expected), cimag(expected));
  }
  free(found.values);
  if (!wrong) return;
  char name[400];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(name, sizeof name, format, arguments);
  va_end(arguments);
  print_error("%ld of %ld %s elements are wrong in %s\n", (long)wrong, (long)a->count,
              name_of_type(a->type), name);
  _fail(file, line);
}
