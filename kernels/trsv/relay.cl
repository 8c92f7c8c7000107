// For trsv/blocks.cl: each work-group solves one block, and hands its unknowns to the later groups
// while they run. Blocks go by ticket, so a group only ever waits for groups that have started.
//
// That takes more than OpenCL promises: a group must make progress beside one that spins, and see
// another's volatile 64-bit store, whole. It takes no fence, since each word of the board holds 32
// bits of an unknown together with the mark that they are there. The board starts as zeros, and its
// first word counts the tickets.

#define WORDS (SIZE_OF(NUMBER_TYPE) / 4)
#define BOARD ((volatile global ulong *)OPEN_POINTER(board, F32, 0))

typedef union {
  number whole;
  uint words[WORDS];
} pieces;

INLINE index_t take_ticket(volatile global ulong *board, local uint *ticket) {
  if (LOCAL_INDEX == 0) *ticket = atomic_inc((volatile global uint *)board);
  barrier(CLK_LOCAL_MEM_FENCE);
  return (index_t)*ticket;
}

INLINE void fetch_unknowns(volatile global ulong *board, index_t first, local number *to) {
  if (LOCAL_INDEX >= SIDE) return;
  pieces unknown;
  for (ulong marks = 0; !(marks >> 32);) {
    marks = ULONG_MAX;
    UNROLL
    for (int w = 0; w < WORDS; w++) {
      const ulong word = board[1 + (first + LOCAL_INDEX) * WORDS + w];
      unknown.words[w] = (uint)word;
      marks &= word;
    }
  }
  to[LOCAL_INDEX] = unknown.whole;
}

INLINE void hand_over(volatile global ulong *board, index_t row, pieces unknown) {
  UNROLL
  for (int w = 0; w < WORDS; w++) board[1 + row * WORDS + w] = upsample(1u, unknown.words[w]);
}

#define IS_RELAY true
#define CLAIM_ROWS(ticket) rows_of_group(take_ticket(BOARD, ticket), params)
#define FETCH_UNKNOWNS(first, to) fetch_unknowns(BOARD, first, to)
#define HAND_OVER(row, unknown) hand_over(BOARD, row, (pieces){unknown})
