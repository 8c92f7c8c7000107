// For trsv/blocks.cl: a single work-group solves all blocks in turn, and finds earlier ones in x.

#define IS_RELAY false
#define CLAIM_ROWS(ticket) rows_of_group(GROUP_INDEX, params)
#define FETCH_UNKNOWNS(first, to)                                                                  \
  if (LOCAL_INDEX < SIDE) (to)[LOCAL_INDEX] = plain_element(x, (first) + LOCAL_INDEX, 0)
#define HAND_OVER(row, unknown)
