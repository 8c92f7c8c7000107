// Whether the items of a batch share elements. Each is a general matrix or a vector like `v`.
#pragma once

#include "blas/view.h"

// Of items v->batch_stride apart.
bool ab_strided_items_overlap(const view *v, int64_t batch);

typedef enum overlap { OVERLAP_NONE, OVERLAP_FOUND, OVERLAP_UNKNOWN /* out of memory */ } overlap;

// Of items at any offsets, in time count log count. Names two that overlap in `pair`.
overlap ab_find_overlap(const view *v, const int64_t *offsets, int64_t count, int64_t *pair);
