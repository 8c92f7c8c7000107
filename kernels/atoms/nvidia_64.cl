// f64 and c64 on NVIDIA's tensor cores. ATOM_K is 4, or from compute capability 9.0 on also 8.

#define ATOM_TURNS 1
#define QUADS (ATOM_K / 4)

// A lane holds one element of each block of 8 lines by 4 depths: [part][half of the lines][quad].
typedef struct {
  double at[PARTS][2][QUADS];
} fragment;

// On the bits, since a double-precision negation would take the tensor cores' turn.
INLINE double negated_if(bool wanted, double x) {
  return as_double(as_ulong(x) ^ (ulong)wanted << 63);
}

INLINE uint lane_place(bool is_a) { return tile_place(is_a, LANE / 4, LANE % 4); }

INLINE fragment load_fragment(bool is_a, local const input *stages, uint place, int outer,
                              int depth, bool conjugated) {
  fragment f;
  UNROLL
  for (int e = 0; e < 2 * QUADS; e++) {
    const uint step = tile_place(is_a, outer + e % 2 * 8, depth + e / 2 * 4);
    const number x = *tile_element(stages, place, step);
    f.at[0][e % 2][e / 2] = real_part(x);
#if IS_COMPLEX
    f.at[1][e % 2][e / 2] = negated_if(conjugated, x.y);
#endif
  }
  return f;
}

// Adds 16 lines of B times 8 lines of A.
INLINE void multiply_half(const double a[QUADS], const double b[2][QUADS], double s[4]) {
#if ATOM_K == 8
  __asm__ volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64"
                   " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                   : "+d"(s[0]), "+d"(s[1]), "+d"(s[2]), "+d"(s[3])
                   : "d"(b[0][0]), "d"(b[1][0]), "d"(b[0][1]), "d"(b[1][1]), "d"(a[0]), "d"(a[1]));
#elif PTX_LEVEL >= 90
  __asm__ volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64"
                   " {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                   : "+d"(s[0]), "+d"(s[1]), "+d"(s[2]), "+d"(s[3])
                   : "d"(b[0][0]), "d"(b[1][0]), "d"(a[0]));
#else
  UNROLL
  for (int h = 0; h < 2; h++)
    __asm__ volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64"
                     " {%0, %1}, {%2}, {%3}, {%0, %1};"
                     : "+d"(s[2 * h]), "+d"(s[2 * h + 1])
                     : "d"(b[h][0]), "d"(a[0]));
#endif
}

#if IS_COMPLEX
INLINE void multiply_atom(fragment a, fragment b, int turn, number *sums) {
  double re[ATOM_SUMS], im[ATOM_SUMS], minus_a_im[2][QUADS];
  UNROLL
  for (int e = 0; e < ATOM_SUMS; e++) {
    re[e] = sums[e].x;
    im[e] = sums[e].y;
    if (e < 2 * QUADS) minus_a_im[e % 2][e / 2] = negated_if(true, a.at[1][e % 2][e / 2]);
  }
  UNROLL
  for (int h = 0; h < 2; h++) {
    multiply_half(a.at[0][h], b.at[0], re + 4 * h);
    multiply_half(a.at[1][h], b.at[0], im + 4 * h);
  }
  UNROLL
  for (int h = 0; h < 2; h++) {
    multiply_half(minus_a_im[h], b.at[1], re + 4 * h);
    multiply_half(a.at[0][h], b.at[1], im + 4 * h);
  }
  UNROLL
  for (int e = 0; e < ATOM_SUMS; e++) sums[e] = (number)(re[e], im[e]);
}
#else
INLINE void multiply_atom(fragment a, fragment b, int turn, number *sums) {
  multiply_half(a.at[0][0], b.at[0], sums);
  multiply_half(a.at[0][1], b.at[0], sums + 4);
}
#endif

// Of two neighbouring columns, one lane ends with the even rows and the other with the odd ones.
INLINE void gather_packets(number *sums) {
  const bool is_odd = LANE / 4 % 2;
  UNROLL
  for (int e = 0; e < ATOM_SUMS; e += 2) {
    const number even = sums[e], odd = sums[e + 1];
    union {
      number whole;
      uint words[2 * PARTS];
    } traded = {is_odd ? even : odd};
    UNROLL
    for (int i = 0; i < 2 * PARTS; i++)
      __asm__ volatile("shfl.sync.bfly.b32 %0, %0, 4, 31, -1;" : "+r"(traded.words[i]));
    sums[e] = is_odd ? traded.whole : even;
    sums[e + 1] = is_odd ? odd : traded.whole;
  }
}
