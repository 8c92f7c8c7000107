// An atom is a warp's product of two fragments, each ATOM_SIDE lines by ATOM_K, added into a
// square of C. An atom file gives the mainloop:
//
//   fragment, lane_place(), load_fragment(), multiply_atom(), gather_packets()
//   start_copy(), start_partial_copy(), close_copy_group(), await_oldest_copy_group(),
//   await_all_copies()
//
// This file gives the layout that they share: of tiles in local memory, and of sums in the square.

#define ATOM_SIDE 16
#define ATOM_SUMS 8
#define ATOM_PACKET LONGEST_PACKET
#define HAS_16_BIT_WORDS (SIZE_OF(A_LOADED) == 2) // A and B have one type here
#define LANE ((uint)LOCAL_INDEX % 32)

#if HAS_16_BIT_WORDS
typedef ushort input;
#else
typedef number input;
#endif

// The instructions give a lane pairs of neighbours in a row. Atoms multiply the transposes, B
// first, so that the pairs lie in a column of C, where they are neighbours in memory too.
// Pairs of 16-bit results would fill only half a memory transaction, at several times the cost of
// a whole one, so there gather_packets() has neighbouring lanes trade pairs for packets of four.
#if HAS_16_BIT_WORDS
INLINE int sum_row(int e) { return LANE % 2 * 8 + LANE / 2 % 2 * 4 + e % 4; }
INLINE int sum_col(int e) { return e / 4 * 8 + LANE / 4; }
#else
INLINE int sum_row(int e) { return e / 4 * 8 + LANE % 4 * 2 + e % 2; }
INLINE int sum_col(int e) { return e / 2 % 2 * 8 + LANE / 4; }
#endif

// Local memory's banks repeat after this many elements.
#define BANK_SPAN (128 / SIZE_OF(A_LOADED))

// Where an element lies in a local tile, `extent` by TILE_K. A fragment's load takes a few elements
// from each of several lines, so lines are swizzled by those pieces, to land in different banks.
INLINE uint tile_place(int extent, bool along_k, uint outer, uint depth) {
  const uint length = along_k ? TILE_K : extent;
  const uint line = along_k ? outer : depth, along = along_k ? depth : outer;
  const uint piece = HAS_16_BIT_WORDS ? 8 : A_TYPE == C64 && !along_k ? 2 : 4;
  const uint swizzle = line / MAX(1, BANK_SPAN / length) % (MIN(length, BANK_SPAN) / piece);
  return line * length + (along ^ swizzle * piece);
}

// The element whose coordinates are the sum of those of `place` and `step`, which must have no bit
// in common. In this form most of a constant step becomes an instruction's own offset.
INLINE local input *tile_element(local const input *stages, uint place, uint step) {
  return (local input *)stages + (place ^ step % BANK_SPAN) + step / BANK_SPAN * BANK_SPAN;
}
