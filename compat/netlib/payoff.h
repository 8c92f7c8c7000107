// Decides, by timing both, whether a call pays on the device: ANYBLAS_OFFLOAD=auto.
#pragma once

#include "netlib/device.h"

// One call that is being timed.
typedef struct trial {
  struct record *record; // null if it is not
  uint64_t class;
  anyblas_type type;
  double flops, modelled_seconds, start;
} trial;

// A quick first answer, with the device left alone. Starts the trial if the call is worth timing.
bool might_pay(const arguments *a, trial *t);

// The final answer, once the device has been entered.
bool pays_on_open_device(const arguments *a, trial *t, failure *why);

void restart_trial(trial *t);
void end_host_trial(const trial *t);
void end_device_trial(const trial *t, bool succeeded);
