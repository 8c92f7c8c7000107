// Tiles and fragments for a unit whose lanes load their own shares, as its traits describe them:
//
//   SHARE_LINES(), SHARE_DEPTHS()     a lane holds that many neighbouring lines and depths,
//   first_line(), first_depth()       from these on, line after line
//   IS_BLOCK()                        a fragment is contiguous, for the warp to load as one

#define SHARE_WORDS(is_a) (SHARE_LINES(is_a) * SHARE_DEPTHS(is_a))
#define PIECE (16 / WORD_BYTES) // the words in the widest load

// If k runs across an input's stored lines, 16-bit words from two of them are joined on the way in.
#define LINES_TOGETHER(is_a)                                                                       \
  (HAS_16_BIT_WORDS && !LIES_ALONG_K(is_a) && SHARE_DEPTHS(is_a) > 1 ? 2 : 1)

// Lanes that read different lines at once are sent to different banks.
INLINE uint tile_place(bool is_a, uint outer, uint depth) {
  if (IS_BLOCK(is_a)) return (depth / ATOM_K * EXTENT(is_a) + outer) * ATOM_K + depth % ATOM_K;
  if (LIES_ALONG_K(is_a)) {
    const uint swizzle = outer / MAX(1, BANK_SPAN / TILE_K) * PIECE % MIN(TILE_K, BANK_SPAN);
    return outer * TILE_K + (depth ^ swizzle);
  }
  const uint together = LINES_TOGETHER(is_a), length = EXTENT(is_a) * together;
  const uint read_at_once = (is_a ? ATOM_M : ATOM_N) * together;
  const uint swizzle = depth / SHARE_DEPTHS(is_a) * read_at_once % MIN(length, BANK_SPAN);
  return depth / together * length + ((outer * together + depth % together) ^ swizzle);
}

INLINE uint place_of_lane(bool is_a, uint lane) {
  return tile_place(is_a, first_line(is_a, lane), first_depth(is_a, lane));
}

#define MOST_SHARE_BYTES (MAX(SHARE_WORDS(true), SHARE_WORDS(false)) * WORD_BYTES)
typedef union {
  uint4 pieces[MOST_SHARE_BYTES / 16];
  ulong ulongs[MOST_SHARE_BYTES / 8];
  uint uints[MOST_SHARE_BYTES / 4];
  input words[MOST_SHARE_BYTES / WORD_BYTES];
} share;

INLINE share load_share(bool is_a, local const input *stages, uint place, int outer, int depth) {
  const int depths = SHARE_DEPTHS(is_a);
  const int neighbours = LIES_ALONG_K(is_a) ? depths : SHARE_LINES(is_a) * LINES_TOGETHER(is_a);
  const int run = MIN(neighbours, PIECE);
  share s;
  UNROLL
  for (int e = 0; e < MOST_SHARE_BYTES / WORD_BYTES; e++) {
    if (e % run || e >= SHARE_WORDS(is_a)) continue;
    local const input *from =
        tile_element(stages, place, tile_place(is_a, outer + e / depths, depth + e % depths));
    if (run == PIECE)
      s.pieces[e / run] = *(local const uint4 *)from;
    else if (run == 2)
      s.uints[e / run] = *(local const uint *)from;
    else
      s.words[e] = *from;
  }
  return s;
}

INLINE void gather_packets(sum_t *sums) {}

#ifndef EMULATED
typedef share fragment;

INLINE uint lane_place(bool is_a) { return IS_BLOCK(is_a) ? 0 : place_of_lane(is_a, LANE); }

INLINE fragment load_fragment(bool is_a, local const input *stages, uint place, int outer,
                              int depth, bool conjugated) {
#ifdef LOAD_BLOCK
  if (IS_BLOCK(is_a)) {
    share s;
    LOAD_BLOCK(s, stages + place + tile_place(is_a, outer, depth));
    return s;
  }
#endif
  return load_share(is_a, stages, place, outer, depth);
}
#endif
