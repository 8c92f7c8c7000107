// The layout that NVIDIA's atoms share: of sums in a square of 16, and of tiles in local memory.

// The instructions give a lane pairs of neighbours in a row. Atoms multiply the transposes, B
// first, so that the pairs lie in a column of C, where they are neighbours in memory too.
// Pairs of 16-bit results would fill only half a memory transaction, at several times the cost of
// a whole one, so there gather_packets() has neighbouring lanes trade pairs for packets of four.
// Doubles are traded the other way, so that eight lanes store neighbours however C is aligned.
#if HAS_16_BIT_WORDS
INLINE int sum_row(int e) { return LANE % 2 * 8 + LANE / 2 % 2 * 4 + e % 4; }
INLINE int sum_col(int e) { return e / 4 * 8 + LANE / 4; }
#else
#define SUMS_A_PACKET 1
INLINE int sum_row(int e) { return e / 4 * 8 + LANE % 4 * 2 + LANE / 4 % 2; }
INLINE int sum_col(int e) { return e / 2 % 2 * 8 + LANE / 8 * 2 + e % 2; }
#endif

// Where an element lies in a local tile. A fragment's load takes a few elements
// from each of several lines, so lines are swizzled by those pieces, to land in different banks.
INLINE uint tile_place(bool is_a, uint outer, uint depth) {
  const bool along_k = LIES_ALONG_K(is_a);
  const uint length = along_k ? TILE_K : EXTENT(is_a);
  const uint line = along_k ? outer : depth, along = along_k ? depth : outer;
  const uint piece = HAS_16_BIT_WORDS ? 8 : A_TYPE == C64 && !along_k ? 2 : 4;
  const uint swizzle = line / MAX(1, BANK_SPAN / length) % (MIN(length, BANK_SPAN) / piece);
  return line * length + (along ^ swizzle * piece);
}

INLINE uint local_address(local const void *p) { return (uint)(size_t)p; }
