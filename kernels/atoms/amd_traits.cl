// AMD's units multiply 16 lines by 16. Lane 16 high + low holds some of line `low` of each input,
// and sums of column `low`.

// On gfx11 a lane holds all of its line, so the upper 16 lanes repeat the lower. On the others it
// holds 16 bytes of it.
#define IS_BLOCK(is_a) false
#define SHARE_LINES(is_a) 1
#define SHARE_DEPTHS(is_a) (GFX_LEVEL == 1100 ? ATOM_K : 16 / WORD_BYTES)
INLINE uint first_depth(bool is_a, uint lane) { return lane / 16 * SHARE_DEPTHS(is_a) % ATOM_K; }

// gfx11, and the instruction for doubles, deal out their rows of sums to the values of `high` in
// turn. There A's lines are shuffled, so that a lane's sums are neighbours in C all the same.
#define HIGHS (ATOM_LANES / 16)
#define DEALS_ROWS (GFX_LEVEL == 1100 || IS_DOUBLE)
INLINE uint row_of_sum(uint high, uint e) {
  return DEALS_ROWS ? e / 4 * 8 + high * 4 + e % 4 : high * ATOM_SUMS + e;
}

INLINE uint first_line(bool is_a, uint lane) {
  const uint low = lane % 16;
  return is_a && DEALS_ROWS ? row_of_sum(low % HIGHS, low / HIGHS) : low;
}

INLINE int sum_row(int e) { return row_of_sum(LANE / 16, e); }
INLINE int sum_col(int e) { return LANE % 16; }
