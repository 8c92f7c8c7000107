// LU of a panel that a team holds in registers, a row in each work-item. Rows never move: each only
// keeps track of its position, and is written there at the end.
//
// With RELAYS, the panel's rows are spread over several groups, which agree on each pivot through
// the board. A candidate's index then also tells its group.

#define GROUP_BITS (RELAYS ? 8 : 0)

INLINE void publish_row(local real *line, const number *x, int step, int end) {
  UNROLL
  for (int strip = 0; strip < WIDTH; strip += STRIP) {
    if (strip > 0 && strip >= end) break;
    UNROLL
    for (int c = strip; c < strip + STRIP; c += PACKET)
      if (c + PACKET > step) store_local_packet(line + c * PARTS, PACKET, x + c);
  }
}

// x -= factor line, after column `step`, and in the strips that start before `end`.
INLINE void subtract_line(number *x, number factor, local const real *line, int step, int end) {
  UNROLL
  for (int strip = 0; strip < WIDTH; strip += STRIP) {
    if (strip > 0 && strip >= end) break;
    subtract_in_strip(x + strip, factor, line + strip * PARTS, step - strip);
  }
}

#if RELAYS
#define KEY_WORDS (IS_DOUBLE ? 3 : 2)

INLINE void post_candidate(const board *b, candidate c) {
  if (LOCAL_INDEX < KEY_WORDS)
    post(b, keys_of(b, b->own) + LOCAL_INDEX,
         LOCAL_INDEX == 0   ? (uint)c.index
         : LOCAL_INDEX == 1 ? (uint)c.merit
                            : (uint)((ulong)c.merit >> 32));
}

// Replaces this group's row in `line` by the best of all groups. Each posts its row before it knows
// who has won, which saves a trip.
INLINE candidate best_of_groups(board *b, local uint *line, int words, local candidate *room) {
  if (LOCAL_INDEX < words) post(b, row_of(b, b->own) + LOCAL_INDEX, line[LOCAL_INDEX]);
  candidate theirs = no_candidate();
  if (LOCAL_INDEX < b->groups) {
    uint key[3] = {0, 0, 0};
    collect(b, keys_of(b, LOCAL_INDEX), 1, 1, 0, KEY_WORDS, key);
    theirs = (candidate){(merit)upsample(key[2], key[1]), (int)key[0]};
  }
  const candidate best = best_of_team(theirs, room);
  if (LOCAL_INDEX < words) {
    const int winner = min(best.index & (1 << GROUP_BITS) - 1, b->groups - 1);
    uint word;
    collect(b, row_of(b, winner) + LOCAL_INDEX, 1, 1, 0, 1, &word);
    line[LOCAL_INDEX] = b->patience > 0 ? word : LOST_WORD;
  }
  TEAM_BARRIER;
  return best;
}
#endif

KERNEL(getrf_registers, panel_params) {
  MASK_TRAPS;
  local real lines[TEAMS][LINE_PITCH] __attribute__((aligned(16)));
  local candidate room[SEARCH_ROOM];
  local staging stage;
  local real *line = lines[LOCAL_INDEX / TEAM];
  const int rows = (int)params.rows, cols = (int)params.cols, steps = min(rows, cols);
  const int groups = RELAYS ? (int)params.groups_an_item : 1, member = LOCAL_INDEX % TEAM;
  const index_t team = GROUP_INDEX * TEAMS + LOCAL_INDEX / TEAM, item = team / groups;
  const int part = (int)(team - item * groups);
  const view a = OPEN_PANEL(item);
#if RELAYS
  board b = open_board(OPEN_POINTER(board, RAW8, item), groups, part, (uint)params.first);
#endif

  int position = part * TEAM + member, own_pivot = 0, failure = 0, done = 0;
  const bool exists = item < params.batch && position < rows;
  number x[WIDTH];
  load_row(a, position, exists ? cols : 0, x, &stage);
#pragma unroll 1
  do {
    UNROLL
    for (int s = 0; s < STRIP; s++) {
      const int j = done + s;
      const bool competes = exists && position >= j;
      const int index = position << GROUP_BITS | part;
      candidate best = best_of_team(
          (candidate){competes ? merit_of(x[s]) : 0, competes ? index : INT_MAX}, room);
#if RELAYS
      b.round++;
      post_candidate(&b, best);
#endif
      if (best.index == index) publish_row(line, x, s, cols - done);
      TEAM_BARRIER;
#if RELAYS
      best = best_of_groups(&b, (local uint *)line, (WIDTH - done) * NUMBER_WORDS, room);
#endif
      const int pivot = best.index >> GROUP_BITS;
      if (j < steps) {
        position = position == pivot ? j : position == j ? pivot : position;
        if (member == j) own_pivot = min(pivot, rows - 1);
        if (best.merit == 0 && !failure) failure = j + 1;
        if (position > j) {
          if (best.merit != 0) x[s] = divide_closely(x[s], line_element(line, s));
          subtract_line(x, x[s], line, s, cols - done);
        }
      }
#if TEAM <= 32
      TEAM_BARRIER; // the search may have none
#endif
    }
    rotate_row(x);
    done += STRIP;
  } while (STRIP < WIDTH && done < steps);
  finish_rotating(x, done);

  barrier(CLK_GLOBAL_MEM_FENCE); // a row goes where another item has loaded its own
  store_row(a, position, exists && position < rows ? cols : 0, x, &stage);
  if (item >= params.batch || part > 0) return;
  const view pivots = OPEN_VIEW(factors, I32, item);
  if (member < steps)
    ((global int *)pivots.base)[member * pivots.row_stride] = (int)params.first + own_pivot + 1;
  if (member == 0) REPORT(item, failure);
}
