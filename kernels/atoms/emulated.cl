// An atom in portable code, with the real ones' layout, so that any device can test the mainloop.
// Lanes cannot trade values here, so each holds all the lines that its own sums need.

typedef struct {
  number at[4][ATOM_K];
} fragment;

// Sums 0, 1, 4 and 5 cover a lane's rows; 0 and 2 its columns.
INLINE fragment load_fragment(local const input *tile, int pitch, bool along_k, int outer,
                              int depth, bool is_a, bool conjugated) {
  fragment f;
  for (int e = 0; e < 4 * ATOM_K; e++) {
    const int line = e / ATOM_K, p = e % ATOM_K;
    const int within = is_a ? sum_row(line / 2 * 4 + line % 2) : sum_col(line % 2 * 2);
    const input x = *tile_element(tile, pitch, along_k, outer + within, depth + p);
#if INPUT_TYPE <= BF16
    f.at[line][p] = widen_16(INPUT_TYPE, x);
#else
    f.at[line][p] = conjugate_if(conjugated, x);
#endif
  }
  return f;
}

INLINE void multiply_atom(fragment a, fragment b, number *sums) {
  for (int e = 0; e < ATOM_SUMS; e++)
    for (int p = 0; p < ATOM_K; p++)
      sums[e] = multiply_add(a.at[e / 4 * 2 + e % 2][p], b.at[e / 2 % 2][p], sums[e]);
}

INLINE void start_partial_copy(local input *to, global const input *from, int count) {
  for (int i = 0; i < CHUNK; i++) to[i] = i < count ? from[i] : (input)0;
}

INLINE void start_copy(local input *to, global const input *from, bool wanted) {
  start_partial_copy(to, from, wanted ? CHUNK : 0);
}

INLINE void close_copy_group(void) {}
INLINE void await_oldest_copy_group(void) {}
INLINE void await_all_copies(void) {}
