// The library that `anyblas run` preloads. It defines no BLAS name, so each name is found where it
// would have been without it, or not at all. Instead it looks at each library that is loaded, and
// puts stubs in place of a BLAS's or a LAPACK's functions: in that library's symbol table, which
// serves dlsym() and all later binding, and in the references that were bound as it was loaded.
#include "netlib/preload/hooks.h"
#include "netlib/preload/objects.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Wheels have the prefix. Builds with 64-bit integers may have a suffix: dgemm_64_, cblas_dgemm64_,
// and in MKL and Netlib's own, dgemm_64 and cblas_dgemm_64.
static const char *const prefixes[] = {"", "scipy_"}, *const suffixes[] = {"", "64_", "64", "_64"};
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// A library has an interface if it defines one of the probes.
static const struct interface {
  const entry_point *entries;
  int count, probes[2];
} interfaces[] = {
    {entry_points, ENTRIES_PER_INTERFACE, {DGEMM_ENTRY, SGEMM_ENTRY}},
    {&entry_points[ENTRIES_PER_INTERFACE], ENTRIES_PER_INTERFACE, {DGEMM_ENTRY, SGEMM_ENTRY}},
    {&entry_points[2 * ENTRIES_PER_INTERFACE], LAPACK_ENTRIES, {DPOTRS_ENTRY, SPOTRS_ENTRY}}};
_Static_assert(LAPACK_ENTRIES <= ENTRIES_PER_INTERFACE, "they must fit in a row of hooks");

typedef struct spelling {
  const char *prefix, *suffix;
  const struct interface *interface;
} spelling;

// Each has its row of `hooks`. A library that is unloaded and loaded again gets the same.
static struct hooked_blas {
  host_blas blas;
  spelling spelling;
} hooked[MOST_HOOKED_BLAS];

static Elf64_Sym *find_entry(const object *o, spelling s, const entry_point *entry) {
  char name[sizeof entry->name + 16];
  stpcpy(stpcpy(stpcpy(name, s.prefix), entry->name), s.suffix);
  return find_function(o, name);
}

static host_function function_at(const object *o, const Elf64_Sym *symbol) {
  return (host_function)address_in(o, symbol->st_value);
}

static struct hooked_blas *slot_for(const char *path, spelling s) {
  for (struct hooked_blas *slot = hooked; slot < hooked + MOST_HOOKED_BLAS; slot++) {
    if (!slot->blas.path) {
      slot->spelling = s;
      return (slot->blas.path = strdup(path)) ? slot : NULL;
    }
    if (strcmp(slot->blas.path, path) == 0 && memcmp(&slot->spelling, &s, sizeof s) == 0)
      return slot;
  }
  return NULL;
}

// ---- Walking over the objects that were loaded last

typedef struct walk {
  size_t skipped, place;
  void (*visit)(object *o, const struct walk *w);
  const hook *row;
  uintptr_t lowest, highest; // of the row's functions
} walk;

static int take_step(struct dl_phdr_info *info, size_t size, void *state) {
  (void)size;
  walk *w = state;
  if (w->place++ < w->skipped) return 0;
  object o = open_object(info);
  if (o.symbols && o.names) w->visit(&o, w);
  close_object(&o);
  return 0;
}

static void rebind_references(object *o, const walk *w) {
  for (const relocations *list = o->relocations; list < o->relocations + 2; list++)
    for (const Elf64_Rela *r = list->first; r && r < list->first + list->count; r++) {
      Elf64_Addr *word = address_in(o, r->r_offset);
      if (!ELF64_R_SYM(r->r_info) || r->r_offset % sizeof *word || *word < w->lowest ||
          *word > w->highest)
        continue;
      const char *name = o->names + o->symbols[ELF64_R_SYM(r->r_info)].st_name;
      for (const hook *h = w->row; h < w->row + ENTRIES_PER_INTERFACE; h++)
        if (*word == (uintptr_t)h->binding.host && strcmp(name, h->binding.name) == 0)
          overwrite(o, word, stub_of(h));
    }
}

// Levels 1 and 2 never pay, so they are only hooked to be counted or forced.
static bool is_wanted(const entry_point *entry) {
  return can_hook(entry) && (is_tallying() || offload_of(entry) == OFFLOAD_ALWAYS ||
                             (offload_of(entry) == OFFLOAD_AUTO && entry->routine->level >= 3));
}

static const char *path_of(const object *o) {
  return *o->info.dlpi_name ? o->info.dlpi_name : "/proc/self/exe";
}

// Returns why it cannot, or null.
static const char *hook_blas(object *o, spelling s, const entry_point *probe, const walk *outer) {
  read_settings();
  struct hooked_blas *slot = slot_for(path_of(o), s);
  if (!slot) return "there are too many BLAS libraries in one process";
  slot->blas.probe_entry = probe;
  slot->blas.probe = function_at(o, find_entry(o, s, probe));
  slot->blas.integer_bytes = 0;
  hook *row = &hooks[(slot - hooked) * ENTRIES_PER_INTERFACE];
  walk w = {outer->skipped, 0, rebind_references, row, UINTPTR_MAX, 0};
  for (int i = 0; i < s.interface->count; i++) {
    const entry_point *entry = &s.interface->entries[i];
    Elf64_Sym *symbol = is_wanted(entry) ? find_entry(o, s, entry) : NULL;
    if (row[i].binding.host) row[i].binding.host = NULL;
    if (!symbol) continue;
    const host_function host = function_at(o, symbol);
    set_hook(&row[i], entry, o->names + symbol->st_name, &slot->blas, host);
    if (!overwrite(o, &symbol->st_value, stub_of(&row[i]) - o->info.dlpi_addr))
      return "the system forbids changing its symbol table";
    if ((uintptr_t)host < w.lowest) w.lowest = (uintptr_t)host;
    if ((uintptr_t)host > w.highest) w.highest = (uintptr_t)host;
  }
  close_object(o);
  if (w.highest) dl_iterate_phdr(take_step, &w);
  return NULL;
}

static void report_library(const object *o, const char *kind, const char *obstacle) {
  char place[sizeof tally_rows->place], *path = realpath(path_of(o), NULL);
  snprintf(place, sizeof place, "%.360s%s%s", path ? path : path_of(o),
           obstacle ? TALLY_LEFT_ALONE : "", obstacle ? obstacle : "");
  tally_call(kind, place);
  free(path);
}

static bool is_named_like_a_blas(const char *path) {
  const char *file = strrchr(path, '/') ? strrchr(path, '/') : path;
  return strstr(file, "openblas") || strstr(file, "libblas") || strstr(file, "libblis");
}

static void examine(object *o, const walk *w) {
  if (find_function(o, "anyblas_is_libblas")) return; // it routes its calls itself
  const char *kind = NULL, *obstacle = NULL;
  const size_t affixes = COUNT_OF(prefixes) * COUNT_OF(suffixes);
  for (size_t i = 0; i < affixes * COUNT_OF(interfaces); i++) {
    const struct interface *in = &interfaces[i / affixes];
    const spelling s = {prefixes[i % COUNT_OF(prefixes)],
                        suffixes[i % affixes / COUNT_OF(prefixes)], in};
    const entry_point *probe = &in->entries[in->probes[0]];
    const Elf64_Sym *symbol = find_entry(o, s, probe);
    if (!symbol) symbol = find_entry(o, s, probe = &in->entries[in->probes[1]]);
    if (!symbol) continue;
    if (hook_at((uintptr_t)function_at(o, symbol))) return; // it has been here before
    if (!kind) kind = is_lapack(probe->routine) ? TALLY_LAPACK : TALLY_BLAS;
    if (!obstacle) obstacle = hook_blas(o, s, probe, w);
  }
  if (!is_tallying()) return;
  if (kind)
    report_library(o, kind, obstacle);
  else if (is_named_like_a_blas(path_of(o)))
    report_library(o, TALLY_BLAS, "it exports no dgemm under a name that anyblas knows");
}

typedef struct census {
  size_t loaded_now, loaded_ever;
} census;

static size_t examined_ever;

static int count_object(struct dl_phdr_info *info, size_t size, void *state) {
  (void)size;
  census *c = state;
  c->loaded_now++;
  c->loaded_ever = info->dlpi_adds;
  return c->loaded_ever == examined_ever;
}

// New objects are at the end of the list. The dynamic linker's lock keeps other threads out.
static void examine_new_objects(void) {
  const int saved_errno = errno;
  census c = {0};
  dl_iterate_phdr(count_object, &c);
  const size_t new_count = c.loaded_ever - examined_ever;
  examined_ever = c.loaded_ever;
  walk w = {new_count < c.loaded_now ? c.loaded_now - new_count : 0, .visit = examine};
  if (new_count) dl_iterate_phdr(take_step, &w);
  errno = saved_errno;
}

__attribute__((constructor)) static void examine_first_objects(void) {
  tally_call(TALLY_PROCESS, "");
  examine_new_objects();
}

// The start-up code that compilers put in every library calls this function if anyone defines it:
// when dlopen() has bound all that it loaded, and before their constructors. Wrapping dlopen()
// would change where it searches, and LD_AUDIT keeps programs with much thread-local data from
// starting.
void __gmon_start__(void) { // NOLINT(bugprone-reserved-identifier)
  if (examined_ever) examine_new_objects();
}

// Programs ask this about dgemm_ to learn which file their BLAS is.
int dladdr(const void *address, Dl_info *info) {
  const hook *h = hook_at((uintptr_t)address);
  const int found = dladdr1(h ? (const void *)h->binding.host : address, info, &(void *){0}, 0);
  if (found && h) info->dli_sname = h->binding.name, info->dli_saddr = (void *)address;
  return found;
}

// For libblas.so.3, whose host must not be asked through a stub.
host_function anyblas_unhooked(host_function function) {
  const hook *h = hook_at((uintptr_t)function);
  return h ? h->binding.host : function;
}
