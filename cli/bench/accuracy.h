/* How far each library's GEMM is from a sum in double, on inputs of several kinds. */
#pragma once

#include "bench/measure.h"

/* Returns false if anyblas failed on a case. */
bool report_accuracy(struct bench *bench, const struct case_list *list, bool as_json);
