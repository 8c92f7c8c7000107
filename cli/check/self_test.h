/* What `anyblas check` tries. */
#pragma once

#include "cases/case.h"

/* The kinds of device that a case is for. A simulator claims to be both. */
enum { FOR_GPU = 1 << 0, FOR_CPU = 1 << 1, FOR_ANY = FOR_GPU | FOR_CPU };

/* Small cases of every routine and every path: one each, or in every type and several forms.
 * With no kinds, no case names a path. */
void append_small_cases(struct case_list *list, unsigned kinds, bool sweep);

/* Cases that are large enough to get the kernels of real work. */
void append_large_cases(struct case_list *list, unsigned kinds);
