// What the tests share: a device, and arrays that live on both the host and the device.
//
// The host side of an array is always double complex. So one call of Netlib's z routine is the
// oracle for every type, and on small integers its result is exact.
#pragma once

#include <anyblas.h>

#include <cblas.h>
#include <complex.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>

#include <cmocka.h>

#ifndef CMPLX // glibc hides it from clang
#define CMPLX(re, im) __builtin_complex((double)(re), (double)(im))
#endif

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

// ---- The device: the one whose name contains ANYBLAS_DEVICE, or else a GPU, or else any

extern cl_device_id test_device;
extern cl_context test_context;
extern cl_command_queue test_queue;

// Runs the tests whose names match argv[1], a pattern with * and ?, or all of them.
#define RUN_TESTS(tests, argc, argv)                                                               \
  (cmocka_set_test_filter((argc) > 1 ? (argv)[1] : "*"),                                           \
   cmocka_run_group_tests(tests, open_test_device, close_test_device))
int open_test_device(void **state);
int close_test_device(void **state);

bool device_has_type(anyblas_type type);
bool device_is_gpu(void);

// Whether ANYBLAS_TEST_ALL asks for every combination, where a covering few are the default.
// Each combination is a compilation, and those take most of the tests' time.
bool testing_all(void);

// A call on test_queue in which any fallback is an error. `solver` may be null. The result is
// valid until this thread's next use of the function.
anyblas_call *strict_call(const char *solver);

// Whether the device has this solver of GEMM on f16.
bool can_run(const char *solver);

#define assert_ok(status) check_status(status, ANYBLAS_OK, NULL, __FILE__, __LINE__)
#define assert_refused(status, expected, message_part)                                             \
  check_status(status, expected, message_part, __FILE__, __LINE__)
void check_status(anyblas_status status, anyblas_status expected, const char *message_part,
                  const char *file, int line);

// ---- Types and seeded values

extern const anyblas_type number_types[6];
bool is_complex_type(anyblas_type type);
const char *name_of_type(anyblas_type type);
double epsilon_of(anyblas_type type);
double complex rounded_to(anyblas_type type, double complex x);
anyblas_scalar scalar_of(double complex x);

void seed_random(uint64_t seed);
int random_below(int limit);
double complex small_integer(anyblas_type type); // each part from -3 to 3
double complex random_value(anyblas_type type);  // each part from -1 to 1, exact in the type

// ---- Arrays

// Fills what a routine must not read, and what it must not write. NaN cannot serve for the second:
// a stray write of beta times it would go unseen.
#define UNREAD CMPLX(NAN, NAN)
#define UNWRITTEN CMPLX(-96, 80)

typedef struct array {
  anyblas_type type;
  int64_t count;
  double complex *values;
  cl_mem buffer; // of exactly `count` elements; null until upload()
} array;

array new_array(anyblas_type type, int64_t count, double complex filler);
array array_of(anyblas_type type, int count, const double complex *values); // already uploaded
#define ARRAY(type, ...)                                                                           \
  array_of(type, LENGTH(((double complex[]){__VA_ARGS__})), (double complex[]){__VA_ARGS__})
void upload(array *a);
void download(array *a); // replaces the host's values with the device's
void free_array(array *a);

// Compares the whole buffer with the host's values, rounded to the type. NaN equals NaN.
// The rest of the arguments name the case, as for printf.
#define assert_on_device(a, tolerance, ...)                                                        \
  check_on_device(a, tolerance, __FILE__, __LINE__, __VA_ARGS__)
__attribute__((format(printf, 5, 6))) void check_on_device(const array *a, double tolerance,
                                                           const char *file, int line,
                                                           const char *format, ...);
