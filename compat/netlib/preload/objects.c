#include "netlib/preload/objects.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// The dynamic linker turns these offsets into addresses, unless the section is read-only.
static void *table_at(const object *o, Elf64_Addr value) {
  return address_in(o, value < o->info.dlpi_addr ? value : value - o->info.dlpi_addr);
}

static void read_dynamic_section(object *o, const Elf64_Dyn *entry) {
  relocations *data = &o->relocations[0], *calls = &o->relocations[1];
  size_t relative_count = 0;
  for (; entry->d_tag != DT_NULL; entry++) {
    const Elf64_Xword value = entry->d_un.d_val;
    switch (entry->d_tag) {
    case DT_SYMTAB: o->symbols = table_at(o, value); break;
    case DT_STRTAB: o->names = table_at(o, value); break;
    case DT_GNU_HASH: o->gnu_hash = table_at(o, value); break;
    case DT_HASH: o->sysv_hash = table_at(o, value); break;
    case DT_RELA: data->first = table_at(o, value); break;
    case DT_RELASZ: data->count = value / sizeof(Elf64_Rela); break;
    case DT_RELACOUNT: relative_count = value; break;
    case DT_JMPREL: calls->first = table_at(o, value); break;
    case DT_PLTRELSZ: calls->count = value / sizeof(Elf64_Rela); break;
    default: break;
    }
  }
  if (relative_count && relative_count <= data->count)
    *data = (relocations){data->first + relative_count, data->count - relative_count};
}

object open_object(const struct dl_phdr_info *info) {
  object o = {.info = *info};
  for (const Elf64_Phdr *p = info->dlpi_phdr; p < info->dlpi_phdr + info->dlpi_phnum; p++)
    if (p->p_type == PT_DYNAMIC) read_dynamic_section(&o, address_in(&o, p->p_vaddr));
  return o;
}

// ---- Symbols

static bool defines(const object *o, uint32_t index, const char *name) {
  const Elf64_Sym *s = &o->symbols[index];
  return s->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(s->st_info) == STT_FUNC &&
         strcmp(o->names + s->st_name, name) == 0;
}

static uint32_t look_up_by_gnu_hash(const object *o, const char *name) {
  uint32_t hash = 5381;
  for (const char *letter = name; *letter; letter++) hash = hash * 33 + (uint8_t)*letter;
  const uint32_t bucket_count = o->gnu_hash[0], first = o->gnu_hash[1],
                 filter_words = o->gnu_hash[2];
  const uint32_t *buckets = o->gnu_hash + 4 + 2 * (size_t)filter_words;
  const uint32_t *hashes = buckets + bucket_count;
  for (uint32_t i = bucket_count ? buckets[hash % bucket_count] : 0; i; i++) {
    if ((hashes[i - first] | 1) == (hash | 1) && defines(o, i, name)) return i;
    if (hashes[i - first] & 1) break; // the last of its chain
  }
  return 0;
}

static uint32_t look_up_by_sysv_hash(const object *o, const char *name) {
  uint32_t hash = 0;
  for (const char *letter = name; *letter; letter++) {
    hash = (hash << 4) + (uint8_t)*letter;
    hash = (hash ^ (hash >> 24 & 0xF0)) & 0x0FFFFFFF;
  }
  const uint32_t bucket_count = o->sysv_hash[0], *buckets = o->sysv_hash + 2;
  uint32_t i = bucket_count ? buckets[hash % bucket_count] : 0;
  while (i && !defines(o, i, name)) i = buckets[bucket_count + i];
  return i;
}

Elf64_Sym *find_function(const object *o, const char *name) {
  const uint32_t index = o->gnu_hash    ? look_up_by_gnu_hash(o, name)
                         : o->sysv_hash ? look_up_by_sysv_hash(o, name)
                                        : 0;
  return index ? &o->symbols[index] : NULL;
}

// ---- Writing

static int protect_opened(const object *o, int protection) {
  return mprotect(address_in(o, o->opened.begin), o->opened.end - o->opened.begin, protection);
}

void close_object(object *o) {
  if (o->opened.end) protect_opened(o, o->opened.protection);
  o->opened.begin = o->opened.end = 0;
}

static bool make_writable(object *o, uintptr_t offset) {
  if (offset >= o->opened.begin && offset < o->opened.end) return true;
  const uintptr_t page = (uintptr_t)getpagesize();
  for (int i = 0; i < o->info.dlpi_phnum; i++) {
    const Elf64_Phdr *p = &o->info.dlpi_phdr[i];
    // What is read-only after relocation ends with its last whole page.
    const bool is_relro = p->p_type == PT_GNU_RELRO;
    const uintptr_t begin = p->p_vaddr & -page;
    const uintptr_t end = (p->p_vaddr + p->p_memsz + (is_relro ? 0 : page - 1)) & -page;
    const bool is_read_only = is_relro || (p->p_type == PT_LOAD && !(p->p_flags & PF_W));
    if (!is_read_only || offset < begin || offset >= end) continue;
    close_object(o);
    o->opened.begin = begin, o->opened.end = end;
    o->opened.protection = PROT_READ | (!is_relro && p->p_flags & PF_X ? PROT_EXEC : 0);
    if (protect_opened(o, o->opened.protection | PROT_WRITE) == 0) break;
    o->opened.begin = o->opened.end = 0;
    return false;
  }
  return true;
}

bool overwrite(object *o, Elf64_Addr *word, Elf64_Addr value) {
  if (!make_writable(o, (uintptr_t)word - o->info.dlpi_addr)) return false;
  __atomic_store_n(word, value, __ATOMIC_RELEASE);
  return true;
}
