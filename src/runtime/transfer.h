// Enqueues reads, writes and copies, none of which blocks.
#pragma once

#include "blas/transfer.h"
#include "runtime/chain.h"

// The ends' buffers must be set, whatever their homes.
anyblas_status ab_enqueue_transfer(chain *c, const transfer *t, bool wants_event);

// Writes a private copy of `bytes` to the start of the buffer, so the original may go at once.
anyblas_status ab_enqueue_upload(chain *c, cl_mem buffer, const void *bytes, int64_t size);

// Frees the copies that failed uploads left behind, where the driver is done with them.
void ab_free_finished_uploads(void);
