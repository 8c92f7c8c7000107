// Copies one or both inputs of a product to aligned scratch, in one launch. Each work-item moves
// a word of neighbours in each of several columns. Past the last row, the copy has zeros.

#if ELEMENT_BYTES == 1
typedef uchar stored;
typedef uchar4 word;
#else
typedef ushort stored;
typedef ushort2 word;
#endif
#define NEIGHBOURS (4 / ELEMENT_BYTES)

KERNEL(gemm_align, align_params) {
  MASK_TRAPS;
  const bool is_a = GROUP_INDEX < (index_t)params.a.groups;
#define OF_INPUT(field) (is_a ? params.a.field : params.b.field)
  const index_t group = GROUP_INDEX - (is_a ? 0 : (index_t)params.a.groups);
  const index_t down = (index_t)OF_INPUT(groups_down), across = (index_t)OF_INPUT(groups_across);
  const index_t rows = (index_t)OF_INPUT(rows), cols = (index_t)OF_INPUT(cols);
  const int log2_down = (int)OF_INPUT(log2_items_down), col_step = GROUP_SIZE >> log2_down;
  const index_t row =
      NEIGHBOURS * ((group % down << log2_down) + (LOCAL_INDEX & (1 << log2_down) - 1));
  const index_t col =
      group / down % across * col_step * ALIGNED_COLUMNS + (LOCAL_INDEX >> log2_down);
  const long item = group / down / across;
  if (row >= (index_t)OF_INPUT(copy_rows)) return;
  global const stored *from = (global const stored *)(is_a ? a_buffer : b_buffer) +
                              OF_INPUT(from.offset) + item * OF_INPUT(from.batch_stride) + row;
  global stored *to =
      (global stored *)copies_buffer + OF_INPUT(to.offset) + item * OF_INPUT(to.batch_stride) + row;

  // The last column stands in for those past the edge.
  union {
    word whole;
    stored each[NEIGHBOURS];
  } words[ALIGNED_COLUMNS];
  UNROLL
  for (int i = 0; i < ALIGNED_COLUMNS; i++) {
    global const stored *first = from + min(col + i * col_step, cols - 1) * OF_INPUT(from_ld);
    UNROLL
    for (int e = 0; e < NEIGHBOURS; e++) words[i].each[e] = row + e < rows ? first[e] : 0;
  }
  UNROLL
  for (int i = 0; i < ALIGNED_COLUMNS; i++)
    if (col + i * col_step < cols)
      *(global word *)(to + (col + i * col_step) * OF_INPUT(to_ld)) = words[i].whole;
}
