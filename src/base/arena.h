// Memory that is taken piece by piece, and given back in one go.
#pragma once

#include <stddef.h>

// A copy of it marks a state to rewind to.
typedef struct arena {
  char *next, *end;
  struct arena_block *blocks; // from the heap, newest first
} arena;

// `room` is used first, and must be aligned as the heap's memory is.
static inline arena ab_arena_in(void *room, size_t size) {
  return (arena){room, (char *)room + size, NULL};
}

// Null if the heap has run out.
void *ab_arena_copy(arena *a, const void *bytes, size_t size);

void ab_rewind_arena(arena *a, arena mark);
