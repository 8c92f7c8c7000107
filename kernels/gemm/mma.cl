// The mainloop for matrix units, over an atom (see kernels/atoms). Tiles are copied into local
// memory as they are stored, STAGES - 1 ahead of their use. Each warp of 32 work-items sums
// WARP_M x WARP_N of C, and loads its next fragments while it multiplies the present ones.

#define ATOMS_DOWN (WARP_M / ATOM_SIDE)
#define ATOMS_ACROSS (WARP_N / ATOM_SIDE)
#define STEPS (TILE_K / ATOM_K)

#define PITCH(extent, along_k) (((along_k) ? TILE_K : (extent)) + TILE_PADDING(along_k))
#define A_PITCH PITCH(TILE_M, A_ALONG_K)
#define B_PITCH PITCH(TILE_N, B_ALONG_K)
#define B_START (A_PITCH * (A_ALONG_K ? TILE_M : TILE_K))
#define STAGE (B_START + B_PITCH * (B_ALONG_K ? TILE_N : TILE_K))

// Starts the copies of every `parts`-th pass. Whatever lies past an edge arrives as zeros.
INLINE void copy_passes(const reader *r, int part, int parts, index_t uncopied, local input *tile,
                        int pitch) {
  local input *first = tile + (item_line(r) * pitch + item_along(r));
  const index_t depth_left = uncopied - item_depth(r);
  UNROLL
  for (int pass = 0; pass < MOST_PASSES; pass++) {
    if (pass % parts != part || !has_chunk(r, pass)) continue;
    local input *to = first + (pass_line(r, pass) * pitch + pass_along(r, pass));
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

INLINE void load_fragments(const job *j, local const input *stage, int row, int col, int step,
                           fragments *f) {
  UNROLL
  for (int i = 0; i < ATOMS_DOWN; i++)
    f->a[i] = load_fragment(stage, A_PITCH, A_ALONG_K, row + i * ATOM_SIDE, step * ATOM_K, true,
                            j->a.conjugated);
  UNROLL
  for (int i = 0; i < ATOMS_ACROSS; i++)
    f->b[i] = load_fragment(stage + B_START, B_PITCH, B_ALONG_K, col + i * ATOM_SIDE, step * ATOM_K,
                            false, j->b.conjugated);
}

INLINE void multiply_fragments(const fragments *f, number *sums) {
  UNROLL
  for (int col = 0; col < ATOMS_ACROSS; col++) {
    UNROLL
    for (int i = 0; i < ATOMS_DOWN; i++) {
      const int row = col % 2 ? ATOMS_DOWN - 1 - i : i;
      multiply_atom(f->a[row], f->b[col], sums + (col * ATOMS_DOWN + row) * ATOM_SUMS);
    }
  }
}

KERNEL gemm_mma(GEMM_PARAMETERS) {
  local input stages[STAGES * STAGE] __attribute__((aligned(128)));
  const job j = OPEN_JOB(GROUP_INDEX, TILE_M, TILE_N);
  const uint warp = (uint)LOCAL_INDEX / 32;
  const int row = warp % (TILE_M / WARP_M) * WARP_M, col = warp / (TILE_M / WARP_M) * WARP_N;

  reader a = open_reader(j.a, TILE_M, A_ALONG_K, j.row, j.m, j.k_begin);
  reader b = open_reader(j.b, TILE_N, B_ALONG_K, j.col, j.n, j.k_begin);
  index_t uncopied = j.k_end - j.k_begin;
  for (int s = 0; s < STAGES - 1; s++) {
    copy_passes(&a, 0, 1, uncopied, stages + s * STAGE, A_PITCH);
    copy_passes(&b, 0, 1, uncopied, stages + s * STAGE + B_START, B_PITCH);
    close_copy_group();
    advance(&a, TILE_K);
    advance(&b, TILE_K);
    uncopied -= TILE_K;
  }

  number sums[ATOMS_DOWN * ATOMS_ACROSS * ATOM_SUMS];
  UNROLL
  for (int e = 0; e < ATOMS_DOWN * ATOMS_ACROSS * ATOM_SUMS; e++) sums[e] = from_real(0);
  await_oldest_copy_group();
  barrier(CLK_LOCAL_MEM_FENCE);
  fragments f[2];
  int reading = 0, filling = (STAGES - 1) * STAGE;
  load_fragments(&j, stages, row, col, 0, &f[0]);

  do {
    UNROLL
    for (int step = 0; step < STEPS - 1; step++) {
      load_fragments(&j, stages + reading, row, col, step + 1, &f[1 - step % 2]);
      copy_passes(&a, step, STEPS - 1, uncopied, stages + filling, A_PITCH);
      copy_passes(&b, step, STEPS - 1, uncopied, stages + filling + B_START, B_PITCH);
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
    load_fragments(&j, stages + reading, row, col, 0, &f[0]);
    multiply_fragments(&f[1], sums);
  } while (uncopied > -(STAGES - 1) * TILE_K);
  await_all_copies();

  WRITE_SUMS(&j, sums, ATOMS_DOWN * ATOMS_ACROSS * ATOM_SUMS, ATOM_RUN,
             j.row + row + e / ATOM_SUMS % ATOMS_DOWN * ATOM_SIDE + sum_row(e % ATOM_SUMS),
             j.col + col + e / ATOM_SUMS / ATOMS_DOWN * ATOM_SIDE + sum_col(e % ATOM_SUMS));
}
