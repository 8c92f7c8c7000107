// A warp's part of a tile, WARP_M x WARP_N, as a grid of atoms (see kernels/atoms/atom.cl).

#define ATOMS_DOWN (WARP_M / ATOM_M)
#define ATOMS_ACROSS (WARP_N / ATOM_N)
#define WARP_SUMS (ATOMS_DOWN * ATOMS_ACROSS * ATOM_SUMS) // of one lane
#define STEPS (TILE_K / ATOM_K)

INLINE int warp_row(void) { return (uint)LOCAL_INDEX / ATOM_LANES % (TILE_M / WARP_M) * WARP_M; }
INLINE int warp_col(void) { return (uint)LOCAL_INDEX / ATOM_LANES / (TILE_M / WARP_M) * WARP_N; }

typedef struct {
  fragment a[ATOMS_DOWN], b[ATOMS_ACROSS];
} fragments;

// With no job, nothing is conjugated.
INLINE void load_fragments(const job *j, local const input *stages, uint a_place, uint b_place,
                           int step, fragments *f) {
  UNROLL
  for (int i = 0; i < ATOMS_DOWN; i++)
    f->a[i] = load_fragment(true, stages, a_place, i * ATOM_M, step * ATOM_K, j && j->a.conjugated);
  UNROLL
  for (int i = 0; i < ATOMS_ACROSS; i++)
    f->b[i] =
        load_fragment(false, stages, b_place, i * ATOM_N, step * ATOM_K, j && j->b.conjugated);
}

INLINE void multiply_turn(const fragments *f, int turn, sum_t *sums) {
  UNROLL
  for (int col = 0; col < ATOMS_ACROSS; col++) {
    UNROLL
    for (int i = 0; i < ATOMS_DOWN; i++) {
      const int row = col % 2 ? ATOMS_DOWN - 1 - i : i;
      multiply_atom(f->a[row], f->b[col], turn, sums + (col * ATOMS_DOWN + row) * ATOM_SUMS);
    }
  }
}

// Each of an atom's turns waits for the last, so those of the other atoms come between.
INLINE void multiply_fragments(const fragments *f, sum_t *sums) {
  UNROLL
  for (int turn = 0; turn < ATOM_TURNS; turn++) multiply_turn(f, turn, sums);
}

// As in tiled.cl.
#if WARP_SUMS * SIZE_OF(NUMBER_TYPE) == 256
#undef SUBTILE_BYTES
#define SUBTILE_BYTES 64
#endif

#ifndef SUMS_A_PACKET
#define SUMS_A_PACKET LONGEST_PACKET
#endif

// `top` and `left` are the warp's corner in the tile.
#define WRITE_WARP(j, sums, top, left)                                                             \
  UNROLL                                                                                           \
  for (int atom = 0; atom < ATOMS_DOWN * ATOMS_ACROSS; atom++)                                     \
    gather_packets(sums + atom * ATOM_SUMS);                                                       \
  WRITE_SUMS(j, sums, WARP_SUMS, SUMS_A_PACKET,                                                    \
             (j)->row + top + e / ATOM_SUMS % ATOMS_DOWN * ATOM_M + sum_row(e % ATOM_SUMS),        \
             (j)->col + left + e / ATOM_SUMS / ATOMS_DOWN * ATOM_N + sum_col(e % ATOM_SUMS))
