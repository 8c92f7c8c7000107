// The program's part in a transfer: copying parcels, and putting back what a failed call overwrote.
#pragma once

#include "netlib/channel.h"

// Does a lane's FILL_TRAY or EMPTY_TRAY. Lanes may do so at the same time.
void copy_parcel(channel *c, shared_lane *l);

// For the end of a call, when no lane is copying.
void restore_overwritten_inputs(void);
void forget_overwritten_inputs(void);

// In a forked child, which does not inherit its memory.
void forget_undo_log(void);
