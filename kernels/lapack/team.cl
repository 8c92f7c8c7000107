// A team is TEAM neighbouring work-items that share a panel. This is the portable form of what they
// do together; atoms/nvidia_team.cl is the other.

#define TEAM_BARRIER barrier(CLK_LOCAL_MEM_FENCE)

#define SEARCH_BRANCHES MIN(TEAM, 16)
#define SEARCH_ROOM (GROUP_SIZE + GROUP_SIZE / SEARCH_BRANCHES)

// The team must pass a barrier before it uses `room` again.
INLINE candidate best_of_team(candidate own, local candidate *room) {
  const int member = LOCAL_INDEX % TEAM, leaders = TEAM / SEARCH_BRANCHES;
  local candidate *shortlist = room + GROUP_SIZE + LOCAL_INDEX / TEAM * leaders;
  room[LOCAL_INDEX] = own;
  TEAM_BARRIER;
  if (member < leaders) {
    for (int i = 1; i < SEARCH_BRANCHES; i++) own = better(own, room[LOCAL_INDEX + i * leaders]);
    shortlist[member] = own;
  }
  TEAM_BARRIER;
  own = shortlist[0];
  for (int i = 1; i < leaders; i++) own = better(own, shortlist[i]);
  return own;
}
