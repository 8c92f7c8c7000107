// The mainloop for matrix units, over an atom (see kernels/atoms). Tiles are copied into local
// memory as they are stored, STAGES - 1 ahead of their use. Each warp of 32 work-items sums
// WARP_M x WARP_N of C, and loads its next fragments while it multiplies the present ones.

#define ATOMS_DOWN (WARP_M / ATOM_SIDE)
#define ATOMS_ACROSS (WARP_N / ATOM_SIDE)
#define STEPS (TILE_K / ATOM_K)

#define B_START (TILE_M * TILE_K)
#define STAGE ((TILE_M + TILE_N) * TILE_K)

// Starts the copies of every `parts`-th pass. Whatever lies past an edge arrives as zeros.
INLINE void copy_passes(const reader *r, int part, int parts, index_t uncopied, local input *stages,
                        uint tile) {
  const uint first = tile + tile_place(r->extent, r->along_k, item_outer(r), item_depth(r));
  const index_t depth_left = uncopied - item_depth(r);
  UNROLL
  for (int pass = 0; pass < MOST_PASSES; pass++) {
    if (pass % parts != part || !has_chunk(r, pass)) continue;
    const uint step = tile_place(r->extent, r->along_k, pass_outer(r, pass), pass_depth(r, pass));
    local input *to = tile_element(stages, first, step);
    global const input *from = (global const input *)chunk_address(r, pass);
    const bool wanted = pass_outer(r, pass) < r->outer_left && pass_depth(r, pass) < depth_left;
    const index_t ahead = (r->along_k ? depth_left : r->outer_left) - pass_along(r, pass);
    if (WHOLE_CHUNKS)
      start_copy(to, from, wanted);
    else
      start_partial_copy(to, from, wanted ? (int)min(ahead, (index_t)CHUNK) : 0);
  }
}

typedef struct {
  fragment a[ATOMS_DOWN], b[ATOMS_ACROSS];
} fragments;

INLINE void load_fragments(const job *j, local const input *stages, uint a_place, uint b_place,
                           int step, fragments *f) {
  UNROLL
  for (int i = 0; i < ATOMS_DOWN; i++)
    f->a[i] = load_fragment(stages, a_place, TILE_M, A_ALONG_K, i * ATOM_SIDE, step * ATOM_K,
                            j->a.conjugated, true);
  UNROLL
  for (int i = 0; i < ATOMS_ACROSS; i++)
    f->b[i] = load_fragment(stages, b_place, TILE_N, B_ALONG_K, i * ATOM_SIDE, step * ATOM_K,
                            j->b.conjugated, false);
}

INLINE void multiply_fragments(const fragments *f, sum_t *sums) {
  UNROLL
  for (int col = 0; col < ATOMS_ACROSS; col++) {
    UNROLL
    for (int i = 0; i < ATOMS_DOWN; i++) {
      const int row = col % 2 ? ATOMS_DOWN - 1 - i : i;
      multiply_atom(f->a[row], f->b[col], sums + (col * ATOMS_DOWN + row) * ATOM_SUMS);
    }
  }
}

KERNEL(gemm_mma, gemm_params) {
  MASK_TRAPS;
  local input stages[STAGES * STAGE] __attribute__((aligned(128)));
  const job j = OPEN_JOB(GROUP_INDEX, TILE_M, TILE_N);
  const uint warp = (uint)LOCAL_INDEX / 32;
  const int row = warp % (TILE_M / WARP_M) * WARP_M, col = warp / (TILE_M / WARP_M) * WARP_N;
  const uint a_place = tile_place(TILE_M, A_ALONG_K, row, 0) ^ lane_place(TILE_M, A_ALONG_K, true);
  const uint b_place =
      B_START + (tile_place(TILE_N, B_ALONG_K, col, 0) ^ lane_place(TILE_N, B_ALONG_K, false));

  reader a = open_reader(j.a, TILE_M, A_ALONG_K, j.row, j.m, j.k_begin);
  reader b = open_reader(j.b, TILE_N, B_ALONG_K, j.col, j.n, j.k_begin);
  index_t uncopied = j.k_end - j.k_begin;
  for (int s = 0; s < STAGES - 1; s++) {
    copy_passes(&a, 0, 1, uncopied, stages, s * STAGE);
    copy_passes(&b, 0, 1, uncopied, stages, s * STAGE + B_START);
    close_copy_group();
    advance(&a, TILE_K);
    advance(&b, TILE_K);
    uncopied -= TILE_K;
  }

  sum_t sums[ATOMS_DOWN * ATOMS_ACROSS * ATOM_SUMS];
  UNROLL
  for (int e = 0; e < ATOMS_DOWN * ATOMS_ACROSS * ATOM_SUMS; e++) sums[e] = 0;
  await_oldest_copy_group();
  barrier(CLK_LOCAL_MEM_FENCE);
  fragments f[2];
  int reading = 0, filling = (STAGES - 1) * STAGE;
  load_fragments(&j, stages, a_place, b_place, 0, &f[0]);

  do {
    UNROLL
    for (int step = 0; step < STEPS - 1; step++) {
      load_fragments(&j, stages, reading + a_place, reading + b_place, step + 1, &f[1 - step % 2]);
      copy_passes(&a, step, STEPS - 1, uncopied, stages, filling);
      copy_passes(&b, step, STEPS - 1, uncopied, stages, filling + B_START);
      multiply_fragments(&f[step % 2], sums);
    }
    close_copy_group();
    advance(&a, TILE_K);
    advance(&b, TILE_K);
    uncopied -= TILE_K;
    filling = reading;
    reading = reading == (STAGES - 1) * STAGE ? 0 : reading + STAGE;
    await_oldest_copy_group();
    barrier(CLK_LOCAL_MEM_FENCE);
    load_fragments(&j, stages, reading + a_place, reading + b_place, 0, &f[0]);
    multiply_fragments(&f[1], sums);
  } while (uncopied > -(STAGES - 1) * TILE_K);
  await_all_copies();

  UNROLL
  for (int atom = 0; atom < ATOMS_DOWN * ATOMS_ACROSS; atom++)
    gather_packets(sums + atom * ATOM_SUMS);
  WRITE_SUMS(&j, sums, ATOMS_DOWN * ATOMS_ACROSS * ATOM_SUMS, ATOM_PACKET,
             j.row + row + e / ATOM_SUMS % ATOMS_DOWN * ATOM_SIDE + sum_row(e % ATOM_SUMS),
             j.col + col + e / ATOM_SUMS / ATOMS_DOWN * ATOM_SIDE + sum_col(e % ATOM_SUMS));
}
