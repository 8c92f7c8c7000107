#include "netlib/route/parcels.h"

#include <string.h>
#include <sys/mman.h>

// A call that overwrites more of its inputs than this can no longer be taken back.
enum { LOG_BYTES = 1 << 30, ALIGNMENT = 64 };

typedef struct saved_parcel {
  struct saved_parcel *former;
  parcel parcel;
  _Alignas(ALIGNMENT) char elements[];
} saved_parcel;

static _Atomic(char *) undo_log;
static _Atomic int64_t log_filled;
static _Atomic(saved_parcel *) latest;

// Only the operand's own elements are touched: never padding, gaps or the other triangle.
static void copy_lines(const parcel *p, char *tray, bool to_program) {
  for (int64_t line = p->across.begin; line < p->across.end; line++) {
    const range own = own_part(p, line);
    if (own.begin >= own.end) continue;
    char *in_program = p->memory + line * p->pitch + own.begin * p->element_bytes;
    char *in_tray = tray + place_in_tray(p, line, own.begin);
    memcpy(to_program ? in_program : in_tray, to_program ? in_tray : in_program,
           (size_t)((own.end - own.begin) * p->element_bytes));
  }
}

static char *open_undo_log(void) {
  char *found = undo_log;
  if (found) return found;
  char *made = mmap(NULL, LOG_BYTES, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (made == MAP_FAILED) return NULL;
  madvise(made, LOG_BYTES, MADV_DONTFORK);
  madvise(made, LOG_BYTES, MADV_HUGEPAGE);
  if (!atomic_compare_exchange_strong(&undo_log, &found, made)) munmap(made, LOG_BYTES);
  return undo_log;
}

static bool save(const parcel *p) {
  const int64_t bytes = (((int64_t)sizeof(saved_parcel) + parcel_bytes(p)) | (ALIGNMENT - 1)) + 1;
  const int64_t place = atomic_fetch_add(&log_filled, bytes);
  char *memory = place + bytes <= LOG_BYTES ? open_undo_log() : NULL;
  if (!memory) return false;
  saved_parcel *saved = (saved_parcel *)(memory + place);
  saved->parcel = *p;
  copy_lines(p, saved->elements, false);
  saved->former = atomic_exchange(&latest, saved);
  return true;
}

void copy_parcel(channel *c, shared_lane *l) {
  const parcel p = l->parcel;
  const bool to_program = l->request == EMPTY_TRAY;
  if (to_program && l->overwrites_input && c->standing != COMMITTED && !save(&p) &&
      !settle_standing(c, COMMITTED))
    return;
  copy_lines(&p, l->tray, to_program);
}

void restore_overwritten_inputs(void) {
  for (saved_parcel *saved = latest; saved; saved = saved->former)
    copy_lines(&saved->parcel, saved->elements, true);
}

void forget_overwritten_inputs(void) {
  // The system takes the pages when it needs them. Until then the next call finds them ready.
  if (latest && log_filled > TRAY_BYTES) madvise(undo_log, LOG_BYTES, MADV_FREE);
  latest = NULL;
  log_filled = 0;
}

void forget_undo_log(void) {
  undo_log = NULL;
  latest = NULL;
  log_filled = 0;
}
