// Which of C's columns belong to which matrix of A, with GROUPED: see src/blas/gemm.h. The counts
// are the caller's data, so any values must lead only to columns that C has.

typedef struct {
  index_t item, begin, end;
  index_t first_tile; // among those of all groups
  int is_found;
} group_columns;

#ifdef GROUPED
#define FIND_GROUP(tile, tile_n, n) find_group(counts_buffer, params.column_groups, tile, tile_n, n)
#define GROUP_OF_COLUMN(col, n, item) group_of_column(counts_buffer, params.column_groups, col, n)

// A kernel that takes tile after tile finds the counts in its cache, and has no registers to spare.
#ifdef PERSISTENT
#define COUNTS_AT_ONCE 4
#else
#define COUNTS_AT_ONCE 32
#endif

// Each group's columns are cut into tiles. This gives the group that has one of those. If there is
// no such tile, it gives the first column, so that loads stay harmless.
INLINE group_columns find_group(global const void *buffer, groups_params all, index_t tile,
                                index_t tile_n, index_t n) {
  global const int *counts = (global const int *)buffer + all.counts.offset;
  const index_t first = (index_t)all.first, last = first + (index_t)all.count - 1;
  index_t end = -(index_t)all.first_col, first_tile = 0;
  // Most of many groups are empty, so a batch of counts is first loaded together.
  for (index_t batch = 0; batch <= last; batch += COUNTS_AT_ONCE) {
    uint in_use = 0; // a bit for each group, from the top
    UNROLL
    for (int i = 0; i < COUNTS_AT_ONCE; i++)
      in_use |= (uint)(counts[min(batch + i, last)] > 0) << (31 - i);
    for (; in_use; in_use &= ~(0x80000000u >> clz(in_use))) {
      const index_t g = batch + clz(in_use), begin = max(end, (index_t)0);
      if (g > last) break;
      end += min((index_t)max(counts[g], 0), n - end);
      const index_t tiles = g >= first && end > begin ? (end - begin - 1) / tile_n + 1 : 0;
      if (tile >= first_tile && tile < first_tile + tiles)
        return (group_columns){g - first, begin, end, first_tile, true};
      first_tile += tiles;
    }
  }
  return (group_columns){0, 0, 1, 0, false};
}

// With tiles of one column, only the columns ahead of the first group are not counted.
INLINE group_columns group_of_column(global const void *buffer, groups_params all, index_t col,
                                     index_t n) {
  return find_group(buffer, all, col - find_group(buffer, all, 0, 1, n).begin, 1, n);
}
#else
#define GROUP_OF_COLUMN(col, n, item) ((group_columns){item, 0, n, 0, true})
#endif
