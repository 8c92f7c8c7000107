// Elements in host memory. Every value is widened to a complex double.
#pragma once

#include <anyblas.h>

#include <complex.h>

typedef double complex number;

// Opaque bytes give a hash, so that equal elements give equal numbers.
number number_load(anyblas_type type, const void *array, int64_t index);

// Rounds once, to nearest and ties to even. I8 saturates, and the other integers wrap. Opaque bytes
// get a pattern that depends on the value.
void number_store(anyblas_type type, void *array, int64_t index, number value);
