// Stands in for lanes.cl's transpose_square() with eight floats on AVX. That shuffles fast only
// within each half of a vector, so the halves are exchanged once, as they are loaded.

#if defined(__AVX__) && defined(__clang__) && LANES == 8 && !IS_DOUBLE && !IS_COMPLEX
// unzip() on the halves of four vectors.
INLINE void unzip_halves(lanes *x) {
  lanes next[4];
  UNROLL
  for (int i = 0; i < 2; i++) {
    next[i] = __builtin_shufflevector(x[2 * i], x[2 * i + 1], 0, 2, 8, 10, 4, 6, 12, 14);
    next[2 + i] = __builtin_shufflevector(x[2 * i], x[2 * i + 1], 1, 3, 9, 11, 5, 7, 13, 15);
  }
  UNROLL
  for (int i = 0; i < 4; i++) x[i] = next[i];
}

INLINE void transpose_by_halves(lanes *square) {
  UNROLL
  for (int i = 0; i < 4; i++) {
    lanes lows = (lanes)(square[i].lo, square[i + 4].lo);
    lanes highs = (lanes)(square[i].hi, square[i + 4].hi);
    __asm__("" : "+x"(lows), "+x"(highs)); // or the compiler takes them apart again
    square[i] = lows;
    square[i + 4] = highs;
  }
  UNROLL
  for (int i = 0; i < 4; i++) unzip_halves(square + i % 2 * 4);
}
#define transpose_square transpose_by_halves
#endif
