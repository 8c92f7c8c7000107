// A pool of temporary buffers, since some drivers take far longer to make one than to run a call.
#pragma once

#include "anyblas.h"
#include "base/lock.h"

#include <stdbool.h>

typedef struct scratch_block {
  cl_mem buffer;
  int64_t bytes;
  cl_event last_use;               // may be null
  cl_command_queue in_order_queue; // of that use; null if it was out of order
} scratch_block;

typedef struct scratch_pool {
  mutex guard;
  int count;
  scratch_block blocks[16]; // oldest first
} scratch_pool;

void ab_create_pool(scratch_pool *pool);
void ab_destroy_pool(scratch_pool *pool);

// Gives a block that is safe to use on the queue at once; it never waits for another's work.
// `in_order_queue` is null for an out-of-order queue.
anyblas_status ab_borrow_scratch(scratch_pool *pool, cl_context context,
                                 cl_command_queue in_order_queue, int64_t bytes, int64_t limit,
                                 scratch_block *block);

// Whether a block is worth an event, by which other queues could take it over. On some drivers an
// event costs more than a small call, and a small block is cheap to keep for each queue.
static inline bool is_worth_sharing(int64_t bytes) { return bytes > 16 << 20; }

// With neither a queue nor `last_use`, as after a failure, the block is released instead of kept.
void ab_return_scratch(scratch_pool *pool, scratch_block block, cl_command_queue in_order_queue,
                       cl_event last_use, int64_t limit);

void ab_trim_pool(scratch_pool *pool, int64_t limit);
