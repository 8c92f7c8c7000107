/* Checks a call's outputs against the routine's definition, worked out on the host in double. */
#pragma once

#include "check/data.h"

/* Random inputs, but for those that the check needs to know. */
void generate_inputs(struct data *data, const struct problem *problem);

/* Samples each output, corners first, or takes the residual of a factorization.
 * Only the outputs of `after` are read. */
bool check_outputs(const struct data *before, const struct data *after, struct text *why);

/* Compares all else: inputs, padding, gaps and unreferenced triangles. It overwrites `after`. */
bool check_the_rest(const struct data *before, struct data *after, struct text *why);
