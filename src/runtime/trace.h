// ANYBLAS_TRACE: each distinct call as a line that the anyblas program reads as a case.
#pragma once

#include "blas/problem.h"
#include "blas/request.h"

anyblas_status ab_trace(const request *r, const problem *whole, const char *solver,
                        word_format math);
