// A block's weights as floats, LANES at a time.

#ifdef CODES_ARE_E2M1
INLINE lanes values_of_codes(codes c) {
  const WIDE(ushort) halves = WIDE(convert_ushort)(spread(e2m1_bytes(c)) << 8);
  return WIDE(vload_half)(0, (const half *)&halves) * 0x1p15f;
}
#elif A_TYPE > F32
INLINE lanes values_of_codes(codes c) { return less_zero(c, CODE_MASK, CODE_ZERO); }
#endif

#if A_TYPE > F32
INLINE lanes values_of(block b, int piece) { return values_of_codes(codes_of(b, piece)); }
#else
INLINE lanes values_of(block b, int piece) {
  return load_lanes(A_TYPE, b.start, 16 * piece + b.place);
}
#endif

#ifndef HAS_MINIMUM
INLINE float minimum_of(block b, int piece) { return 0; }
#endif

#if A_TYPE > F32 && defined(LOOKED_UP_BITS) && CODE_BITS <= LOOKED_UP_BITS
#define LOOKS_UP_WEIGHTS
// A run's weights have few values, so those are scaled and the codes only choose among them.
INLINE lanes scaled_values(block b, int piece, float scale, float minimum) {
  const codes all = (codes)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  return looked_up(values_of_codes(all) * scale - minimum,
                   values_of_codes(all + 16) * scale - minimum, codes_of(b, piece), CODE_BITS);
}
#else
INLINE lanes scaled_values(block b, int piece, float scale, float minimum) {
  return values_of(b, piece) * scale - minimum;
}
#endif

INLINE lanes weights_of(block b, int piece) {
  return scaled_values(b, piece, scale_of(b, piece), minimum_of(b, piece));
}

// The block that holds a run of the row that starts there.
INLINE block block_of(BLOCK_SPACE const uchar *row, index_t run, int place) {
  return (block){row + (size_t)run / RUNS_A_BLOCK * BLOCK_BYTES, place};
}
