// Batches whose items each have their own offsets and scalars, in a table that the call uploads.
#pragma once

#include "blas/request.h"

struct problem;

// Shared with kernels/lib/item.cl. The output's offset comes first. Scalars are as kernels take
// them.
typedef struct batch_item {
  int64_t offsets[4];
  unsigned char scalars[2][16];
} batch_item;
enum { ITEM_ALPHA, ITEM_BETA };

// Free `items` once the call is submitted.
typedef struct item_table {
  batch_item *items;
  int64_t count;
} item_table;

// Starts a request whose operands describe one item, each to be followed by ab_item_offsets().
request ab_items_request(const char *routine, int64_t count, item_table *table);

// Sets alpha or beta from an array, `step` entries an item. Returns whether all are zero.
bool ab_item_scalars(request *r, item_table *table, int which, const char *name,
                     const anyblas_scalar *scalars, int step, anyblas_type type);

// Spreads the latest operand, whose own offset is `own`, over the items. Its batch stride becomes a
// power of two that divides every offset, so that tests of alignment hold for the whole batch.
void ab_item_offsets(request *r, item_table *table, int slot, const char *name,
                     const int64_t *offsets, int64_t own, view *v);

// y = alpha x + beta y and C = alpha A B + beta C, with the operands' offsets in that order.
struct problem ab_axpby_items_problem(const item_table *table, view y, view x);
struct problem ab_gemm_items_problem(item_table *table, view c, view a, view b);
