// Intel's units multiply 8 lines of A by as many of B as a sub-group has lanes, 8 or 16. A lane
// holds a whole line of B and a column of sums, and a word or two of every line of A.

#define SHARE_LINES(is_a) ((is_a) ? ATOM_M : 1)
#define SHARE_DEPTHS(is_a) ((is_a) ? ATOM_K / ATOM_LANES : ATOM_K)
INLINE uint first_line(bool is_a, uint lane) { return is_a ? 0 : lane; }
INLINE uint first_depth(bool is_a, uint lane) { return is_a ? lane * SHARE_DEPTHS(true) : 0; }

// Lane by lane, lines of A that lie along k would take a load each. Older compilers know the
// functions that load them at once, but do not declare them.
#define IS_BLOCK(is_a) ((is_a) && A_ALONG_K)
#if XMX_LANES == 8
uint8 __attribute__((overloadable)) intel_sub_group_block_read8(local const uint *from);
#define LOAD_BLOCK(s, from)                                                                        \
  vstore8(intel_sub_group_block_read8((local const uint *)(from)), 0, s.uints)
#else
ushort8 __attribute__((overloadable)) intel_sub_group_block_read_us8(local const ushort *from);
#define LOAD_BLOCK(s, from) s.pieces[0] = as_uint4(intel_sub_group_block_read_us8(from))
#endif

INLINE int sum_row(int e) { return e; }
INLINE int sum_col(int e) { return LANE; }
