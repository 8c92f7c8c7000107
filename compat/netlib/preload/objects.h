// The dynamic symbols and relocations of a loaded program or library.
#pragma once

#include <link.h>
#include <stdbool.h>

typedef struct relocations {
  const Elf64_Rela *first;
  size_t count;
} relocations;

typedef struct object {
  struct dl_phdr_info info;
  Elf64_Sym *symbols;
  const char *names;
  const uint32_t *gnu_hash, *sysv_hash;
  relocations relocations[2]; // of data and of calls, without those that name no symbol
  struct {                    // a part that is writable until close_object()
    uintptr_t begin, end;
    int protection;
  } opened;
} object;

object open_object(const struct dl_phdr_info *info);
void close_object(object *o);

// The object's own definition of a function, or null.
Elf64_Sym *find_function(const object *o, const char *name);

// Sets a word of the object, read-only or not. Returns false if the system forbids it.
bool overwrite(object *o, Elf64_Addr *word, Elf64_Addr value);

static inline void *address_in(const object *o, Elf64_Addr offset) {
  return (void *)(o->info.dlpi_addr + offset); // NOLINT(performance-no-int-to-ptr)
}
