/* Binds a case to a function with one of BLAS's classic signatures. */
#pragma once

#include "libraries/library.h"

/* Fills in binding->classic, with CBLAS's constants. False if no classic call can say as much. */
bool bind_classic_arguments(struct binding *binding, bool takes_pointers);

/* Whether LAPACK's signatures can say all that the case does. */
bool is_lapack_call(const struct problem *problem);

/* Finds the case's function. False if the library lacks it. */
bool bind_classic_function(struct binding *binding, void *library,
                           const struct classic_function *functions);

bool run_classic(struct binding *binding, struct text *why);
