#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 64 << 10, ALIGNMENT = 8 };

typedef struct arena_block {
  struct arena_block *older;
  _Alignas(ALIGNMENT) char room[];
} arena_block;

void *ab_arena_copy(arena *a, const void *bytes, size_t size) {
  const size_t taken = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (taken > (size_t)(a->end - a->next)) {
    arena_block *block = malloc(sizeof *block + BLOCK_BYTES + taken);
    if (!block) return NULL;
    block->older = a->blocks;
    *a = (arena){block->room, block->room + BLOCK_BYTES + taken, block};
  }
  a->next += taken;
  return memcpy(a->next - taken, bytes, size);
}

void ab_rewind_arena(arena *a, arena mark) {
  while (a->blocks != mark.blocks) {
    arena_block *newest = a->blocks;
    a->blocks = newest->older;
    free(newest);
  }
  *a = mark;
}
