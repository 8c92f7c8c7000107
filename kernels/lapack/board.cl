// How the groups of a panel, which all run at once, pass words to each other in rounds. As in
// trsv/relay.cl, each 64-bit word of the board holds 32 bits of data and a mark, so no fence is
// needed. The mark is the number of the round. Rounds use two halves of the board in turn: no group
// can be two rounds ahead of another, since each round needs a word from all.

#define NUMBER_WORDS (SIZE_OF(NUMBER_TYPE) / 4)

// Should a driver not run all the groups at once, results become NaN after MOST_POLLS.
#define LOST_WORD 0x7fffffffu

typedef struct {
  volatile global ulong *words;
  int groups, own; // the panel's groups, and which this is
  uint round;
  int patience;
} board;

#if RELAYS
INLINE board open_board(global uchar *memory, int groups, int own, uint first_round) {
  return (board){(volatile global ulong *)memory, groups, own, first_round, MOST_POLLS};
}
#endif

INLINE volatile global ulong *keys_of(const board *b, int group) {
  return b->words + (b->round % 2 * b->groups + group) * BOARD_KEY_WORDS;
}

INLINE volatile global ulong *row_of(const board *b, int group) {
  return b->words + 2 * b->groups * BOARD_KEY_WORDS +
         (b->round % 2 * b->groups + group) * BOARD_ROW_WORDS;
}

INLINE void post(const board *b, volatile global ulong *to, uint word) {
  *to = upsample(b->round, word);
}

// Waits for the first `wanted` of `count` runs of `length` words, which start `apart` from each
// other. The rest are zeros.
INLINE void collect(board *b, volatile global ulong *from, int count, int wanted, int apart,
                    int length, uint *words) {
  bool is_whole;
  do {
    is_whole = true;
    UNROLL
    for (int i = 0; i < count * length; i++) {
      ulong word = upsample(b->round, 0u);
      if (i / length < wanted) word = from[i / length * apart + i % length];
      const bool has_come = (uint)(word >> 32) == b->round;
      words[i] = has_come ? (uint)word : LOST_WORD;
      is_whole &= has_come;
    }
  } while (!is_whole && --b->patience > 0);
}
