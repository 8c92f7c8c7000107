// Refuses a call whose output would overwrite an input that is still needed.
#pragma once

#include "blas/problem.h"
#include "blas/request.h"

// Where a buffer lies: sub-buffers of one buffer have the same `memory`.
typedef struct buffer_place {
  const void *memory;
  int64_t origin; // in bytes
} buffer_place;

// There is a place for each of the request's needs.
anyblas_status ab_check_aliasing(const request *r, const buffer_place places[],
                                 const problem *whole);
