// Enqueues reads, writes and copies, none of which blocks.
#pragma once

#include "blas/transfer.h"
#include "runtime/chain.h"

// The ends' buffers must be set, whatever their homes.
anyblas_status ab_enqueue_transfer(chain *c, const transfer *t, bool wants_event);
