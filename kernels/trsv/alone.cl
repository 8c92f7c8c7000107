// For trsv/blocks.cl: a single work-group solves all blocks in turn, and finds earlier ones in x.

#define HANDOVER_PARAMETERS
#define CLAIM_ROWS(ticket) ((range){(index_t)shape.s0, (index_t)shape.s1})
#define FETCH_UNKNOWNS(first, to)                                                                  \
  if (LOCAL_INDEX < SIDE) (to)[LOCAL_INDEX] = plain_element(x, (first) + LOCAL_INDEX, 0)
#define HAND_OVER(row, unknown)
