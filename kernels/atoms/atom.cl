// An atom is what a warp of ATOM_LANES work-items does with a matrix instruction: it multiplies
// ATOM_M lines of A by ATOM_N lines of B, each ATOM_K words deep, and adds that to its sums. The
// host defines those four. The atom's own files give a mainloop the rest:
//
//   tile_place(), LINES_TOGETHER()             how an input's tile lies in local memory
//   fragment, lane_place(), load_fragment()    a lane's share of an input, and how it gets that
//   multiply_atom(), ATOM_TURNS                the instructions, in that many turns
//   gather_packets(), sum_row(), sum_col()     where a lane's sums lie, in packets of rows
//   SUMS_A_PACKET                              if those are shorter than 16 bytes
//   ATOM_ATTRIBUTES                            if it asks the compiler for something

#define ATOM_SUMS (ATOM_M * ATOM_N / ATOM_LANES)
#define LANE ((uint)LOCAL_INDEX % ATOM_LANES)

#define WORD_BYTES SIZE_OF(A_LOADED) // A and B have one type here
#define HAS_16_BIT_WORDS (WORD_BYTES == 2)
#if HAS_16_BIT_WORDS
typedef ushort input;
#else
typedef number input;
#endif

// A stage of local memory holds a tile of A, then one of B. Each is EXTENT by TILE_K.
#define B_START (TILE_M * TILE_K)
#define STAGE ((TILE_M + TILE_N) * TILE_K)

// Local memory's banks repeat after this many words.
#define BANK_SPAN (128 / WORD_BYTES)

// The word whose coordinates are the sum of those of `place` and `step`, which must have no bit
// in common. In this form most of a constant step becomes an instruction's own offset.
INLINE local input *tile_element(local const input *stages, uint place, uint step) {
  return (local input *)stages + (place ^ step % BANK_SPAN) + step / BANK_SPAN * BANK_SPAN;
}
