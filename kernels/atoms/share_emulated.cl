// AMD's and Intel's instructions in portable code, so that any device can test their atoms' traits
// and the mainloop. The layouts here are the vendors' own, and use none of those traits.
//
// Lanes could trade values only across barriers, which would hide the mainloop's races. So a lane
// loads the share of each other lane that the instruction would give it.

// For tests of the self-test, which define FAULT in their build options.
enum {
  NO_FAULT,
  SWAPS_ROWS,
  SWAPS_DEPTHS,
  HAS_HALF_THE_LANES,
  DROPS_ALL,
  DROPS_ONE,
  FLUSHES,
  UNREPEATED
};
#ifndef FAULT
#define FAULT NO_FAULT
#endif

#define ATOM_TURNS 1
#define ROLLED _Pragma("nounroll") // which saves a compiler most of its time

#ifdef XMX_LANES
#define DEPTHS_IN_LANE(is_a) ((is_a) ? 16 / ATOM_LANES : 16)
INLINE uint holder(bool is_a, uint line, uint depth) {
  return is_a ? depth / DEPTHS_IN_LANE(true) : line;
}
INLINE uint first_slot(bool is_a, uint line) { return is_a ? line * DEPTHS_IN_LANE(true) : 0; }
INLINE uint row_in_unit(uint e) { return e; }
#else
#define DEPTHS_IN_LANE(is_a) (GFX_LEVEL == 1100 ? 16 : ATOM_K * 16 / ATOM_LANES)
INLINE uint holder(bool is_a, uint line, uint depth) {
  return line + 16 * (depth / DEPTHS_IN_LANE(is_a));
}
INLINE uint first_slot(bool is_a, uint line) { return 0; }
INLINE uint row_in_unit(uint e) {
  const uint high = LANE / 16;
  if (GFX_LEVEL == 1100) return 2 * e + high;
  if (GFX_LEVEL == 1200) return 8 * high + e;
  return IS_DOUBLE ? 4 * e + high : 4 * high + e;
}
#endif

// Of A, the line of each sum; of B, the one line that they all have.
typedef struct {
  input at[ATOM_SUMS][ATOM_K];
  bool is_forbidden;
} fragment;

INLINE uint lane_place(bool is_a) { return 0; }

INLINE share share_of(uint lane, bool is_a, local const input *stages, uint place, int outer,
                      int depth) {
  const uint half_warp = ATOM_LANES / 2;
  if (FAULT == HAS_HALF_THE_LANES) lane = LANE / half_warp * half_warp + lane % half_warp;
  const uint moved = tile_element(stages, place, place_of_lane(is_a, lane)) - stages;
  return load_share(is_a, stages, moved, outer, depth);
}

INLINE fragment load_fragment(bool is_a, local const input *stages, uint place, int outer,
                              int depth, bool conjugated) {
  fragment f;
  f.is_forbidden = false;
  ROLLED
  for (int e = 0; e < (is_a ? ATOM_SUMS : 1); e++) {
    const uint line = is_a ? row_in_unit(FAULT == SWAPS_ROWS && e < 2 ? 1 - e : e) : LANE % ATOM_N;
    ROLLED
    for (int p = 0; p < ATOM_K; p += DEPTHS_IN_LANE(is_a)) {
      const uint lane = holder(is_a, line, p), slot = first_slot(is_a, line);
      const share s = share_of(lane, is_a, stages, place, outer, depth);
      for (int i = 0; i < DEPTHS_IN_LANE(is_a); i++) f.at[e][p + i] = s.words[slot + i];
#if GFX_LEVEL == 1100
      const share repeated =
          share_of((lane + 16) ^ (FAULT == UNREPEATED), is_a, stages, place, outer, depth);
      for (int i = 0; i < ATOM_K; i++) f.is_forbidden |= repeated.words[i] != s.words[i];
#endif
    }
  }
  return f;
}

INLINE sum_t add_words(input a, input b, sum_t sum) {
#if A_TYPE == PACKED_I8
  return sum + as_char2(a).x * as_char2(b).x + as_char2(a).y * as_char2(b).y;
#elif HAS_16_BIT_WORDS
  if (FAULT == FLUSHES && !(a & 0x7c00)) return sum;
  return sum + widen_16(A_TYPE, a) * widen_16(A_TYPE, b);
#else
  return a * b + sum;
#endif
}

INLINE void multiply_atom(fragment a, fragment b, int turn, sum_t *sums) {
  ROLLED
  for (int e = 0; e < ATOM_SUMS && FAULT != DROPS_ALL; e++) {
    ROLLED
    for (int p = FAULT == DROPS_ONE && LANE == 5 && e == 3; p < ATOM_K; p++)
      sums[e] = add_words(a.at[e][FAULT == SWAPS_DEPTHS && p < 2 ? 1 - p : p], b.at[0][p], sums[e]);
    if (a.is_forbidden || b.is_forbidden) sums[e] = as_sum(NAN);
  }
}
