// No decision reads a real clock. Each follows from the calls made so far and from stored figures,
// and a figure is stored before it first counts. So a program with one thread repeats its results,
// its first run included.
//
// Time here is the sum of the calls' estimated times. When there has been enough of it, the device
// process opens the device and compiles, while calls go on running on the host.
#include "netlib/route/payoff.h"

#include "netlib/route/clock.h"
#include "netlib/route/figures.h"
#include "netlib/route/remote.h"
#include "netlib/route/settings.h"
#include "netlib/route/traffic.h"

#include <stdio.h>
#include <string.h>

static const double IDLE_SECONDS = 1; // a program with less work never meets the device
static const double OPENING_SECONDS = 1, COMPILING_SECONDS = 1, HANGING_SECONDS = 60;
static const double LATENCY = 3e-4, LANE_BYTES_A_SECOND = 3e9, BYTES_WORTH_A_LANE = 8 << 20;
static const double MARGIN = 0.75;  // of the host's time, which the device must stay under
static const double PATIENCE = 0.7; // of a call's time on the host, for all waiting for kernels
static const double VECTORISED_FLOPS = 1e10;  // a BLAS of plain loops does less
static const double PROBE_RATIO = 200;        // of the program's flops to those of a timed product
static const double CAREFUL_PROBE_RATIO = 10; // the same, before the device is opened
static const double RETRY_RATIO = 20;         // of the pause after a failure to the call's time
// On either side, a factorization runs at this share of a product's speed. A device also takes this
// long over each column, however short.
static const double LAPACK_EFFICIENCY = 0.6, COLUMN_SECONDS = 5e-6;

// The host is timed at the orders 64, 128 and so on.
enum { FIRST_ORDER = 64, ORDERS = 6, MOST_ACCOUNTS = 64, MOST_CLASSES = MOST_JOBS - MOST_ACCOUNTS };

// The calls of one type on one BLAS or LAPACK.
typedef struct account {
  host_blas *blas;
  anyblas_type type;
  int orders_timed;
  double flops, time;
  double host_flops[ORDERS]; // a second, as if in double; each is the best up to its order
  uint64_t key;              // of the device's figures; 0 until they are wanted
  device_speed speed;        // 0 until known
  int measuring_job;
} account;

// Calls that are likely to need the same kernels.
typedef struct call_class {
  account *account;
  uint64_t key;
  int compiling_job, times_late;
  bool is_ready;
  double first_seen, due, waited, paused_until;
} call_class;

static account accounts[MOST_ACCOUNTS];
static call_class classes[MOST_CLASSES];

void forget_past_calls(void) {
  if (!accounts->blas) return;
  memset(accounts, 0, sizeof accounts);
  memset(classes, 0, sizeof classes);
}

static double lesser(double x, double y) { return x < y ? x : y; }
static double greater(double x, double y) { return x > y ? x : y; }

static account *account_of(host_blas *blas, anyblas_type type) {
  for (account *found = accounts; found < accounts + MOST_ACCOUNTS; found++) {
    if (!found->blas) *found = (account){blas, type, .flops = 0};
    if (found->blas == blas && found->type == type) return found;
  }
  return NULL;
}

// ---- Estimates

static double flops_at(int step) {
  const double order = FIRST_ORDER << step;
  return 2 * order * order * order;
}

static void time_host(account *owner, double ratio) {
  for (int *step = &owner->orders_timed; *step < ORDERS && owner->flops >= ratio * flops_at(*step);
       ++*step) {
    const uint64_t key = host_key(owner->blas->path);
    char name[24];
    snprintf(name, sizeof name, "host-%s-%d", owner->blas->probe_entry->routine->name,
             FIRST_ORDER << *step);
    double flops = (double)stored_figure(key, name);
    if (flops <= 0) {
      flops = time_host_probe(owner->blas, FIRST_ORDER << *step);
      if (flops < 1) return;
      const int64_t stored = store_figure(key, name, (int64_t)flops);
      if (stored > 0) flops = (double)stored;
    }
    owner->host_flops[*step] = greater(flops, *step ? owner->host_flops[*step - 1] : 0);
  }
}

// A second, on a call of that many. A CPU is twice as fast in single precision.
static double host_speed(const account *owner, double flops) {
  int step = 0;
  while (step + 1 < owner->orders_timed && flops_at(step) < flops) step++;
  return owner->host_flops[step] * (is_single(owner->type) ? 2 : 1);
}

static double overhead_seconds(const arguments *a, double link_speed) {
  const double bytes = bytes_moved(a);
  const double lanes = lesser(1 + bytes / BYTES_WORTH_A_LANE, lanes_for(settings.cores));
  const double columns = is_lapack(a->routine) ? (double)a->sizes[SIZE_MIN_MN] : 0;
  return LATENCY + columns * COLUMN_SECONDS +
         bytes / lesser(link_speed, lanes * LANE_BYTES_A_SECOND);
}

// The flops of a product that would take as long.
static double work_of(const arguments *a) {
  return flops_of(a) / (is_lapack(a->routine) ? LAPACK_EFFICIENCY : 1);
}

static double device_seconds(const account *owner, const arguments *a) {
  return overhead_seconds(a, (double)owner->speed.bytes) + work_of(a) / (double)owner->speed.flops;
}

// The host's best speed only grows, so this holds for good.
static bool is_device_useless(const account *owner) {
  return owner->speed.flops &&
         (double)owner->speed.flops * MARGIN < host_speed(owner, owner->flops);
}

// ---- Getting ready

static void ask_for_device_speed(account *owner, const sent_call *call) {
  owner->key = extended_key(device_key(owner->blas->path), &owner->type, sizeof owner->type);
  owner->speed = (device_speed){stored_figure(owner->key, "link-bytes"),
                                stored_figure(owner->key, "device-flops")};
  if (owner->speed.bytes && owner->speed.flops) return;
  owner->speed = (device_speed){0};
  // A CPU device is the host's own cores, behind a copy: no match for a BLAS that uses them well.
  const bool may_use_cpu = owner->host_flops[owner->orders_timed - 1] < VECTORISED_FLOPS;
  owner->measuring_job = post_job(&(job){MEASURE, *call, may_use_cpu, owner->key, {0, 0}});
}

// Sizes within a factor of 4 are alike, and so are all from 2048 on.
static uint64_t class_key(const account *owner, const arguments *a) {
  int traits[OPTION_COUNT + SIZE_K + 1] = {0};
  memcpy(traits, a->options, sizeof a->options);
  for (size_name size = SIZE_M; size <= SIZE_K; size++)
    for (int64_t bound = 8; bound <= 2048; bound *= 4)
      traits[OPTION_COUNT + size] += a->sizes[size] >= bound;
  const char *name = a->routine->name;
  return extended_key(extended_key(owner->key, name, strlen(name)), traits, sizeof traits);
}

static call_class *class_of(account *owner, const sent_call *call) {
  const uint64_t key = class_key(owner, &call->arguments);
  double seconds = OPENING_SECONDS + COMPILING_SECONDS;
  for (call_class *found = classes; found < classes + MOST_CLASSES; found++) {
    if (!found->account)
      *found = (call_class){owner, key, post_job(&(job){COMPILE, .call = *call}),
                            .first_seen = owner->time, .due = owner->time + seconds};
    if (found->account == owner && found->key == key) return found;
    if (found->account == owner) seconds = COMPILING_SECONDS;
  }
  return NULL;
}

static bool await_readiness(const call_class *class, double seconds) {
  account *owner = class->account;
  const double start = seconds_now();
  if (!owner->speed.flops) {
    const job *measured = await_job(owner->measuring_job, seconds);
    if (!measured) return false;
    owner->speed = measured->speed;
  }
  return is_device_useless(owner) ||
         await_job(class->compiling_job, seconds - (seconds_now() - start));
}

// Whether the kernels are ready when they are due is a stored figure too. If they were late once,
// they count as late in every run.
static bool is_ready(call_class *class, double host_seconds) {
  enum { IN_TIME = 1, LATE = -1 };
  const double time = class->account->time;
  const double patience = greater(PATIENCE * host_seconds - class->waited, 0);
  if (class->is_ready || time + patience < class->due) return class->is_ready;
  char name[24];
  snprintf(name, sizeof name, "ready-%d", class->times_late);
  int64_t found = stored_figure(class->key, name);
  if (!found) {
    const int64_t seen = await_readiness(class, patience) ? IN_TIME : LATE;
    if (is_remote_lost()) return false;
    found = store_figure(class->key, name, seen);
    if (!found) found = seen; // nothing can be stored
  }
  class->is_ready = found != LATE && await_readiness(class, HANGING_SECONDS);
  if (!class->is_ready) {
    class->times_late++;
    class->waited += patience;
    class->due = time + host_seconds + (time - class->first_seen) / 4;
  }
  return class->is_ready;
}

// ---- The verdict

static const char TOO_LITTLE[] = "there was too little work yet to open the device for";
static const char HOST_IS_FASTER[] = "the host is faster";

static const char *objection_to(account *owner, const sent_call *call, verdict *v) {
  if (owner->time + v->host_seconds < IDLE_SECONDS) return TOO_LITTLE;
  if (!owner->key) ask_for_device_speed(owner, call);
  if (is_device_useless(owner)) return HOST_IS_FASTER;
  if (is_remote_lost()) return remote_complaint();
  v->class = class_of(owner, call);
  if (!v->class) return "there were too many kinds of call";
  if (!is_ready(v->class, v->host_seconds))
    return is_remote_lost() ? remote_complaint() : "the device was still being made ready";
  if (owner->time < v->class->paused_until) return "the device had just left such a call undone";
  return is_device_useless(owner) ||
                 device_seconds(owner, &call->arguments) >= MARGIN * v->host_seconds
             ? HOST_IS_FASTER
             : NULL;
}

verdict judge_call(host_blas *blas, const entry_point *entry, const arguments *a) {
  account *owner = account_of(blas, a->type);
  if (!owner) return (verdict){.objection = "there were too many libraries"};
  const double flops = work_of(a);
  owner->flops += flops;
  time_host(owner, PROBE_RATIO);
  if (!owner->orders_timed) return (verdict){.objection = TOO_LITTLE};
  // Small probes make a host with many threads, or a busy one, seem far slower than it is.
  if (!owner->key && owner->time + flops / host_speed(owner, flops) >= IDLE_SECONDS)
    time_host(owner, CAREFUL_PROBE_RATIO);
  verdict v = {.host_seconds = flops / host_speed(owner, flops)};
  // Calls that the fastest link could not make pay are no reason to open a device.
  if (overhead_seconds(a, MOST_LANES * LANE_BYTES_A_SECOND) >= MARGIN * v.host_seconds)
    return (verdict){.objection = HOST_IS_FASTER};
  const sent_call call = sendable(entry, a);
  v.objection = objection_to(owner, &call, &v);
  owner->time += v.objection ? v.host_seconds : device_seconds(owner, a);
  return v;
}

void note_device_failure(const verdict *v) {
  v->class->paused_until = v->class->account->time + RETRY_RATIO * v->host_seconds;
}
