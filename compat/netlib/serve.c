#include "netlib/serve.h"

#include "common/tally.h"
#include "netlib/device.h"
#include "netlib/errors.h"
#include "netlib/offload.h"
#include "netlib/settings.h"

#include <fenv.h>
#include <stdio.h>

// A host BLAS may call its own exported routines, and the dynamic linker leads those calls here.
static _Thread_local bool is_in_host_call;

static host_function host_function_of(entry_point *entry) {
  if (!entry->is_looked_up) {
    read_settings();
    entry->host = find_host_function(entry->name);
    entry->is_looked_up = true;
  }
  return entry->host;
}

// The reference's quick returns. What remains of Level 1 with no elements still sets a result.
static bool settle_empty_call(arguments *a) {
  const routine *r = a->routine;
  const bool runs_backward = r->traits & FORWARD_ONLY && a->operands[r->operand_count - 1].step < 1;
  if (has_size(a, SIZE_M) && a->sizes[SIZE_M] == 0) return true;
  if (!has_size(a, SIZE_N) || (a->sizes[SIZE_N] > 0 && !runs_backward)) return false;
  a->sizes[SIZE_N] = 0;
  return r->operands[0].storage != ELEMENTS;
}

static bool hand_to_host(const entry_point *entry, const char *device_failure) {
  if (is_tallying()) {
    char place[sizeof tally_rows->place];
    snprintf(place, sizeof place, "host: %.80s%s%.100s", host_name(),
             *device_failure ? ", since " : "", device_failure);
    tally_call(entry->name, place);
  }
  is_in_host_call = true;
  return false;
}

static bool serve_on_device(const entry_point *entry, arguments *a, host_turn *turn) {
  const bool is_optional = turn->function && settings.offload == OFFLOAD_AUTO;
  failure why = {0};
  // Drivers compile in this thread. Their floating-point exceptions are not the caller's.
  fenv_t environment;
  feholdexcept(&environment);
  bool served = false;
  if (enter_device(!is_optional, !turn->function, &why)) {
    if (!is_optional || pays_on_open_device(a, &turn->trial, &why)) {
      served = offload(a, &why);
      if (is_optional) end_device_trial(&turn->trial, served);
    }
    leave_device();
  }
  fesetenv(&environment);

  if (served) {
    tally_call(entry->name, device.name);
    return true;
  }
  if (why.wrote_output) stop("%s failed on the device, part-way: %s", entry->name, why.text);
  if (!turn->function)
    stop("nothing can serve %s. Device: %s. Host: %s.", entry->name, why.text, host_absence());
  restart_trial(&turn->trial);
  return hand_to_host(entry, why.text);
}

bool serve(entry_point *entry, arguments *a, host_turn *turn) {
  turn->function = host_function_of(entry);
  turn->trial.record = NULL;
  turn->is_nested = is_in_host_call;
  if (turn->is_nested && turn->function) return false;
  if (a->routine->level > 1 && report_bad_argument(entry->name, a)) return true;
  if (settle_empty_call(a)) {
    tally_call(entry->name, "nowhere: nothing to do");
    return true;
  }
  if (settings.offload == OFFLOAD_NEVER && !turn->function)
    stop("nothing can serve %s. ANYBLAS_OFFLOAD is never. Host: %s.", entry->name, host_absence());
  const bool tries_device = !turn->function || settings.offload == OFFLOAD_ALWAYS ||
                            (settings.offload == OFFLOAD_AUTO && might_pay(a, &turn->trial));
  return tries_device ? serve_on_device(entry, a, turn) : hand_to_host(entry, "");
}

void end_host_turn(host_turn *turn) {
  is_in_host_call = turn->is_nested;
  if (turn->trial.record) end_host_trial(&turn->trial);
}
