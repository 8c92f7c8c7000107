#include "runtime/scratch.h"

#include "base/arithmetic.h"
#include "base/error.h"

#include <string.h>

enum { SMALLEST_BLOCK = 1 << 16 };

static void forget_last_use(scratch_block *block) {
  if (block->last_use) clReleaseEvent(block->last_use);
  if (block->in_order_queue) clReleaseCommandQueue(block->in_order_queue);
  block->last_use = NULL;
  block->in_order_queue = NULL;
}

// The driver frees the memory once the work that uses it is done.
static void release_block(scratch_block block) {
  forget_last_use(&block);
  clReleaseMemObject(block.buffer);
}

static scratch_block remove_block(scratch_pool *pool, int index) {
  const scratch_block block = pool->blocks[index];
  pool->count--;
  memmove(pool->blocks + index, pool->blocks + index + 1,
          (size_t)(pool->count - index) * sizeof block);
  return block;
}

static void keep_at_most(scratch_pool *pool, int64_t bytes, int count) {
  int64_t held = 0;
  for (int i = 0; i < pool->count; i++) held += pool->blocks[i].bytes;
  while (pool->count > 0 && (held > bytes || pool->count > count)) {
    held -= pool->blocks[0].bytes;
    release_block(remove_block(pool, 0));
  }
}

void ab_trim_pool(scratch_pool *pool, int64_t limit) {
  mutex_lock(&pool->guard);
  keep_at_most(pool, limit, pool->count);
  mutex_unlock(&pool->guard);
}

void ab_create_pool(scratch_pool *pool) { mutex_create(&pool->guard); }

void ab_destroy_pool(scratch_pool *pool) {
  ab_trim_pool(pool, 0);
  mutex_destroy(&pool->guard);
}

static bool is_free_for(const scratch_block *block, cl_command_queue in_order_queue) {
  if (in_order_queue && block->in_order_queue == in_order_queue) return true;
  if (!block->last_use) return false;
  cl_int state = CL_QUEUED;
  clGetEventInfo(block->last_use, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
  return state == CL_COMPLETE;
}

anyblas_status ab_borrow_scratch(scratch_pool *pool, cl_context context,
                                 cl_command_queue in_order_queue, int64_t bytes, int64_t limit,
                                 scratch_block *block) {
  const int64_t rounded = min64(next_power_of_two(max64(bytes, SMALLEST_BLOCK)), limit);
  mutex_lock(&pool->guard);
  int best = -1;
  for (int i = 0; i < pool->count; i++) {
    const scratch_block *b = &pool->blocks[i];
    if (b->bytes >= bytes && (best < 0 || b->bytes < pool->blocks[best].bytes) &&
        is_free_for(b, in_order_queue))
      best = i;
  }
  if (best >= 0)
    *block = remove_block(pool, best);
  else
    keep_at_most(pool, limit - rounded, pool->count);
  mutex_unlock(&pool->guard);
  if (best >= 0) return ANYBLAS_OK;

  cl_int code = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, (size_t)rounded, NULL, &code);
  if (code)
    return ab_fail(ANYBLAS_OUT_OF_MEMORY, code, "", "%zu bytes of scratch could not be allocated",
                   (size_t)rounded);
  *block = (scratch_block){.buffer = buffer, .bytes = rounded};
  return ANYBLAS_OK;
}

void ab_return_scratch(scratch_pool *pool, scratch_block block, cl_command_queue in_order_queue,
                       cl_event last_use, int64_t limit) {
  // The queue is retained, so that no later one can have its address.
  if (in_order_queue && clRetainCommandQueue(in_order_queue) != CL_SUCCESS) in_order_queue = NULL;
  if (last_use && clRetainEvent(last_use) != CL_SUCCESS) last_use = NULL;
  forget_last_use(&block);
  block.last_use = last_use;
  block.in_order_queue = in_order_queue;
  if (!last_use && !in_order_queue) {
    release_block(block);
    return;
  }

  mutex_lock(&pool->guard);
  pool->blocks[pool->count++] = block;
  keep_at_most(pool, limit, COUNT_OF(pool->blocks) - 1);
  mutex_unlock(&pool->guard);
}
