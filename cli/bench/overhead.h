/* What a call costs apart from its arithmetic. */
#pragma once

#include "bench/measure.h"

/* Must come before the process's other calls, since it times the first. */
void report_overhead(struct bench *bench, const struct blas_case *first_case, bool as_json);
