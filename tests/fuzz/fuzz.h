// Each fuzz_*.c gives one parser to libFuzzer, or in an ordinary build to replay.c.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

#define REQUIRE(condition)                                                                         \
  ((condition) ? (void)0 : (fprintf(stderr, "false: %s\n", #condition), abort()))
