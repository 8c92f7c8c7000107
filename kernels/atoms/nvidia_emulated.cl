// An atom in portable code, with NVIDIA's layout, so that any device can test the mainloops.
// Lanes cannot trade values here, so each holds all the lines that its own sums need.

#define ATOM_TURNS 1

typedef struct {
  input at[4][ATOM_K];
} fragment;

INLINE uint lane_place(bool is_a) { return 0; }

// A lane's sums lie in four rows and two columns, or with doubles in two and four.
#define OWN_ROWS (HAS_16_BIT_WORDS ? 4 : 2)
#define OWN_COLS (ATOM_SUMS / OWN_ROWS)
INLINE int sum_at(int row, int col) { return HAS_16_BIT_WORDS ? col * 4 + row : row * 4 + col; }

INLINE fragment load_fragment(bool is_a, local const input *stages, uint place, int outer,
                              int depth, bool conjugated) {
  fragment f;
  for (int e = 0; e < 4 * ATOM_K; e++) {
    const int line = e / ATOM_K, p = e % ATOM_K;
    const int within =
        is_a ? sum_row(sum_at(line % OWN_ROWS, 0)) : sum_col(sum_at(0, line % OWN_COLS));
    const input x = *tile_element(stages, place, tile_place(is_a, outer + within, depth + p));
#if HAS_16_BIT_WORDS
    f.at[line][p] = x;
#else
    f.at[line][p] = conjugate_if(conjugated, x);
#endif
  }
  return f;
}

// Like the hardware, this ignores the bits that tf32 lacks.
INLINE float tf32_of(ushort low, ushort high) { return as_float(upsample(high, low) & 0xffffe000); }

INLINE sum_t add_lines(const input *a, const input *b, sum_t sum) {
#if A_TYPE == PACKED_SPLIT
  float leading = 0, crossed = 0;
  for (int p = 0; p < 16; p++) {
    const float x = widen_16(F16, a[p]), y = widen_16(F16, b[p]);
    leading += x * y;
    crossed += x * widen_16(F16, b[16 + p]) + widen_16(F16, a[16 + p]) * y;
  }
  sum += crossed * REMAINDER_UNIT + leading;
#elif A_TYPE == PACKED_TF32
  for (int p = 0; p < ATOM_K; p += 2) sum += tf32_of(a[p], a[p + 1]) * tf32_of(b[p], b[p + 1]);
#elif A_TYPE == PACKED_I8
  for (int p = 0; p < ATOM_K; p++)
    sum += as_char2(a[p]).x * as_char2(b[p]).x + as_char2(a[p]).y * as_char2(b[p]).y;
#elif HAS_16_BIT_WORDS
  for (int p = 0; p < ATOM_K; p++) sum += widen_16(A_TYPE, a[p]) * widen_16(A_TYPE, b[p]);
#else
  for (int p = 0; p < ATOM_K; p++) sum = fused_multiply_add(a[p], b[p], sum);
#endif
  return sum;
}

INLINE void multiply_atom(fragment a, fragment b, int turn, sum_t *sums) {
  for (int e = 0; e < ATOM_SUMS; e++) {
    sum_t *sum = sums + sum_at(e % OWN_ROWS, e / OWN_ROWS);
    *sum = add_lines(a.at[e % OWN_ROWS], b.at[e / OWN_ROWS], *sum);
  }
}

INLINE void gather_packets(sum_t *sums) {}

INLINE void start_partial_copy(local input *to, global const input *from, int count) {
  for (int i = 0; i < CHUNK; i++) to[i] = i < count ? from[i] : (input)0;
}

INLINE void start_copy(local input *to, global const input *from, bool wanted) {
  start_partial_copy(to, from, wanted ? CHUNK : 0);
}

INLINE void close_copy_group(void) {}
INLINE void await_oldest_copy_group(void) {}
INLINE void await_all_copies(void) {}
