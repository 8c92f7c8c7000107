// What these tests share. They describe calls as the program does, so that a failure's words can be
// given to `anyblas explain`.
#pragma once

#include "libraries/library.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

// The one that ANYBLAS_DEVICE names, or else the best.
extern struct device test_device;

// Runs the tests whose names match argv[1], a pattern with * and ?, or all of them.
#define RUN_TESTS(tests, argc, argv)                                                               \
  (cmocka_set_test_filter((argc) > 1 ? (argv)[1] : "*"),                                           \
   cmocka_run_group_tests(tests, open_test_device, close_test_device))
int open_test_device(void **state);
int close_test_device(void **state);

// For a condition that gives its reason in `why`.
#define assert_holds(condition, why)                                                               \
  do {                                                                                             \
    if (!(condition)) fail_msg("%s", (why).chars);                                                 \
  } while (0)

// Whether ANYBLAS_TEST_ALL asks for the long run.
bool is_long_run(void);

bool has_type(anyblas_type type);

// In order, if the device has no other kind.
cl_command_queue new_queue(cl_context context, bool out_of_order);

// Each thread has its own sequence. It also depends on ANYBLAS_TEST_SEED.
void seed_random(uint64_t seed);
int64_t random_below(int64_t limit);
static inline bool one_in(int64_t odds) { return random_below(odds) == 0; }
#define ANY_OF(...)                                                                                \
  ((const int64_t[]){__VA_ARGS__})[random_below(COUNT_OF(((const int64_t[]){__VA_ARGS__})))]
