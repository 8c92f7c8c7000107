// An atom is a warp's product of two fragments, each ATOM_SIDE lines by ATOM_K, added into a
// square of C. An atom file gives the mainloop:
//
//   fragment, load_fragment(), multiply_atom()
//   start_copy(), start_partial_copy(), close_copy_group(), await_oldest_copy_group(),
//   await_all_copies()
//
// This file gives the layout that they share: where each lane's sums lie in the square.

#define ATOM_SIDE 16
#define ATOM_SUMS 8
#define ATOM_RUN MIN(2, LONGEST_RUN)
#define LANE ((uint)LOCAL_INDEX % 32)

#if INPUT_TYPE <= BF16
typedef ushort input;
#else
typedef number input;
#endif

// Elements added to each line of a local tile, so that a fragment's loads miss each other's banks.
#define TILE_PADDING(along_k) (INPUT_TYPE <= BF16 ? 8 : INPUT_TYPE == C64 && !(along_k) ? 2 : 4)

// The instructions give a lane pairs of neighbours in a row. Atoms multiply the transposes, B
// first, so that the pairs lie in a column of C, where they are neighbours in memory too.
INLINE int sum_row(int e) { return e / 4 * 8 + LANE % 4 * 2 + e % 2; }
INLINE int sum_col(int e) { return e / 2 % 2 * 8 + LANE / 4; }

INLINE local const input *tile_element(local const input *tile, int pitch, bool along_k, int outer,
                                       int depth) {
  return tile + (along_k ? outer * pitch + depth : depth * pitch + outer);
}
