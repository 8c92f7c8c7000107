// Levels 1 and 2 read their operands once, which the host does faster than it can send them. For
// Level 3 the answer depends on the machine and on the host's BLAS, so calls are sorted into
// classes and each class goes where it has been faster. Until the host has been timed on a class it
// counts as running at its ceiling; until the device has, a model from one probe stands in.
//
// Opening the device and compiling kernels are paid for once, and only after the host has spent as
// much time as they are likely to take. So a short program never meets the device.
#include "netlib/payoff.h"

#include "common/routines.gen.h"
#include "netlib/host.h"
#include "netlib/offload.h"
#include "netlib/settings.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static const double SMALLEST_FLOPS = 4e6;
static const double DOUBLE_FLOPS_PER_CORE = 1e11; // no CPU does much more
static const double VECTORISED_FLOPS = 1e10;      // a BLAS of plain loops does less
static const double LATENCY = 1e-4, OPENING_SECONDS = 2, COMPILING_SECONDS = 0.2;
static const double MARGIN = 0.9;          // the device must take less than this of the host's time
static const double TELLING_SECONDS = 0.2; // one host call this long is a fair sample
static const double RETRY_RATIO = 100;     // the slower side gets one part in so many of the time

// The latest two. The lesser counts, since a first call also compiles, or starts threads.
typedef struct samples {
  double values[2];
  int count;
} samples;

typedef struct record {
  uint64_t class;
  samples host;                      // seconds a flop
  samples device;                    // multiples of the modelled time
  double host_streak, device_streak; // seconds on one side since the other was last used
} record;

// Of one routine in one type.
typedef struct account {
  const routine *routine;
  anyblas_type type;
  double forgone; // seconds that the device would have saved so far
} account;

typedef struct speed {
  double bytes, flops; // a second; 0 until probed, and negative if the device is of no use
} speed;

enum { RECORDS = 4096, ACCOUNTS = 64 };

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static record records[RECORDS];
static account accounts[ACCOUNTS];
static speed speeds[ANYBLAS_C64 + 1];
static double host_seconds[ANYBLAS_C64 + 1];
static double best_host_flops; // a second, as if in double

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void add_sample(samples *s, double value) {
  s->values[1] = s->count++ ? s->values[0] : value;
  s->values[0] = value;
  if (s->count > 2) s->count = 2;
}

static double least(const samples *s) { return fmin(s->values[0], s->values[1]); }

// Routines with two operands have a triangle, and so half the work.
static double flops_of(const arguments *a) {
  const size_name *output = shape_of(a, a->routine->operand_count - 1);
  const int64_t depth = a->sizes[has_size(a, SIZE_K) ? SIZE_K : shape_of(a, 0)[0]];
  return (double)a->sizes[output[0]] * (double)a->sizes[output[1]] * (double)depth *
         (a->routine->operand_count - 1) * (is_complex_call(a) ? 4 : 1);
}

// Sizes within a factor of about 1.4 are alike.
static uint64_t class_of(const arguments *a) {
  int64_t key[] = {(intptr_t)a->routine,
                   a->type,
                   a->options[OPTION_SIDE],
                   a->options[OPTION_LAYOUT],
                   a->options[OPTION_TRANS_A],
                   a->options[OPTION_TRANS_B],
                   0,
                   0,
                   0};
  for (size_name size = SIZE_M; size <= SIZE_K; size++)
    key[6 + size] = __builtin_clzll((uint64_t)(a->sizes[size] * a->sizes[size] + 1));
  return XXH64(key, sizeof key, 0);
}

static account *account_of(const arguments *a) {
  account *found = accounts;
  while (found->routine && (found->routine != a->routine || found->type != a->type)) found++;
  found->routine = a->routine;
  found->type = a->type;
  return found;
}

// What the host's BLAS can reach at most in double: a small product shows at least half the speed
// of one core. Only a call that dwarfs that product is worth it.
static double host_ceiling(double flops) {
  enum { ORDER = 256, PROBE_FLOPS = 2 * ORDER * ORDER * ORDER };
  typedef void fortran_gemm(const char *, const char *, const int *, const int *, const int *,
                            const double *, const double *, const int *, const double *,
                            const int *, const double *, double *, const int *, size_t, size_t);
  static double per_core;
  double *a = per_core == 0 && flops > RETRY_RATIO * PROBE_FLOPS
                  ? malloc(sizeof(double[2][ORDER * ORDER]))
                  : NULL;
  if (a) {
    fortran_gemm *dgemm = (fortran_gemm *)find_host_function("dgemm_");
    const int n = ORDER;
    for (int i = 0; i < n * n; i++) a[i] = 1;
    for (int round = 0; round < 2; round++) {
      const double start = now();
      dgemm("N", "N", &n, &n, &n, a, a, &n, a, &n, &(double){0}, a + n * n, &n, 1, 1);
      const double reached = PROBE_FLOPS / (now() - start);
      per_core = fmin(fmax(per_core, 2 * reached), DOUBLE_FLOPS_PER_CORE);
      best_host_flops = fmax(best_host_flops, reached);
    }
    free(a);
  }
  return settings.cores * (per_core == 0 ? DOUBLE_FLOPS_PER_CORE : per_core);
}

static bool is_timed_on_host(const trial *t) {
  return t->record->host.count == 2 || least(&t->record->host) * t->flops >= TELLING_SECONDS;
}

// Single precision is twice as fast on a CPU.
static double flops_as_if_double(const trial *t) {
  return t->type == ANYBLAS_F32 || t->type == ANYBLAS_C32 ? t->flops / 2 : t->flops;
}

static double host_estimate(const trial *t) {
  if (is_timed_on_host(t)) return least(&t->record->host) * t->flops;
  return flops_as_if_double(t) / host_ceiling(t->flops);
}

// A CPU device is the host's own cores, behind a copy. Where the host's BLAS uses them well there
// is nothing to gain, and the probe's compilation would only cost.
static bool is_worth_a_probe(void) {
  if (!device.is_cpu) return true;
  pthread_mutex_lock(&guard);
  const double flops = best_host_flops;
  pthread_mutex_unlock(&guard);
  return flops < VECTORISED_FLOPS;
}

// Hold the guard.
static bool device_is_better(const arguments *a, trial *t) {
  const record *r = t->record;
  const speed *s = &speeds[a->type];
  const double on_host = host_estimate(t);
  if (s->flops == 0) return host_seconds[a->type] + on_host >= OPENING_SECONDS;
  if (s->flops < 0) return false;

  t->modelled_seconds = LATENCY + bytes_moved(a) / s->bytes + t->flops / s->flops;
  const bool is_timed = r->device.count == 2;
  // The model leaves out overlap, so a class that comes near the host's time gets its chance.
  const double on_device = t->modelled_seconds * (is_timed ? least(&r->device) : 0.7);
  if (on_device >= MARGIN * on_host) return is_timed && r->host_streak > RETRY_RATIO * on_device;
  // Until it is timed, the host may turn out to use only one of its cores.
  if (r->device_streak > RETRY_RATIO * on_host * (is_timed_on_host(t) ? 1 : settings.cores))
    return false;
  account *owed = account_of(a);
  if (owed->forgone < COMPILING_SECONDS) owed->forgone += on_host - on_device;
  return owed->forgone >= COMPILING_SECONDS;
}

bool might_pay(const arguments *a, trial *t) {
  if (a->routine->level != 3) return false;
  const double flops = flops_of(a);
  if (flops < SMALLEST_FLOPS || (a->alpha.re == 0 && a->alpha.im == 0) || is_forked_child ||
      pthread_mutex_trylock(&guard))
    return false;
  const uint64_t class = class_of(a);
  *t = (trial){&records[class % RECORDS], class, a->type, flops, .modelled_seconds = 0};
  if (t->record->class != class) *t->record = (record){.class = class};
  const bool might = device_is_better(a, t);
  pthread_mutex_unlock(&guard);
  restart_trial(t);
  return might;
}

// Times the upload and the product of one GEMM, each the second time round.
static speed probe(anyblas_type type, failure *why) {
  enum { ORDER = 2048, DEPTH = 512 };
  const size_t bytes = (size_t)ORDER * ORDER * anyblas_type_size(type);
  char *numbers = is_worth_a_probe() ? malloc(bytes) : NULL;
  if (!numbers) return (speed){-1, -1};
  memset(numbers, 0x3F, bytes);
  const arguments a = {&routine_gemm,
                       type,
                       .options = {[OPTION_LAYOUT] = COLUMN_MAJOR,
                                   [OPTION_TRANS_A] = NO_TRANSPOSE,
                                   [OPTION_TRANS_B] = NO_TRANSPOSE},
                       .sizes = {ORDER, ORDER, DEPTH},
                       .alpha = anyblas_real(1),
                       .beta = anyblas_real(1),
                       .operands = {{numbers, 0, ORDER}, {numbers, 0, ORDER}, {numbers, 0, ORDER}}};
  const double uploaded = (double)bytes * (1 + 2.0 * DEPTH / ORDER);
  speed found = {0};
  lane *first = &device.lanes[0];
  for (int round = 0; round < 2; round++) {
    arguments placed;
    const double start = now();
    if (!upload_whole(&a, &placed, why) || !drain(first, why)) break;
    const double middle = now();
    if (!compute(&placed, first, why) || !drain(first, why)) break;
    found = (speed){uploaded / (middle - start), flops_of(&a) / (now() - middle)};
  }
  free(numbers);
  return why->happened ? (speed){-1, -1} : found;
}

bool pays_on_open_device(const arguments *a, trial *t, failure *why) {
  if (t->modelled_seconds == 0) {
    // Only the thread that has the device writes the speeds.
    const speed found = speeds[a->type].flops == 0 ? probe(a->type, why) : speeds[a->type];
    pthread_mutex_lock(&guard);
    speeds[a->type] = found;
    const bool pays = device_is_better(a, t);
    pthread_mutex_unlock(&guard);
    if (!pays) return false;
  }
  restart_trial(t);
  return true;
}

void restart_trial(trial *t) { t->start = now(); }

void end_host_trial(const trial *t) {
  const double seconds = now() - t->start;
  if (pthread_mutex_trylock(&guard)) return;
  host_seconds[t->type] += fmax(seconds - 5 * LATENCY, 0); // short calls have nothing to gain
  best_host_flops = fmax(best_host_flops, flops_as_if_double(t) / seconds);
  if (t->record->class == t->class) {
    add_sample(&t->record->host, seconds / t->flops);
    t->record->host_streak += seconds;
    t->record->device_streak = 0;
  }
  pthread_mutex_unlock(&guard);
}

// A failure counts as a very slow call.
void end_device_trial(const trial *t, bool succeeded) {
  const double seconds = succeeded ? now() - t->start : RETRY_RATIO * t->modelled_seconds;
  pthread_mutex_lock(&guard);
  if (t->record->class == t->class) {
    add_sample(&t->record->device, seconds / t->modelled_seconds);
    t->record->device_streak += seconds;
    t->record->host_streak = 0;
  }
  pthread_mutex_unlock(&guard);
}
