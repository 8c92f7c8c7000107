/* Inputs and checks for the routines of LAPACK, whose results are known only by their residuals. */
#pragma once

#include "check/data.h"

/* Makes random inputs into what the routine expects: a definite matrix, pivots or reflectors. */
void prepare_factors(struct data *data);

/* Checks every item, in time that is linear in the size of the operands. */
bool check_residuals(const struct data *before, const struct data *after, struct text *why);
