// Enqueues a plan.
#pragma once

#include "plan/planner.h"
#include "runtime/chain.h"
#include "runtime/device_state.h"

// What to change before trying again, after a failure that left the caller's memory as it was.
typedef enum retry_kind { NO_RETRY, RETRY_OTHER_KERNEL, RETRY_WITHOUT_SCRATCH } retry_kind;

// If `wants_event`, success leaves one that covers the whole plan in commands->last.
anyblas_status ab_execute(device_state *s, scratch_pool *pool, const planner *plan, chain *commands,
                          bool wants_event, retry_kind *retry);
