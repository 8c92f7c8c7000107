// The library's solvers, for tests that cannot include its inner headers beside the program's.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Null past the last one.
const char *solver_name(int index);

// Writes the solver's name, and for each parameter any value that it allows; mostly small ones.
void write_random_choice(int index, int64_t (*random_below)(int64_t), char *words, size_t capacity);
