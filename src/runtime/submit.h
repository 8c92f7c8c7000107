// The way of every call: check, plan, prepare, execute; and on a refusal, plan again.
#pragma once

#include "blas/problem.h"
#include "blas/request.h"

// The request must be good: its views mean nothing otherwise.
anyblas_status ab_submit(const request *r, problem whole, const anyblas_call *call);

// Ends a routine. The problem is built only if every check has passed.
#define SUBMIT(r, problem, call) ((r)->status ? (r)->status : ab_submit(r, problem, call))
