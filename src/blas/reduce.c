#include "blas/problem.h"

static problem oriented(reduce_problem r) {
  // Nothing has checked the buffer of an empty vector.
  if (is_empty(&r.x)) r.x.buffer = r.y.buffer = NULL;
  // A sum may as well run forwards through memory.
  if (r.x.row_stride < 0 && !finds_index(r.reduction)) {
    r.x = ab_reversed(r.x);
    r.y = ab_reversed(r.y);
  }
  return (problem){PROBLEM_REDUCE, .reduce = r};
}

problem ab_reduce_problem(reduction r, view x, view result, bool one_based) {
  return oriented((reduce_problem){r, arithmetic_type(x.type), x, x, result, ZERO, one_based});
}

problem ab_dot_problem(scalar addend, view x, view y, view result, anyblas_type sum_type) {
  return oriented((reduce_problem){REDUCE_DOT, sum_type, x, y, result, addend, false});
}
