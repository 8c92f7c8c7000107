// Enqueues a plan.
#pragma once

#include "plan/planner.h"
#include "runtime/chain.h"
#include "runtime/site.h"

// What to change before trying again, after a failure that left the caller's memory as it was.
typedef enum remedy { NO_REMEDY, OTHER_KERNEL, NO_SCRATCH } remedy;

// If `wants_event`, success leaves one that covers the whole plan in commands->last.
anyblas_status ab_execute(site *s, scratch_pool *pool, const planner *plan, chain *commands,
                          bool wants_event, remedy *advice);
