// Apart from the test that uses it, since the library's names clash with the program's.
#include "plan/solver.h"

const char *nth_solver_name(int n) {
  for (int kind = 0; kind < PROBLEM_KINDS; kind++)
    for (const solver *const *s = ab_families[kind]->solvers; *s; s++)
      if (n-- == 0) return (*s)->name;
  return NULL;
}
