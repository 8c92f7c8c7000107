// lapack/team.cl by the instructions of a warp, for NVIDIA 8.0 and later.

#if TEAM > 32
#define TEAM_BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#else
#define TEAM_BARRIER __asm__ volatile("bar.warp.sync -1;" ::: "memory")
#endif

#define SEARCH_ROOM (GROUP_SIZE / 32)

// Of a warp, or of a smaller team.
INLINE uint greatest(uint x) {
#if TEAM >= 32
  __asm__ volatile("redux.sync.max.u32 %0, %0, -1;" : "+r"(x));
#else
  UNROLL
  for (int apart = TEAM / 2; apart > 0; apart /= 2) {
    uint other;
    __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=r"(other) : "r"(x), "r"(apart));
    x = max(x, other);
  }
#endif
  return x;
}

INLINE candidate best_of_warp(candidate own) {
  merit best = 0;
  bool leads = true;
  UNROLL
  for (int shift = IS_DOUBLE ? 32 : 0; shift >= 0; shift -= 32) {
    const uint word = (uint)(own.merit >> shift), most = greatest(leads ? word : 0);
    leads &= word == most;
    best |= (merit)most << shift;
  }
  return (candidate){best, (int)~greatest(~(uint)(leads ? own.index : INT_MAX))};
}

INLINE candidate best_of_team(candidate own, local candidate *room) {
  own = best_of_warp(own);
#if TEAM > 32
  if (LOCAL_INDEX % 32 == 0) room[LOCAL_INDEX / 32] = own;
  TEAM_BARRIER;
  own = best_of_warp(room[LOCAL_INDEX / TEAM * (TEAM / 32) + LOCAL_INDEX % (TEAM / 32)]);
#endif
  return own;
}
