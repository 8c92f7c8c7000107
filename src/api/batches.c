// Batches whose items each have their own offsets and scalars.
#include "blas/items.h"
#include "runtime/submit.h"

#include <stdlib.h>

anyblas_status anyblas_axpy_batched(const anyblas_scalar *alphas, anyblas_vector x_given,
                                    const int64_t *x_offsets, anyblas_vector y_given,
                                    const int64_t *y_offsets, int64_t count,
                                    const anyblas_call *call) {
  item_table table;
  request r = ab_items_request("axpy_batched", count, &table);

  view x = ab_vector(&r, "x", &x_given, ZERO_INCREMENT_ALLOWED);
  ab_item_offsets(&r, &table, FIRST_OFFSET, "x", x_offsets, x_given.offset, &x);
  view y = ab_vector(&r, "y", &y_given, UPDATED | ZERO_INCREMENT_ALLOWED);
  ab_item_offsets(&r, &table, OUTPUT_OFFSET, "y", y_offsets, y_given.offset, &y);
  const scalar alpha = ab_item_scalars(&r, &table, ITEM_ALPHA, "alpha", alphas, x.type);
  ab_require_like_x(&r, "y", &y, &x);
  const anyblas_status status =
      SUBMIT(&r, ab_with_table(ab_axpby_problem(alpha, x, ONE, y, count), &table), call);
  free(table.items);
  return status;
}
