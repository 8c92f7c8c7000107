// Batches whose items each have their own offsets and scalars, in a table that the call uploads.
#pragma once

#include "blas/request.h"

#include "blas/problem.h"

// The entries of an item, each a cl_long. A scalar takes two, and is stored in the arithmetic's
// type.
typedef enum table_entry {
  OUTPUT_OFFSET = 1,
  FIRST_OFFSET,
  SECOND_OFFSET,
  ITEM_ALPHA,
  ITEM_BETA = ITEM_ALPHA + 2
} table_entry;

typedef struct batch_item {
  cl_long entries[TABLE_ITEM_LONGS];
} batch_item;

// Free `items` once the call is submitted.
typedef struct item_table {
  batch_item *items;
  int64_t count;
  device_scalar alpha, beta;
} item_table;

// Starts a request whose operands describe one item, each to be followed by ab_item_offsets().
request ab_items_request(const char *routine, int64_t count, item_table *table);

// Takes each item's alpha or beta from an array. The result is a plain zero if all of them are.
scalar ab_item_scalars(request *r, item_table *table, table_entry which, const char *name,
                       const anyblas_scalar *scalars, anyblas_type type);

// Spreads the latest operand, whose own offset is `own`, over the items.
void ab_item_offsets(request *r, item_table *table, table_entry which, const char *name,
                     const int64_t *offsets, int64_t own, view *v);

problem ab_with_table(problem whole, const item_table *table);
